CREATE FUNCTION mmnl_deserialize(bytea, internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_summary_serialize(internal) RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_summary_combine(internal, internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION mmnl_summary_finish(internal) RETURNS mmnl_summary
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

-- The aggregates differ only in their arguments and their step, and most come with and without `times`.
DO $$
DECLARE
  form record;
  arguments text;
BEGIN
  FOR form IN
    SELECT * FROM (VALUES
      ('rankings', 'rankings', 'ranked anycompatiblearray', false,
       'these items, best first; nothing about other items'),
      ('rankings', 'rankings', 'respondent "any", ranked anycompatiblearray', true,
       'these items, best first; nothing about other items'),
      ('top_k', 'ballots', 'respondent "any", ranked anycompatiblearray', true,
       'these items, best first, above every other item'),
      ('top_k', 'top_k', 'respondent "any", ranked anycompatiblearray, shown anycompatiblearray', true,
       'these items, best first, above the rest of shown'),
      ('choices', 'choices', 'respondent "any", chosen anycompatible, shown anycompatiblearray', true,
       'this item was picked from shown'),
      ('pairs', 'pairs', 'respondent "any", winner anycompatible, loser anycompatible', true,
       'this item beat that one'),
      ('matches', 'matches', 'respondent "any", a anycompatible, b anycompatible, outcome float8', true,
       'outcome 1: a won; 0: b won; 0.5: a draw'),
      ('best_worst', 'best_worst',
       'respondent "any", best anycompatible, worst anycompatible, shown anycompatiblearray', true,
       'the best and the worst of shown'),
      ('rated_lists', 'rated_lists', 'respondent "any", items anycompatiblearray, ratings float8[]', true,
       'one ranking with ties; higher is better'),
      ('ratings', 'ratings', 'respondent "any", item anycompatible, rating float8', false,
       'all of a respondent''s ratings make one ranking'),
      ('merge', 'merge', 'summary mmnl_summary', true,
       'all the rows behind these summaries')
    ) AS forms (name, step, arguments, takes_times, meaning)
  LOOP
    FOREACH arguments IN ARRAY
      ARRAY[form.arguments, CASE WHEN form.takes_times THEN form.arguments || ', times float8' END]
    LOOP
      CONTINUE WHEN arguments IS NULL;
      EXECUTE pg_catalog.format(
        $sql$
          CREATE FUNCTION mmnl_%2$s_step(internal, %3$s) RETURNS internal
            AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 4;
          CREATE AGGREGATE mmnl_%1$s(%3$s) (
            SFUNC = mmnl_%2$s_step, STYPE = internal, SSPACE = 4096, FINALFUNC = mmnl_summary_finish,
            COMBINEFUNC = mmnl_summary_combine, SERIALFUNC = mmnl_summary_serialize,
            DESERIALFUNC = mmnl_deserialize, PARALLEL = SAFE);
          COMMENT ON AGGREGATE mmnl_%1$s(%3$s) IS %4$L;
        $sql$, form.name, form.step, arguments, form.meaning);
    END LOOP;
  END LOOP;
END
$$;

