#!/usr/bin/env bash
# Using a model across sessions, parallel workers and encodings.
set -euo pipefail
source scripts/lib/server.sh
start_server main

expect() {
  [[ $2 == "$3" ]] || { echo "$1: expected '$3', got '$2'" && exit 1; }
}

# Item 1 beats item 2 with odds of `odds` to 1. The model is stored out of line.
sql <<'SQL'
CREATE EXTENSION mmnl;
CREATE FUNCTION with_odds(odds float8) RETURNS mmnl_model RETURN (
  SELECT jsonb_build_object('items', jsonb_agg(i), 'shares', ARRAY[1],
                            'utilities', ARRAY[array_agg(CASE i WHEN 1 THEN ln(odds) ELSE 0 END)])::mmnl_model
  FROM generate_series(1, 1000) i);
CREATE TABLE live AS SELECT with_odds(1) AS model;
CREATE TABLE rivals AS SELECT 2 + i % 999 AS item FROM generate_series(1, 20000) i;
SQL

seen=$(sql --no-align --tuples-only <<SQL | xargs
PREPARE ask AS SELECT round(100 * mmnl_probability(model, 1, 2)) FROM live;
EXECUTE ask;
\! "$pg_bin/psql" -Xqc 'UPDATE live SET model = with_odds(3)' -c 'VACUUM live'
EXECUTE ask;
BEGIN;
EXECUTE ask;
\! "$pg_bin/psql" -Xqc 'UPDATE live SET model = with_odds(4)'
EXECUTE ask;
COMMIT;
BEGIN ISOLATION LEVEL REPEATABLE READ;
EXECUTE ask;
\! "$pg_bin/psql" -Xqc 'UPDATE live SET model = with_odds(9)'
EXECUTE ask;
COMMIT;
EXECUTE ask;
SQL
)
expect "models replaced by another session" "$seen" "50 75 75 80 80 80 90"

in_parallel() {
  PGOPTIONS='-c parallel_setup_cost=0 -c min_parallel_table_scan_size=0 -c parallel_leader_participation=off' \
    sql --no-align --tuples-only --command \
    "$1 SELECT round(sum(mmnl_probability((SELECT model FROM live), 1, item))) FROM rivals"
}
expect "a parallel plan" "$(in_parallel EXPLAIN | grep --count 'Partial Aggregate')" 1
expect "probabilities from workers" "$(in_parallel '')" 18000

# Outside UTF-8, ids and labels still match, and the picture is ASCII.
sql --command "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0"
latin=$(PGDATABASE=latin PGCLIENTENCODING=UTF8 sql --no-align --tuples-only <<'SQL'
CREATE EXTENSION mmnl;
SELECT round(100 * mmnl_score(model, 'é')), (SELECT item FROM mmnl_recommend(model, 1, NULL, '{é}')),
       svg ~ '^[\n -~]*$', svg LIKE '%>caf&#233;<%', svg LIKE '%>&#252;<%'
FROM CAST('{"items": ["é", "ü"], "shares": [1], "utilities": [[0, 0]]}' AS mmnl_model) model,
     mmnl_plot(model, labels => '{"é": "café"}') svg;
SQL
)
expect "LATIN1" "$latin" "50|ü|t|t|t"
