#!/usr/bin/env bash
# The backend's memory, as the kernel sees it, stays within mmnl.max_memory and does not creep.
# ROWS, LIMIT_MB and ONLY (a pattern of workloads) choose a larger survey of the peaks.
set -euo pipefail
source scripts/lib/server.sh
source test/support/sessions.sh

limit_mb=${LIMIT_MB:-16}
# The server's own share: shared buffers, work_mem, caches and code.
server_mb=8
too_large=()

start_server main 'shared_buffers = 1MB' 'work_mem = 1MB' 'jit = off' 'mmnl.progress_delay = -1' \
  'max_parallel_workers_per_gather = 0' 'mmnl.max_threads = 2' 'client_min_messages = error'
sql --command 'CREATE EXTENSION mmnl' --set "rows=${ROWS:-300000}" --file test/support/workloads.sql --output /dev/null
sql <<'SQL'
CREATE FUNCTION kilobytes(field text) RETURNS int
  RETURN substring(pg_read_file('/proc/self/status'), field || ':\s*(\d+)')::int;
CREATE TABLE tiny AS SELECT mmnl_matches(person, a % 3, b % 3 + 3, a_won) AS summary FROM votes WHERE id < 100;
SQL

# expect_peak NAME MB STATEMENTS: runs them in a new backend, and prints how they ended and its peak.
expect_peak() {
  local output peak
  output=$(sql --set ON_ERROR_STOP=0 --tuples-only --no-align 2>&1 <<SQL
SELECT kilobytes('VmHWM') AS before FROM tiny WHERE mmnl_fit(summary, 2) IS NOT NULL \gset
$3;
SELECT (kilobytes('VmHWM') - :before) / 1024;
SQL
  )
  peak=${output##*$'\n'}
  outcome=${output%%$'\n'*}
  echo "$1: $peak MB; $outcome"
  ((peak <= $2 + server_mb)) || too_large+=("$1")
}

# Work that fits may take long, and reaches its peak early.
limited="SET mmnl.max_memory = '${limit_mb}MB' \; SET LOCAL statement_timeout = $((limit_mb * 20)) \;"
refusals=0
while IFS='|' read -r name statement; do
  expect_peak "$name" "$limit_mb" "$limited $statement"
  if [[ $outcome == *mmnl.max_memory* ]]; then refusals=$((refusals + 1)); fi
done < <(value_of "SELECT name, translate(statement, E'\n', ' ') FROM workloads
                   WHERE name ~ '${ONLY:-^(aggregate|merge|fit|wins|read|write).*(many|huge|anon|compo|wins)}'")
((refusals > 0)) || fail 'no workload reached the limit'
# The server keeps a buffer for each worker's state.
expect_peak 'parallel combine' $((limit_mb * 3 / 2)) "SET max_parallel_workers_per_gather = 2;
  SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
  SET min_parallel_table_scan_size = 0; $limited SELECT mmnl_rankings(ARRAY[c, d, id]) IS NULL FROM votes"

for plan in hashagg sort; do
  expect_peak "a million groups without $plan" 4 "SET enable_$plan = off;
    SELECT count(*) FILTER (WHERE summary::text = (SELECT mmnl_pairs(1, 1, 2)::text))
    FROM (SELECT mmnl_pairs(1, 1, 2) AS summary FROM (SELECT generate_series(1, 1000000) n) ids GROUP BY n) groups"
  expect "groups that are right without $plan" 1000000 "$outcome"
done

# Large blocks of many sizes, freed on two threads, stay out of the peak. Neither they nor huge pages outlast a call.
sql --command 'CREATE TABLE sparse AS SELECT mmnl_pairs(n / 15, hashint4(n) & 131071, n % 50 - 50) AS summary
               FROM generate_series(1, 300000) n'
expect_peak 'fits of growing size' 200 "SET mmnl.max_memory = '200MB' \; SET LOCAL statement_timeout = '3s' \;
  SELECT count(mmnl_fit(summary, k)) FROM sparse, generate_series(2, 6) k"
IFS='|' read -r kept huge < <(sql --set ON_ERROR_STOP=0 --tuples-only --no-align 2>/dev/null <<'SQL' | tail --lines 1
SELECT mmnl_pairs(n, n % 50, 50) IS NULL FROM (SELECT generate_series(1, 500000) n) many;
SET LOCAL statement_timeout = '1s' \; SELECT mmnl_fit(summary, 4) IS NULL FROM sparse;
SELECT kilobytes('RssAnon') / 1024, regexp_count(pg_read_file('/proc/self/smaps'), 'VmFlags:[^\n]* hg');
SQL
)
((kept < 40)) || fail "the backend kept $kept MB"
expect 'ranges that still ask for huge pages' 0 "$huge"

expect "work that took too much" "" "${too_large[*]}"

# rounds N: fits, errors of each origin, and cancels that land all over a fit with threads.
rounds() {
  cat <<SQL
SELECT unnest(ARRAY[
  format('SELECT mmnl_fit(summary, %s) IS NULL FROM tiny', 1 + n % 4 / 3),
  (ARRAY['SELECT mmnl_fit(summary, 64) FROM tiny',
         'SELECT mmnl_matches(person, a, b, id / 50.0) FROM votes',
         'SELECT count(*) FROM tiny, mmnl_wins(summary, NULL::uuid)'])[1 + n % 3],
  'SET LOCAL statement_timeout = ' || 1 + n % 10 / 8 * 2 || '; SELECT mmnl_fit(summary, 32) FROM endless'])
FROM generate_series(1, $1) n \gexec
SELECT 'RssAnon', kilobytes('RssAnon'), kilobytes('Threads');
SQL
}
sql --command 'CREATE TABLE endless AS SELECT mmnl_pairs(person, a, b) AS summary FROM votes WHERE id < 5000'
count=${ROUNDS:-3400}
{ rounds 500 && rounds "$count"; } | sql --set ON_ERROR_STOP=0 --tuples-only --no-align >"$sandbox/rounds" 2>&1
IFS='|' read -r _ before _ _ after threads < <(grep ^RssAnon "$sandbox/rounds" | paste --serial --delimiters '|')
echo "over $count each of fits, errors and cancels: from $before kB to $after kB"
expect 'fits' $((500 + count)) "$(grep --count '^f$' "$sandbox/rounds")"
expect 'errors and cancels' $((2 * (500 + count))) "$(grep --count 'ERROR:' "$sandbox/rounds")"
expect 'threads' 1 "$threads"
((after - before < 1024)) || fail "memory grew by $((after - before)) kB"
