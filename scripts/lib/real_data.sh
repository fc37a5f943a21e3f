# shellcheck shell=bash
# The real data sets, which lie beside the checkout. Source this after server.sh.

real_data=../shared/data

# Fails with a message when a file is absent: `have_real_data || exit 77` skips a test.
have_real_data() {
  local name
  for name in dublin_west_2002 apa_1980 beaches llmfao_votes camera margarine margarine_households football \
    maxdiff_issues movielens_small; do
    if [[ ! -r $real_data/$name.csv ]]; then
      echo "skipped: $real_data/$name.csv is absent"
      return 1
    fi
  done
}

# names_real_data FILE: whether the SQL in it names one of the tables below.
names_real_data() {
  grep --quiet --word-regexp --extended-regexp 'dublin_west|apa|beaches|llmfao' "$1"
}

# Makes the tables in the current database.
load_real_data() {
  sql <<SQL
CREATE TABLE dublin_west (voters int, ballot int[]);
CREATE TABLE apa (voters int, ballot int[]);
CREATE TABLE beaches (assessor int, winner int, loser int);
CREATE TABLE llmfao (worker int, prompt int, left_model text, right_model text, winner text);
\\copy dublin_west FROM '$real_data/dublin_west_2002.csv' CSV HEADER
\\copy apa FROM '$real_data/apa_1980.csv' CSV HEADER
\\copy beaches FROM '$real_data/beaches.csv' CSV HEADER
\\copy llmfao FROM '$real_data/llmfao_votes.csv' CSV HEADER
SQL
}

# The same for the data with attributes.
load_conjoint_data() {
  sql <<SQL
CREATE TABLE camera (respondent int, task int, alternative int, chosen int, canon int, sony int, nikon int, panasonic int,
                     pixels int, zoom int, video int, swivel int, wifi int, price float8);
CREATE TABLE margarine (respondent int, task int, product text, chosen int, price numeric);
CREATE TABLE households (respondent int, income float8, fs3_4 int, fs5 int, fam_size int, college int, whtcollar int, retired int);
CREATE TABLE football (day date, home text, away text, home_goals int, away_goals int, neutral boolean);
\\copy camera FROM '$real_data/camera.csv' CSV HEADER
\\copy margarine FROM '$real_data/margarine.csv' CSV HEADER
\\copy households FROM '$real_data/margarine_households.csv' CSV HEADER
\\copy football FROM '$real_data/football.csv' CSV HEADER
ANALYZE camera, margarine, households, football;
SQL
}

# The same for the data on individual tastes, after load_conjoint_data. It also splits each study into the views
# NAME_known and NAME_held_out, which hold one summary.
load_taste_data() {
  sql <<SQL
CREATE TABLE maxdiff (respondent int, task int, issue text, value int);
CREATE TABLE movielens (viewer int, film int, stars float8);
\\copy maxdiff FROM '$real_data/maxdiff_issues.csv' CSV HEADER
\\copy movielens FROM '$real_data/movielens_small.csv' CSV HEADER
CREATE TABLE purchases AS
SELECT *, task = max(task) OVER own AND task > min(task) OVER own AS is_last FROM margarine WINDOW own AS (PARTITION BY respondent);
ANALYZE maxdiff, movielens, purchases;
CREATE FUNCTION camera_tasks(first int, last int) RETURNS mmnl_summary LANGUAGE sql STABLE RETURN (
  SELECT mmnl_alternatives(respondent, task, NULL, chosen, 'canon', canon, 'sony', sony, 'nikon', nikon,
                           'panasonic', panasonic, 'pixels', pixels, 'zoom', zoom, 'video', video, 'swivel', swivel,
                           'wifi', wifi, 'price', price) FROM camera WHERE task BETWEEN first AND last);
CREATE VIEW camera_known (summary) AS SELECT camera_tasks(1, 12);
CREATE VIEW camera_held_out (summary) AS SELECT camera_tasks(13, 16);
CREATE VIEW maxdiff_known (summary) AS SELECT mmnl_alternatives(respondent, task, issue, value) FROM maxdiff WHERE task <= 11;
CREATE VIEW maxdiff_held_out (summary) AS SELECT mmnl_alternatives(respondent, task, issue, value = 1) FROM maxdiff WHERE task > 11;
CREATE VIEW margarine_known (summary) AS
SELECT mmnl_alternatives(respondent, task, product, chosen, 'price', price) FROM purchases WHERE NOT is_last;
CREATE VIEW margarine_held_out (summary) AS
SELECT mmnl_alternatives(respondent, task, product, chosen, 'price', price) FROM purchases WHERE is_last;
CREATE VIEW movielens_known (summary) AS SELECT mmnl_ratings(viewer, film, stars) FROM movielens WHERE (viewer + film) % 5 <> 0;

-- The share of a viewer's unequal held-out pairs that the model orders rightly, averaged over the viewers.
CREATE FUNCTION film_accuracy(model mmnl_model) RETURNS float8 LANGUAGE sql STABLE RETURN (
  WITH scores AS (SELECT viewer, stars, mmnl_score(model, film, membership) AS score
                  FROM mmnl_memberships(model, (TABLE movielens_known), 0) JOIN movielens ON viewer = respondent
                  WHERE (viewer + film) % 5 = 0)
  SELECT avg(own) FROM (SELECT avg((1 + sign(a.score - b.score)) / 2) FROM scores a JOIN scores b USING (viewer)
                        WHERE a.stars > b.stars GROUP BY viewer) viewers (own));
SQL
}
