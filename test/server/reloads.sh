#!/usr/bin/env bash
# mmnl_fit_table reads every row of a table that is truncated and reloaded while it waits for a lock.
set -euo pipefail
source scripts/lib/server.sh
source test/support/sessions.sh

start_server main 'client_min_messages = error'
sql <<'SQL'
CREATE EXTENSION mmnl;
CREATE TABLE source AS
SELECT n % 2 AS bucket, mmnl_pairs(n, n % 5, 5 + n % 3) AS summary FROM generate_series(1, 200) n GROUP BY 1;
CREATE TABLE chunks (LIKE source) PARTITION BY LIST (bucket);
CREATE TABLE even PARTITION OF chunks FOR VALUES IN (0);
CREATE TABLE odd PARTITION OF chunks FOR VALUES IN (1);
CREATE VIEW all_chunks AS TABLE chunks;
INSERT INTO chunks TABLE source;
SQL

open_session
for case in chunks:200 all_chunks:200 odd:100; do
  send 'BEGIN; TRUNCATE odd; INSERT INTO odd SELECT * FROM source WHERE bucket = 1'
  ask 'SELECT 1' >/dev/null
  value_of "SELECT rows_used FROM mmnl_info(mmnl_fit_table('${case%:*}', 1))" >"$sandbox/rows" &
  fit=$!
  await 'EXISTS (SELECT FROM pg_locks WHERE NOT granted)'
  send COMMIT
  wait "$fit"
  expect "rows of ${case%:*}" "${case#*:}" "$(<"$sandbox/rows")"
done
