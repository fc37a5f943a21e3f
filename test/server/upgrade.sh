#!/usr/bin/env bash
# Each earlier release in test/releases, once updated, has the objects of a fresh install.
set -euo pipefail
source scripts/lib/server.sh

start_server upgrade

definitions() {
  "$pg_bin/pg_dump" --schema-only --binary-upgrade "$1" |
    grep --invert-match --extended-regexp '^--|^\\|^$|binary_upgrade_' | sort
}

sql --command 'CREATE EXTENSION mmnl'
for release in test/releases/mmnl--*.sql; do
  earlier=$(basename "$release" .sql)
  earlier=${earlier#mmnl--}
  install --mode 644 "$release" "$server_root$("$PG_CONFIG" --sharedir)/extension"
  sql --command "CREATE DATABASE \"$earlier\""
  sql --dbname "$earlier" --command "CREATE EXTENSION mmnl VERSION '$earlier'" --command 'ALTER EXTENSION mmnl UPDATE'
  diff <(definitions postgres) <(definitions "$earlier")
  [[ $(definitions "$earlier") == *mmnl_plot* ]]
done
