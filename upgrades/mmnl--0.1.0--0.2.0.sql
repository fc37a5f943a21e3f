\echo Use "ALTER EXTENSION mmnl UPDATE" to load this file. \quit

-- make replaces each line "\include NAME.sql" by that file of src/postgres/functions.

-- Makes way for a function that gains result columns. One that a view uses cannot be dropped. It leaves the
-- extension under another name instead, as plain SQL over its successor, which any user can dump and restore.
CREATE PROCEDURE mmnl_retire(old pg_catalog.regprocedure) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  was pg_proc := (SELECT p FROM pg_proc p WHERE oid = old);
  kept name := was.proname || '_0_1';
BEGIN
  EXECUTE format('DROP FUNCTION %s', old);
EXCEPTION WHEN dependent_objects_still_exist THEN
  EXECUTE format('ALTER FUNCTION %s RENAME TO %I', old, kept);
  EXECUTE format(
    'CREATE OR REPLACE FUNCTION %s.%I(%s) RETURNS %s LANGUAGE sql %s PARALLEL SAFE AS %L',
    was.pronamespace::regnamespace, kept, pg_get_function_arguments(old), pg_get_function_result(old),
    CASE was.provolatile WHEN 'i' THEN 'IMMUTABLE' ELSE 'STABLE' END,
    format('SELECT %s FROM %s.%I(%s)',
           (SELECT string_agg(quote_ident(name), ', ') FROM unnest(was.proargnames[was.pronargs + 1:]) name),
           was.pronamespace::regnamespace, was.proname,
           (SELECT string_agg('$' || place, ', ') FROM generate_series(1, was.pronargs) place)));
  EXECUTE format('ALTER EXTENSION mmnl DROP FUNCTION %s', old);
  RAISE WARNING '% has new columns, so what depends on it now calls %', was.proname, old
    USING HINT = format('That goes on working. To get the new columns, create those objects again and drop %I.', kept);
END
$$;

DROP CAST (mmnl_model AS json);
CREATE FUNCTION mmnl_model_json(mmnl_model) RETURNS json
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE CAST (mmnl_model AS json) WITH FUNCTION mmnl_model_json(mmnl_model) AS ASSIGNMENT;

ALTER FUNCTION mmnl_score(mmnl_model, anycompatible, float8[]) STABLE;
ALTER FUNCTION mmnl_probability(mmnl_model, anycompatible, anycompatible, float8[]) STABLE;
ALTER FUNCTION mmnl_predict(mmnl_model, anycompatiblearray, float8[]) STABLE;
ALTER FUNCTION mmnl_survey_weights(mmnl_summary, anycompatiblearray, float8[]) STABLE;

-- What needed those to be immutable goes on working, but could not be restored from a dump.
DO $$
DECLARE
  path pg_catalog.text := pg_catalog.current_setting('search_path');
  dependent pg_catalog.text;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  FOR dependent IN
    SELECT DISTINCT pg_describe_object(d.classid, d.objid, d.objsubid)
    FROM pg_depend d
    JOIN pg_proc p ON d.refclassid = 'pg_proc'::regclass AND p.oid = d.refobjid
    JOIN pg_depend member ON (member.classid, member.objid, member.deptype) = (d.refclassid, p.oid, 'e')
    LEFT JOIN pg_attrdef def ON d.classid = 'pg_attrdef'::regclass AND def.oid = d.objid
    LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (def.adrelid, def.adnum)
    WHERE p.proname IN ('mmnl_score', 'mmnl_probability', 'mmnl_survey_weights')
      AND (d.classid = 'pg_class'::regclass OR a.attgenerated <> '')
  LOOP
    RAISE WARNING '% calls an mmnl function that is no longer immutable', dependent
      USING HINT = 'Drop it, or a dump will not restore. A materialised view can hold the scores and an index on them.';
  END LOOP;
  PERFORM set_config('search_path', path, true);
END
$$;

\include alternatives.sql
\include choice_probability.sql
\include coefficients.sql
\include individuals.sql
\include traits.sql

CALL mmnl_retire('mmnl_intervals(mmnl_model, mmnl_summary, float8)'::pg_catalog.regprocedure);
CALL mmnl_retire('mmnl_intervals(mmnl_model, mmnl_summary, float8, anyelement)'::pg_catalog.regprocedure);
\include intervals.sql
\include outcomes.sql

CALL mmnl_retire('mmnl_compare(mmnl_summary, integer, float8, integer)'::pg_catalog.regprocedure);
\include compare.sql

DROP PROCEDURE mmnl_retire(pg_catalog.regprocedure);
