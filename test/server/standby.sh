#!/usr/bin/env bash
# A read-only transaction and a hot standby give the primary's model, bit for bit.
set -euo pipefail
source scripts/lib/server.sh
source test/support/sessions.sh

start_server primary
sql <<'SQL'
CREATE EXTENSION mmnl;
CREATE TABLE answers AS SELECT * FROM mmnl_simulate(
  '{"items": ["a", "b", "c", "d"], "shares": [0.6, 0.4], "utilities": [[2, 1, 0, -1], [-1, 2, -2, 1]]}', 2000, 5, 3);
CREATE TABLE stored AS SELECT mmnl_fit(mmnl_rankings(respondent, ranked), 2) AS model FROM answers;
SQL

expect_same_fit() {
  expect "$1" 'on|t|8' "$(sql --tuples-only --no-align <<'SQL'
BEGIN READ ONLY;
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
SELECT current_setting('transaction_read_only'),
       model::text = (SELECT mmnl_fit(mmnl_rankings(respondent, ranked), 2)::text FROM answers),
       (SELECT count(*) FROM mmnl_scores(model))
FROM stored;
SQL
  )"
}
expect_same_fit 'a read-only transaction'

mkdir --mode 700 "$sandbox/standby"
chown --reference "$sandbox/primary" "$sandbox/standby"
as_server_user "$pg_bin/pg_basebackup" --pgdata "$sandbox/standby/data" --write-recovery-conf --checkpoint fast --no-sync
resume_server standby
expect 'the standby is in recovery' t "$(value_of 'SELECT pg_is_in_recovery()')"
expect_same_fit 'a hot standby'
