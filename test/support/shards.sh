# shellcheck shell=bash
# The test that postgres_fdw and Citus must both pass, on the servers coordinator, shard1 and shard2 as
# docs/guides/scale.md sets them up. The script that sources it defines build_chunks and check_plan.
source scripts/lib/server.sh
source scripts/lib/pages.sh
source test/support/sessions.sh

page=docs/guides/scale.md
shards=(shard1 shard2)

# on SERVER COMMAND...
on() {
  PGHOST=${sandbox:?}/$1 "${@:2}"
}

# simulated_votes RESPONDENTS: a query of bucket, respondent, winner and loser.
simulated_votes() {
  echo "SELECT respondent % 8 AS bucket, respondent, ranked[1]::int AS winner, ranked[2]::int AS loser
        FROM mmnl_simulate('{\"items\": [1, 2, 3, 4, 5, 6], \"shares\": [0.7, 0.3],
                             \"utilities\": [[2, 1, 0, 0, -1, -2], [-2, 0, 2, -1, 1, 0]]}', $1, 10, 2)"
}

# Stands between a shard and its mmnl_pass, to log the bytes of each call. A request long enough to carry a model waits
# while someone holds advisory lock 1.
watch_passes() {
  PGOPTIONS='-c citus.enable_ddl_propagation=off' sql <<'SQL'
CREATE FUNCTION real_pass(mmnl_summary, bytea) RETURNS bytea AS '$libdir/mmnl', 'mmnl_pass' LANGUAGE c STRICT;
CREATE OR REPLACE FUNCTION mmnl_pass(chunk mmnl_summary, request bytea) RETURNS bytea LANGUAGE plpgsql IMMUTABLE STRICT
AS $$
DECLARE
  answer bytea := public.real_pass(chunk, request);
BEGIN
  IF length(request) > 150 THEN
    PERFORM pg_advisory_lock_shared(1), pg_advisory_unlock_shared(1);
  END IF;
  RAISE LOG 'pass % % %', md5(request), length(request), length(answer);
  RETURN answer;
END $$;
SQL
}

# Fills the shards, and keeps the model of the same rows fitted in one place.
load_votes() {
  sql --command 'TRUNCATE votes, chunks' --command "INSERT INTO votes $(simulated_votes "$1")"
  expected_model=$(value_of "
    SELECT mmnl_fit(mmnl_pairs(respondent, winner, loser), 2) FROM ($(simulated_votes "$1")) votes")
  build_chunks
}

# value_of_block N: what the page's Nth SQL block returns.
value_of_block() {
  page_sql "$page" "$1" | sql --tuples-only --no-align
}

expect_the_model() {
  expect "$1 matches mmnl_fit" t "$(value_of "
    SELECT abs(a.log_likelihood / b.log_likelihood - 1) < 1e-7 AND a.rows_used = b.rows_used
    FROM mmnl_info('$2'::mmnl_model) a, mmnl_info('$expected_model'::mmnl_model) b")"
}

# Fits the table, and prints the chunks and the bytes, both ways, of the largest of the passes that carry a model.
bytes_per_pass() {
  local shard
  for shard in "${shards[@]}"; do : >"$sandbox/$shard/log"; done
  expect_the_model mmnl_fit_table "$(value_of_block 7)"
  awk '/LOG: +pass / { key = $(NF - 2); request[key] = last = $(NF - 1); bytes[key] += last + $NF; calls[key]++ }
       END {
         for (key in bytes) if (request[key] == last && bytes[key] / calls[key] > most) most = bytes[key] / calls[key]
         print most " bytes a chunk"
       }' "$sandbox"/shard?/log
}

# The plans that ran, nested ones included.
plans_of() {
  sql --command "LOAD 'auto_explain'" --command 'SET client_min_messages = log' \
    --command 'SET auto_explain.log_min_duration = 0' --command 'SET auto_explain.log_verbose = on' \
    --command 'SET auto_explain.log_nested_statements = on' --file - <<<"$1" 2>&1 >/dev/null
}

# await_sessions EVENT: until some session of the current server waits on it.
await_sessions() {
  for _ in $(seq $((patience * 20))); do
    [[ $(value_of "SELECT count(*) FROM pg_stat_activity WHERE wait_event = '$1'") == 0 ]] || return 0
    sleep 0.05
  done
  fail "no session of $PGHOST came to wait on $1"
}

# Holds both shards in the middle of a fit, which shows that they work at the same time, and then stops one.
check_stopped_shard() {
  local shard gates=() output=$sandbox/stopped.out
  for shard in "${shards[@]}"; do
    on "$shard" sql --command 'SELECT pg_advisory_lock(1)' --command 'SELECT pg_sleep(600)' >/dev/null 2>&1 &
    gates+=($!)
    on "$shard" await_sessions PgSleep
  done
  value_of_block 7 >"$output" 2>&1 &
  local fit=$!
  for shard in "${shards[@]}"; do on "$shard" await_sessions advisory; done

  stop_server shard2 immediate
  on shard1 value_of "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'" >/dev/null
  wait "${gates[@]}" || true
  ! wait "$fit" || fail 'the fit ended well without a shard'
  grep --quiet 'ERROR:  a shard of public.chunks stopped answering' "$output" || fail "unclear error: $(<"$output")"

  (resume_server shard2)
  expect_the_model 'the rerun' "$(value_of_block 7)"
}

check_shards() {
  local shard few many
  for shard in "${shards[@]}"; do on "$shard" watch_passes; done
  load_votes 400
  few=$(bytes_per_pass)
  load_votes 4000
  many=$(bytes_per_pass)
  expect 'a pass over ten times the rows' "$few" "$many"
  [[ $few =~ ^[1-9] ]] || fail 'no pass ran on a shard'
  echo "a pass moves $few, for 4,000 rows and for 40,000"

  expect 'summaries built on the shards and merged' "$expected_model" "$(value_of_block 5)"
  check_plan mmnl_pairs "$(plans_of "$(page_sql "$page" 5)")"
  check_plan 'mmnl_pass(.*mmnl_chunk' "$(plans_of "$(page_sql "$page" 7)")"
  check_stopped_shard

  sql --command "INSERT INTO chunks SELECT 7, mmnl_pairs(8, 1, 2)"
  [[ $(value_of_block 7 2>&1) == *'respondent "8" is in more than one bucket: 0 and 7'* ]] ||
    fail 'a respondent in two buckets went unnoticed'
  sql --command 'TRUNCATE chunks'
  build_chunks
}
