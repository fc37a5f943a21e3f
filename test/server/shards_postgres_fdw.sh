#!/usr/bin/env bash
# docs/guides/scale.md on one server, and on a coordinator with two postgres_fdw shards.
set -euo pipefail
source test/support/shards.sh

build_chunks() {
  local shard
  for shard in "${shards[@]}"; do on "$shard" run_page "$page" 6; done
  # With statistics that show one row to a bucket, the planner sees least reason to aggregate on the shards.
  sql --command 'ANALYZE votes, chunks'
}

# check_plan WORK PLANS: both shards get the work at once, and nothing else is asked of them.
check_plan() {
  local queries
  queries=$(grep --count 'Remote SQL: ' <<<"$2") || fail "no remote query in: $2"
  expect "remote queries that run $1" "$queries" "$(grep --count "Remote SQL: .*$1.* GROUP BY " <<<"$2")"
  expect 'concurrent scans' "$queries" "$(grep --count 'Async Foreign Scan' <<<"$2")"
  expect 'scans to an Append' "$queries" $((2 * $(grep --count -E '(^| )Append ' <<<"$2")))
}

for server in "${shards[@]}" coordinator; do start_server "$server" 'mmnl.progress_delay = -1'; done

sql --command 'CREATE DATABASE one_server'
(
  export PGDATABASE=one_server
  sql --command 'CREATE EXTENSION mmnl' --command "CREATE TABLE votes AS $(simulated_votes 400)" \
    --command 'CREATE TABLE todays_votes AS SELECT * FROM votes WHERE winner = 1'
  run_page "$page" 1
  run_page "$page" 2
  expect 'rows after a day' t "$(value_of '
    SELECT rows_used = (SELECT count(*) FROM votes) + (SELECT count(*) FROM todays_votes)
    FROM taste, mmnl_info(model)')"
)

for server in "${shards[@]}"; do on "$server" run_page "$page" 3; done
page_sql "$page" 4 | sql --set shard1="$sandbox/shard1" --set shard2="$sandbox/shard2"
check_shards

# One bucket to a shard is the closest call for the planner.
sql --command 'DELETE FROM chunks WHERE bucket NOT IN (0, 4)' --command 'ANALYZE chunks'
check_plan mmnl_pass "$(plans_of "$(page_sql "$page" 7)")"

remote_model=$(value_of_block 7)
sql --command 'ALTER SERVER shard1 OPTIONS (DROP extensions)'
expect 'the model from fetched chunks' "$remote_model" "$(value_of_block 7 2>"$sandbox/warnings")"
expect 'warnings of fetched chunks' 1 "$(grep --count 'WARNING:  every pass fetches' "$sandbox/warnings")"

sql --command "ALTER SERVER shard2 OPTIONS (SET host '$sandbox/sharp2')"
[[ $(value_of_block 7 2>&1) == *"could not read a shard"*"Check the shard's host"* ]] ||
  fail 'a mistyped shard passed for an outage'
