#!/usr/bin/env bash
# Cancel, statement_timeout and terminate stop every kind of work, leave no thread and harm nobody else.
# bench/cancel measures how soon.
set -euo pipefail
source scripts/lib/server.sh
source test/support/sessions.sh

start_server main 'mmnl.max_threads = 4' 'mmnl.progress_delay = -1' 'jit = off'
sql --command 'CREATE EXTENSION mmnl' --set rows=100000 --file test/support/workloads.sql --output /dev/null

# Repeating a statement until it is stopped makes the outcome the same at any speed. Timeouts of several lengths
# land in different phases.
sql <<'SQL'
CREATE PROCEDURE repeat_forever(statement text) LANGUAGE plpgsql AS $$
BEGIN
  SET LOCAL client_min_messages = error;
  LOOP
    BEGIN
      EXECUTE statement;
    EXCEPTION WHEN data_exception THEN  -- the spectral method refuses some shapes
    END;
  END LOOP;
END
$$;
SQL
answer="SELECT md5(mmnl_fit(mmnl_matches(person, a % 9, b % 9 + 9, a_won), 2)::text) FROM votes WHERE id < 2000"
open_session
answer_before=$(ask "$answer")
timeouts=$(value_of "
  SELECT format('SET LOCAL statement_timeout = %s \; CALL repeat_forever(%L);', ms, statement)
  FROM workloads, unnest('{3, 12, 50}'::int[]) ms")
send "$timeouts"
expect 'the answer after timeouts' "$answer_before" "$(ask "$answer")"
expect 'errors other than timeouts' '' "$(grep ERROR "$session_output" | grep --invert-match 'statement timeout' || true)"
(($(grep --count 'statement timeout' "$session_output") >= $(grep --count '^SET LOCAL' <<<"$timeouts"))) ||
  fail 'a timeout was lost'
expect 'threads after timeouts' 1 "$(process_status Threads)"

# Starts a workload, and returns when it has threads running.
start_threads() {
  local deadline=$((SECONDS + patience))
  send "CALL repeat_forever($(value_of "SELECT quote_literal(statement) FROM workloads WHERE name = '$1'"))"
  await "state = 'active'"
  until (($(nproc) == 1 || $(process_status Threads) > 1)); do
    ((SECONDS < deadline)) || fail "$1 started no thread"
  done
}

checkpointer=$(value_of "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")
for name in 'aggregate, anonymous' 'fit, few items' 'fit, huge respondents' 'spectral fit, few items' \
  'fit, chosen components' 'fit table, many items'; do
  open_session
  start_threads "$name"
  signal_session cancel
  expect "the answer after cancelling $name" "$answer_before" "$(ask "$answer")"
  grep --quiet 'canceling statement due to user request' "$session_output" || fail "$name was not cancelled"
  expect "threads after cancelling $name" 1 "$(process_status Threads)"

  start_threads "$name"
  expect "terminating $name" t "$(value_of "SELECT pg_terminate_backend($session_pid, ${patience}000)")"
done
expect 'the checkpointer, which a crash would replace' "$checkpointer" \
  "$(value_of "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")"
expect 'crashes in the log' 0 "$(grep --count 'terminated by signal\|exited with exit code [2-9]' "$PGHOST/log" || true)"
