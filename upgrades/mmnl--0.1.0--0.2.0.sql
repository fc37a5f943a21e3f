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

DROP PROCEDURE mmnl_retire(pg_catalog.regprocedure);
