CREATE FUNCTION mmnl_alternatives_serialize(internal) RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_alternatives_combine(internal, internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION mmnl_alternatives_finish(internal) RETURNS mmnl_summary
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

-- After a match's outcome, `times` comes first if the count of arguments is odd. Declared as a float8, it would
-- capture a call that starts with a name.
DO $$
DECLARE
  form record;
BEGIN
  FOR form IN
    SELECT * FROM (VALUES
      ('alternatives', 'alternatives', 'alternatives', 'respondent "any", task "any", item "any", outcome "any"',
       'this alternative was offered in this task; a higher outcome is better'),
      ('alternatives', 'alternatives', 'alternatives',
       'respondent "any", task "any", item "any", outcome "any", VARIADIC attributes "any"',
       'this alternative was offered in this task, with these names and values'),
      ('matches', 'described_matches', 'summary',
       'respondent "any", a anycompatible, b anycompatible, outcome float8, first "any", VARIADIC attributes "any"',
       'a match with names and values, each a''s less b''s, after any times')
    ) AS forms (name, step, state, arguments, meaning)
  LOOP
    EXECUTE pg_catalog.format(
      $sql$
        CREATE FUNCTION mmnl_%2$s_step(internal, %4$s) RETURNS internal
          AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 4;
        CREATE AGGREGATE mmnl_%1$s(%4$s) (
          SFUNC = mmnl_%2$s_step, STYPE = internal, SSPACE = 4096, FINALFUNC = mmnl_%3$s_finish,
          COMBINEFUNC = mmnl_%3$s_combine, SERIALFUNC = mmnl_%3$s_serialize,
          DESERIALFUNC = mmnl_deserialize, PARALLEL = SAFE);
        COMMENT ON AGGREGATE mmnl_%1$s(%4$s) IS %5$L;
      $sql$, form.name, form.step, form.state, form.arguments, form.meaning);
  END LOOP;
END
$$;

