#!/usr/bin/env bash
# Each earlier release in test/releases, once updated, has the objects of a fresh install and keeps its stored values.
# So does a made-up release without mmnl_plot, which tries the path itself.
set -euo pipefail
shopt -s nullglob
source scripts/lib/server.sh

start_server upgrade
version=$(sql -At --command "SELECT default_version FROM pg_available_extensions WHERE name = 'mmnl'")
scripts=$server_root$("$PG_CONFIG" --sharedir)/extension

whole=$(<"$scripts/mmnl--$version.sql")
echo "${whole/"$(<src/postgres/functions/plot.sql)"/}" >"$sandbox/mmnl--0.0.0.sql"
cp src/postgres/functions/plot.sql "$sandbox/mmnl--0.0.0--$version.sql"
make --silent install DESTDIR="$server_root" UPGRADES="$(realpath --relative-to . "$sandbox/mmnl--0.0.0--$version.sql")"

definitions() {
  "$pg_bin/pg_dump" --schema-only --binary-upgrade "$1" |
    grep --invert-match --extended-regexp '^--|^\\|^$|binary_upgrade_' | sort
}

sql --command 'CREATE EXTENSION mmnl'
for release in "$sandbox/mmnl--0.0.0.sql" test/releases/mmnl--*.sql; do
  earlier=$(basename "$release" .sql)
  earlier=${earlier#mmnl--}
  [[ $earlier != "$version" ]] || continue
  install --mode 644 "$release" "$scripts"
  sql --command "CREATE DATABASE \"$earlier\""
  kept=$(sql -At --dbname "$earlier" <<SQL
SET client_min_messages = error;
CREATE EXTENSION mmnl VERSION '$earlier';
CREATE TABLE kept AS SELECT mmnl_fit(mmnl_pairs(NULL, 'a'::text, 'b', 9), 1) AS model;
ALTER EXTENSION mmnl UPDATE;
SELECT item FROM kept, mmnl_scores(model) WHERE rank = 1;
DROP TABLE kept;
SQL
  )
  [[ $kept == a ]]
  diff <(definitions postgres) <(definitions "$earlier")
  [[ $(definitions "$earlier") == *mmnl_plot* ]]
  echo "$earlier updates to $version"
done
