#!/usr/bin/env bash
# Real data is ordinary data: its fits print no diagnostic, and counted ballots give the model of single ones.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/real_data.sh

have_real_data || exit 77
start_server main
sql --command 'CREATE EXTENSION mmnl'
load_real_data

output=$(
  sql --tuples-only --no-align 2>&1 <<'SQL' || true
SELECT count(mmnl_fit(summary, components))
FROM generate_series(1, 3) components, (
  SELECT mmnl_top_k(NULL, ballot, voters) FROM dublin_west UNION ALL
  SELECT mmnl_top_k(NULL, ballot, voters) FROM apa UNION ALL
  SELECT mmnl_pairs(assessor, winner, loser) FROM beaches UNION ALL
  SELECT mmnl_matches(worker, left_model, right_model, CASE winner WHEN 'left' THEN 1 WHEN 'right' THEN 0 ELSE 0.5 END)
  FROM llmfao) summaries (summary);

SELECT mmnl_fit(mmnl_top_k(NULL, ballot), 3)::jsonb #- '{fit,rows_used}'
       = (SELECT mmnl_fit(mmnl_top_k(NULL, ballot, voters), 3)::jsonb #- '{fit,rows_used}' FROM apa)
FROM (SELECT ballot FROM apa, generate_series(1, voters) copy ORDER BY md5(ballot::text || copy)) single;
SQL
)
diff <(printf '12\nt\n') - <<<"$output"
