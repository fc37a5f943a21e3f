#!/usr/bin/env bash
# The default fit predicts held-out film ratings and football matches, and its leaders are well known.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/real_data.sh
source test/support/sessions.sh
have_real_data || exit 77

start_server real
export PGOPTIONS='-c client_min_messages=error'
sql <<SQL
CREATE EXTENSION mmnl;
CREATE TABLE stars (viewer int, film int, stars float8);
CREATE TABLE games (day date, home text, away text, home_goals int, away_goals int, neutral boolean);
\\copy stars FROM '$real_data/movielens_small.csv' CSV HEADER
\\copy games FROM '$real_data/football.csv' CSV HEADER
ALTER TABLE games ADD outcome float8 GENERATED ALWAYS AS ((1 + sign(home_goals - away_goals)) / 2) STORED;
CREATE TABLE films AS SELECT mmnl_fit(mmnl_ratings(viewer, film, stars), 1) AS model FROM stars WHERE (viewer + film) % 5 > 0;
CREATE TABLE teams AS SELECT mmnl_fit(mmnl_matches(NULL, home, away, outcome)) AS model FROM games WHERE day < '2024-01-01';
CREATE TABLE held_out AS
SELECT viewer, stars, utility FROM stars JOIN mmnl_scores((TABLE films), NULL::int) ON item = film WHERE (viewer + film) % 5 = 0;
SQL

# holds WHAT CONDITION QUERY: the query's one value, as x, meets the condition.
holds() {
  local figure
  figure=$(value_of "$3")
  echo "$1: $figure"
  expect "$1, $figure," t "$(value_of "SELECT $2 FROM (SELECT $figure) figure (x)")"
}

holds 'top ten films with under ten ratings' 'x = 0' '
  SELECT count(*) FROM films, mmnl_scores(model) WHERE rank <= 10 AND appearances < 10'
holds "pairs of a viewer's films in the right order" 'x >= 0.667' '
  SELECT avg(accuracy) FROM (SELECT avg((1 + sign(a.utility - b.utility)) / 2) AS accuracy
                             FROM held_out a JOIN held_out b USING (viewer) WHERE a.stars > b.stars GROUP BY viewer) viewers'
holds 'fewest games in the top 30 teams' 'x >= 20' 'SELECT min(appearances) FROM teams, mmnl_scores(model) WHERE rank <= 30'
holds 'log loss on later matches' 'x <= 0.5515' "
  SELECT -avg(outcome * ln(p) + (1 - outcome) * ln(1 - p))
  FROM teams, games, mmnl_probability(model, home, away) p
  WHERE day >= '2024-01-01' AND ARRAY[home, away] <@ ARRAY(SELECT item FROM teams, mmnl_scores(model))"
