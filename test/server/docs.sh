#!/usr/bin/env bash
# Runs every SQL block of the given pages, by default README.md and all of docs. Each page gets a fresh database, with
# the tables of test/docs/PAGE.sql and the real data if it names them. The rows of the tables that it shows must be among
# the results. SHOW=1 prints those.
set -euo pipefail
shopt -s nullglob
source scripts/lib/server.sh
source scripts/lib/pages.sh
source scripts/lib/real_data.sh

table_rows() { sed --quiet 's/ *$//; / | /p'; }

check_page() {
  local page=$1 tables results statements=$sandbox/page.sql
  tables=test/docs/$(basename "$page" .md).sql
  [[ -e $tables ]] || tables=/dev/null
  { cat "$tables" && page_sql "$page"; } >"$statements" || return
  if names_real_data "$statements"; then
    have_real_data || return 77
    load_real_data || return
  fi
  if ! grep --quiet --ignore-case 'CREATE EXTENSION mmnl' "$statements"; then
    sql --command 'CREATE EXTENSION mmnl' || return
  fi
  sql --file "$tables" && results=$(PGCLIENTENCODING=UTF8 run_page "$page") || return
  echo "$results"
  ! page_blocks "$page" text | table_rows | grep --fixed-strings --line-regexp --invert-match \
    --file <(table_rows <<<"$results") | sed 's/^/not among the results: /' | grep .
}

[[ $# -gt 0 ]] || set -- README*.md docs/*/*.md
start_server docs
failures=0 databases=0
for page in "$@"; do
  [[ $(head --lines 1 "$page") != '<!-- tested by '* ]] || continue
  database=page_$((++databases))
  sql --command "CREATE DATABASE $database"
  status=0
  output=$(PGDATABASE=$database check_page "$page" 2>&1) || status=$?
  case $status in
    0) echo "$page: ok${SHOW:+$'\n'$output}" ;;
    77) echo "$page: $output" ;;
    *)
      echo "$page: FAILED"
      tail --lines 20 <<<"$output"
      failures=$((failures + 1))
      ;;
  esac
done
[[ $failures -eq 0 ]]
