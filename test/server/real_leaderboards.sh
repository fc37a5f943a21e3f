#!/usr/bin/env bash
# On real data, errors match other programs', ranges of ranks match a bootstrap's, and draws are predicted better than
# by Elo's ratings.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/real_data.sh

have_real_data || exit 77
start_server main
sql --command 'CREATE EXTENSION mmnl'
load_real_data
load_conjoint_data

output=$(
  sql --tuples-only --no-align 2>&1 <<'SQL' || true
SET client_min_messages = error;
SET jit = off;
CREATE TABLE checks (figure text, found float8, wanted float8, passed boolean);

WITH summaries (summary, attribute, known) AS (
  SELECT mmnl_alternatives(respondent, task, NULL, chosen, 'canon', canon, 'sony', sony, 'nikon', nikon,
                           'panasonic', panasonic, 'pixels', pixels, 'zoom', zoom, 'video', video, 'swivel', swivel,
                           'wifi', wifi, 'price', price), attribute, known
  FROM camera, (VALUES ('price', 0.070343), ('zoom', 0.064129)) k (attribute, known) GROUP BY 2, 3
  UNION ALL
  SELECT mmnl_alternatives(respondent, task, product, chosen, 'price', price), 'price', 0.247095 FROM margarine)
INSERT INTO checks
SELECT 'clustered error of ' || name, std_error, known, abs(std_error - known) < 1e-5
FROM summaries, mmnl_coefficients(mmnl_fit(summary, 1, prior => 0), summary) WHERE name = attribute;

-- Each replicate draws 124 workers with replacement.
CREATE TABLE workers AS
SELECT row_number() OVER (ORDER BY worker) AS number,
       mmnl_matches(worker, left_model, right_model, CASE winner WHEN 'left' THEN 1 WHEN 'right' THEN 0 ELSE 0.5 END) AS votes
FROM llmfao GROUP BY worker;
WITH drawn AS (
  SELECT replicate, 1 + abs(hashint4(replicate * 1000 + pick)) % 124 AS number, count(*) AS times
  FROM generate_series(1, 200) replicate, generate_series(1, 124) pick GROUP BY 1, 2
), replicates AS (
  SELECT mmnl_fit(mmnl_merge(votes, times), 1) AS model FROM drawn JOIN workers USING (number) GROUP BY replicate
), widths (of_bootstrap, of_intervals) AS (
  SELECT percentile_disc(0.975) WITHIN GROUP (ORDER BY s.rank) - percentile_disc(0.025) WITHIN GROUP (ORDER BY s.rank),
         worst_rank - best_rank
  FROM (SELECT i.* FROM (SELECT mmnl_merge(votes) AS summary FROM workers) a,
                        mmnl_intervals(mmnl_fit(summary, 1), summary) i OFFSET 0) i
  JOIN (SELECT s.* FROM replicates, mmnl_scores(model) s OFFSET 0) s USING (item)
  GROUP BY item, 2)
INSERT INTO checks
SELECT 'median range of ranks', found, wanted, abs(found / wanted - 1) <= 0.25
FROM (SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY of_intervals),
             percentile_cont(0.5) WITHIN GROUP (ORDER BY of_bootstrap) FROM widths) medians (found, wanted);

CREATE TABLE games AS
SELECT day, home, away, NOT neutral AS at_home, (sign(home_goals - away_goals) + 1) / 2 AS outcome, day < '2024-01-01' AS is_past
FROM football;
CREATE TABLE forecasts AS
SELECT games.*, win, draw, loss, ntile(3) OVER (ORDER BY abs(win - loss)) AS third
FROM (SELECT mmnl_fit(mmnl_matches(NULL, home, away, outcome, 'home', at_home)) AS model FROM games WHERE is_past) m,
     games, mmnl_outcomes(model, home, away, NULL, 'home', at_home)
WHERE NOT is_past AND mmnl_score(model, home) > 0 AND mmnl_score(model, away) > 0;
INSERT INTO checks
SELECT 'draws in third ' || third, avg(draw), avg((outcome = 0.5)::int), abs(avg(draw - (outcome = 0.5)::int)) < 0.04
FROM forecasts GROUP BY third;

-- Elo's ratings at the end of the same past, in log odds.
CREATE TABLE teams AS SELECT team, row_number() OVER (ORDER BY team) AS number FROM games, unnest(ARRAY[home, away]) team GROUP BY 1;
CREATE TABLE numbered AS SELECT games.*, h.number AS a, w.number AS b FROM games JOIN teams h ON h.team = home JOIN teams w ON w.team = away;
CREATE FUNCTION elo(step float8) RETURNS float8[] LANGUAGE plpgsql AS $$
DECLARE
  ratings float8[] := ARRAY(SELECT 0 FROM teams);
  game record;
  change float8;
BEGIN
  FOR game IN SELECT * FROM numbered WHERE is_past ORDER BY day, a, b LOOP
    change := step * (game.outcome - 1 / (1 + exp(ratings[game.b] - ratings[game.a] - 0.5 * game.at_home::int)));
    ratings[game.a] := ratings[game.a] + change;
    ratings[game.b] := ratings[game.b] - change;
  END LOOP;
  RETURN ratings;
END $$;
CREATE TABLE elos AS SELECT step, elo(step) AS ratings FROM unnest('{0.25, 0.4, 0.55, 0.7}'::float8[]) step;
-- Its step and its draws' rate are even chosen on the held-out games. That rate is for equals, and falls with the gap.
WITH expected AS MATERIALIZED (
  SELECT step, outcome, 1 / (1 + exp(ratings[b] - ratings[a] - 0.5 * at_home::int)) AS p
  FROM elos, numbered WHERE (day, home, away) IN (SELECT day, home, away FROM forecasts)
), losses AS (
  SELECT avg(-ln(CASE outcome WHEN 1 THEN p - draw / 2 WHEN 0 THEN 1 - p - draw / 2 ELSE draw END)) AS of_elo
  FROM expected, generate_series(26, 34) rate, LATERAL (SELECT rate / 25::float8 * p * (1 - p)) d (draw) GROUP BY step, rate)
INSERT INTO checks
SELECT 'three-way log loss', found, wanted, found < wanted
FROM (SELECT avg(-ln(CASE outcome WHEN 1 THEN win WHEN 0 THEN loss ELSE draw END)) FROM forecasts) ours (found),
     (SELECT min(of_elo) FROM losses) theirs (wanted);

TABLE checks;
SQL
)
echo "$output"
[[ $(grep --count '|t$' <<<"$output") -eq 8 ]]
