CREATE FUNCTION mmnl_deserialize(bytea, internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

-- The aggregates differ only in their result, their arguments and their step, and most come with and without `times`.
DO $$
DECLARE
  result record;
  form record;
  arguments text;
BEGIN
  -- The moments' SSPACE is the state of about 12 items.
  FOR result IN
    SELECT * FROM (VALUES ('summary', 4, 4096), ('moments', 20, 1000000)) AS results (type, step_cost, space)
  LOOP
    EXECUTE pg_catalog.format(
      $sql$
        CREATE FUNCTION mmnl_%1$s_serialize(internal) RETURNS bytea
          AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
        CREATE FUNCTION mmnl_%1$s_combine(internal, internal) RETURNS internal
          AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
        CREATE FUNCTION mmnl_%1$s_finish(internal) RETURNS mmnl_%1$s
          AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
      $sql$, result.type);

    FOR form IN
      SELECT * FROM (VALUES
        ('summary', 'rankings', 'rankings', 'ranked anycompatiblearray', false,
         'these items, best first; nothing about other items'),
        ('summary', 'rankings', 'rankings', 'respondent "any", ranked anycompatiblearray', true,
         'these items, best first; nothing about other items'),
        ('summary', 'top_k', 'ballots', 'respondent "any", ranked anycompatiblearray', true,
         'these items, best first, above every other item'),
        ('summary', 'top_k', 'top_k', 'respondent "any", ranked anycompatiblearray, shown anycompatiblearray', true,
         'these items, best first, above the rest of shown'),
        ('summary', 'choices', 'choices', 'respondent "any", chosen anycompatible, shown anycompatiblearray', true,
         'this item was picked from shown'),
        ('summary', 'pairs', 'pairs', 'respondent "any", winner anycompatible, loser anycompatible', true,
         'this item beat that one'),
        ('summary', 'matches', 'matches', 'respondent "any", a anycompatible, b anycompatible, outcome float8', true,
         'outcome 1: a won; 0: b won; 0.5: a draw'),
        ('summary', 'best_worst', 'best_worst',
         'respondent "any", best anycompatible, worst anycompatible, shown anycompatiblearray', true,
         'the best and the worst of shown'),
        ('summary', 'rated_lists', 'rated_lists', 'respondent "any", items anycompatiblearray, ratings float8[]', true,
         'one ranking with ties; higher is better'),
        ('summary', 'ratings', 'ratings', 'respondent "any", item anycompatible, rating float8', false,
         'all of a respondent''s ratings make one ranking'),
        ('summary', 'merge', 'merge', 'summary mmnl_summary', true,
         'all the rows behind these summaries'),
        ('moments', 'moments', 'moments_rankings', 'ranked anycompatiblearray', true,
         'the moments of rankings, one respondent to a row'),
        ('moments', 'moments', 'moments_pairs', 'winners anycompatiblearray, losers anycompatiblearray', true,
         'the moments of pairs, one respondent to a row'),
        ('moments', 'merge', 'moments_merge', 'moments mmnl_moments', true,
         'all the rows behind these moments')
      ) AS forms (type, name, step, arguments, takes_times, meaning)
      WHERE type = result.type
    LOOP
      FOREACH arguments IN ARRAY
        ARRAY[form.arguments, CASE WHEN form.takes_times THEN form.arguments || ', times float8' END]
      LOOP
        CONTINUE WHEN arguments IS NULL;
        EXECUTE pg_catalog.format(
          $sql$
            CREATE FUNCTION mmnl_%2$s_step(internal, %3$s) RETURNS internal
              AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST %6$s;
            CREATE AGGREGATE mmnl_%1$s(%3$s) (
              SFUNC = mmnl_%2$s_step, STYPE = internal, SSPACE = %7$s, FINALFUNC = mmnl_%5$s_finish,
              COMBINEFUNC = mmnl_%5$s_combine, SERIALFUNC = mmnl_%5$s_serialize,
              DESERIALFUNC = mmnl_deserialize, PARALLEL = SAFE);
            COMMENT ON AGGREGATE mmnl_%1$s(%3$s) IS %4$L;
          $sql$, form.name, form.step, arguments, form.meaning, result.type, result.step_cost, result.space);
      END LOOP;
    END LOOP;
  END LOOP;
END
$$;

