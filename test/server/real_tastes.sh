#!/usr/bin/env bash
# Hierarchical fits predict real held-out answers as well as bayesm's hierarchical Bayes and a 10-factor ALS do.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/real_data.sh

have_real_data || exit 77
start_server main
sql --command 'CREATE EXTENSION mmnl'
load_conjoint_data
load_taste_data

# Each query lists what misses its figure.
output=$(
  sql --tuples-only --no-align 2>&1 <<'SQL' || true
SET client_min_messages = warning;
SELECT data, log_likelihood, hit_rate
FROM (VALUES ('camera', (TABLE camera_known), (TABLE camera_held_out), -0.763, 0.707),
             ('maxdiff', (TABLE maxdiff_known), (TABLE maxdiff_held_out), -0.751, 0.681),
             ('margarine', (TABLE margarine_known), (TABLE margarine_held_out), -0.898, 0.722))
       studies (data, known, held_out, peer, peer_hits),
     mmnl_evaluate(mmnl_fit(known, method => 'hierarchical'), held_out, known)
WHERE (log_likelihood >= peer - 0.01 AND hit_rate >= peer_hits - 0.015) IS NOT TRUE;

-- The maximum is -4582.
SELECT 'all of camera', log_likelihood FROM mmnl_info(mmnl_fit(camera_tasks(1, 16), method => 'hierarchical'))
WHERE log_likelihood BETWEEN -4600 AND -4580 IS NOT TRUE;

SELECT 'movielens', accuracy FROM movielens_known, film_accuracy(mmnl_fit(summary, method => 'hierarchical')) accuracy
WHERE accuracy >= 0.675 IS NOT TRUE;
SQL
)
diff <(echo) - <<<"$output"
