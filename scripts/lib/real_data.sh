# shellcheck shell=bash
# The real data sets, which lie beside the checkout. Source this after server.sh.

real_data=../shared/data

# Fails with a message when a file is absent: `have_real_data || exit 77` skips a test.
have_real_data() {
  local name
  for name in dublin_west_2002 apa_1980 beaches llmfao_votes camera margarine margarine_households football; do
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
