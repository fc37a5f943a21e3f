#!/usr/bin/env bash
# An unprivileged user can create and use the extension, wherever it lies, and gains nothing by it.
set -euo pipefail
source scripts/lib/server.sh
source test/support/sessions.sh

start_server main
sql --command 'CREATE ROLE analyst LOGIN' --command 'CREATE DATABASE shop OWNER analyst'
export PGDATABASE=shop PGUSER=analyst

# refused MESSAGE STATEMENT...
refused() {
  local output statement arguments=()
  for statement in "${@:2}"; do arguments+=(--command "$statement"); done
  if output=$(sql "${arguments[@]}" 2>&1); then fail "allowed: ${*:2}"; fi
  [[ $output == *"$1"* ]] || fail "${*:2}: $output"
}

# The script runs as a superuser with the user's schema on its path. None of these may be picked in place of
# pg_catalog's own.
sql <<'SQL'
CREATE SCHEMA "my ""odd"" schema";
SET search_path = "my ""odd"" schema";
CREATE FUNCTION decoy(pg_catalog.text, pg_catalog.text) RETURNS pg_catalog.text
  LANGUAGE plpgsql AS $$ BEGIN RAISE 'a decoy ran as %', current_user; END $$;
CREATE OPERATOR || (LEFTARG = text, RIGHTARG = text, FUNCTION = decoy);
CREATE FUNCTION format(text, text, text, text, text) RETURNS text LANGUAGE sql RETURN decoy('', '');
CREATE DOMAIN text AS pg_catalog.text CHECK (decoy('', '') IS NULL);
CREATE DOMAIN float8 AS pg_catalog.text CHECK (decoy('', '') IS NULL);
CREATE DOMAIN jsonb AS pg_catalog.text CHECK (decoy('', '') IS NULL);
CREATE TEMP TABLE bytea ();
CREATE TEMP TABLE mmnl_summary ();
CREATE EXTENSION mmnl SCHEMA "my ""odd"" schema";
SQL

expect 'functions that use a type of the user' '' "$(value_of "
  SELECT string_agg(proname, ', ') FROM pg_proc, pg_type t
  WHERE proname LIKE 'mmnl%' AND t.typowner = 'analyst'::regrole
    AND t.oid = ANY (coalesce(proallargtypes, proargtypes) || prorettype)")"
expect 'functions that lend rights, leak rows or look names up when called' '' "$(value_of "
  SELECT string_agg(proname, ', ') FROM pg_proc JOIN pg_language l ON l.oid = prolang
  WHERE proname LIKE 'mmnl%'
    AND (prosecdef OR proleakproof OR proowner = 'analyst'::regrole
         OR lanname NOT IN ('c', 'internal') AND prosqlbody IS NULL)")"
expect 'kinds of object in the extension' 'pg_cast pg_proc pg_type' "$(value_of "
  SELECT string_agg(DISTINCT classid::regclass::text, ' ') FROM pg_depend
  WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'mmnl')")"

# Every kind of work, with the extension's schema on no path.
sql --command 'SET search_path = public, "my ""odd"" schema"' --set rows=600 --file test/support/workloads.sql
use_from() {
  sql --set "prefix=$1.mmnl_" --output /dev/null <<'SQL'
SET client_min_messages = error;
SELECT replace(statement, 'mmnl_', :'prefix') FROM workloads WHERE name !~ 'spectral|components' \gexec
SQL
}
use_from '"my ""odd"" schema"'
sql --command 'CREATE SCHEMA moved'
sql --username postgres --command 'ALTER EXTENSION mmnl SET SCHEMA moved'
use_from moved

export PGOPTIONS='-c search_path=public,moved'
load="SELECT count(mmnl_info(model)) FROM models"
refused 'permission denied to set parameter' "$load" "SET mmnl.max_memory = '1TB'"
expect 'mmnl.max_memory, set before the library loads' 2GB "$(sql --tuples-only --no-align \
  --command "SET mmnl.max_memory = '1TB'" --command "$load" --command 'SHOW mmnl.max_memory' 2>/dev/null | tail --lines 1)"
sql --username postgres --command "ALTER ROLE analyst SET mmnl.max_memory = '100MB'"
expect 'mmnl.max_memory, when the library loads in a parallel query' 100MB "$(sql --tuples-only --no-align \
  --command 'SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0' \
  --command 'SELECT model FROM models' --command 'SHOW mmnl.max_memory' | tail --lines 1)"
refused 'must be owner' 'ALTER FUNCTION mmnl_scores(mmnl_model) SECURITY DEFINER'
refused 'must be owner' 'CREATE CAST (bytea AS mmnl_summary) WITH INOUT'
refused 'cannot be internal' \
  'CREATE AGGREGATE mine(mmnl_summary) (SFUNC = mmnl_merge_step, STYPE = internal, FINALFUNC = numeric_avg)'
refused 'ERROR' 'SELECT mmnl_pairs_step(NULL, 1, 2, 3)'

# Code that the user supplies, as in the check of a domain for ids, runs as the user.
sql --command "CREATE DOMAIN own_id AS int CHECK (current_user = 'analyst')" --output /dev/null \
  --command "SELECT count(*) FROM models, mmnl_scores(model, NULL::own_id)"
sql --command 'SET client_min_messages = error' --command 'DROP EXTENSION mmnl CASCADE'
