#!/usr/bin/env bash
# mmnl beside a user's own functions, other libraries, and the headers of PostgreSQL 19; and its settings in a
# fresh connection.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/pages.sh
source test/support/sessions.sh

start_server main
sql --command 'CREATE EXTENSION mmnl' --command 'CREATE DATABASE crowded' --command 'CREATE ROLE refitter LOGIN'
overloads=$(value_of "SELECT DISTINCT format('CREATE FUNCTION %I(point) RETURNS int RETURN 1;', proname)
                      FROM pg_proc WHERE proname LIKE 'mmnl%'")
install --mode 644 test/releases/mmnl--0.1.0.sql "$server_root$("$PG_CONFIG" --sharedir)/extension"
sql --dbname crowded <<SQL
CREATE EXTENSION mmnl VERSION '0.1.0';
$overloads
ALTER EXTENSION mmnl UPDATE;
DROP EXTENSION mmnl;
CREATE EXTENSION mmnl;
SQL

expect 'symbols that another library could bind to' '' \
  "$(nm --dynamic --defined-only mmnl.so | awk '$3 !~ /^(pg_finfo_)?mmnl_|^(_PG_init|Pg_magic_func)$/' | head)"

run_page docs/reference/operations.md 1 >/dev/null
run_page docs/reference/operations.md 2 >/dev/null
stop_server main
resume_server main
export PGUSER=refitter
expect 'settings of the role' '8GB|2' "$(sql -At <<'SQL' | tail --lines 1
SELECT NULL::mmnl_model;
SELECT current_setting('mmnl.max_memory'), current_setting('mmnl.max_threads');
SQL
)"

# The guard of this copy keeps out the real header.
sed 's/^typedef char \*Pointer;/typedef void *Pointer;/' "$("$PG_CONFIG" --includedir-server)/c.h" >"$sandbox/c.h"
printf '#include <%s>\n' cstdio locale string >"$sandbox/users.cpp"
echo 'extern "C" {
#include "c.h"
}' >>"$sandbox/users.cpp"
grep --files-with-matches --recursive --include '*.cpp' --extended-regexp 'DatumGetPointer|PG_GETARG_POINTER' src/postgres |
  sed 's/.*/#include "&"/' >>"$sandbox/users.cpp"
read -ra flags < <(make --silent print-flags)
read -ra compiler <<<"${CXX:-g++}"
"${compiler[@]}" "${flags[@]}" -I. -w -fsyntax-only "$sandbox/users.cpp"
