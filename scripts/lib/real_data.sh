# shellcheck shell=bash
# The real data sets, which lie beside the checkout. Source this after server.sh.

real_data=../shared/data

# Fails with a message when a file is absent: `have_real_data || exit 77` skips a test.
have_real_data() {
  local name
  for name in dublin_west_2002 apa_1980 beaches llmfao_votes; do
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
