#!/usr/bin/env bash
# Fits with attributes and traits reach the figures that other programs give for real data, and print no diagnostic.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/real_data.sh

have_real_data || exit 77
start_server main
sql --command 'CREATE EXTENSION mmnl'
load_conjoint_data

# Each query lists what misses its figure.
output=$(
  sql --tuples-only --no-align 2>&1 <<'SQL' || true
SET mmnl.progress_delay = -1;
CREATE TABLE summaries (data, summary) AS
SELECT 'camera', mmnl_alternatives(respondent, task, NULL, chosen, 'canon', canon, 'sony', sony, 'nikon', nikon,
                                   'panasonic', panasonic, 'pixels', pixels, 'zoom', zoom, 'video', video,
                                   'swivel', swivel, 'wifi', wifi, 'price', price) FROM camera
UNION ALL
SELECT 'margarine', mmnl_alternatives(respondent, task, product, chosen, 'price', price) FROM margarine;
INSERT INTO summaries
SELECT 'households', mmnl_traits((SELECT summary FROM summaries WHERE data = 'margarine'), array_agg(respondent),
                                 'income', array_agg(ln(income)), 'size', array_agg(ln(fam_size)))
FROM households;

SELECT data, attribute, found
FROM (VALUES ('camera', 'price', -1.485553), ('camera', 'zoom', 0.819353), ('margarine', 'price', -6.656580))
       known (data, attribute, coefficient) JOIN summaries USING (data),
     LATERAL (SELECT max(c.coefficient) FROM mmnl_coefficients(mmnl_fit(summary, 1, prior => 0)) c WHERE name = attribute) f (found)
WHERE abs(found - coefficient) < 1e-5 IS NOT TRUE;

SELECT data, k, log_likelihood
FROM (VALUES ('camera', 2, -5809.36), ('camera', 3, -5420.09), ('margarine', 2, -6606.43), ('margarine', 3, -6129.69),
             ('households', 2, -6582.12), ('households', 3, -6111.48)) known (data, k, best) JOIN summaries USING (data),
     mmnl_info(mmnl_fit(summary, k, prior => 1e-6))
WHERE abs(log_likelihood - best) > 0.5;

SET client_min_messages = error;
CREATE VIEW results AS SELECT *, (1 + sign(home_goals - away_goals)) / 2 AS outcome FROM football;
CREATE TABLE ratings AS
SELECT mmnl_fit(mmnl_matches(NULL, home, away, outcome, 'home', NOT neutral)) AS model FROM results WHERE day < '2024-01-01';
CREATE TABLE teams AS SELECT item FROM ratings, mmnl_scores(model);
SELECT 'football', loss
FROM (SELECT -mmnl_log_likelihood((TABLE ratings), mmnl_matches(NULL, home, away, outcome, 'home', NOT neutral)) / count(*)
      FROM results WHERE day >= '2024-01-01' AND home IN (TABLE teams) AND away IN (TABLE teams)) held_out (loss)
WHERE loss <= 0.543 IS NOT TRUE;
SQL
)
diff <(echo) - <<<"$output"
