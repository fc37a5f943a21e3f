#!/usr/bin/env bash
# Runs the programs of docs/guides/applications.md with Debian's psycopg and node-postgres.
set -euo pipefail
source scripts/lib/packages.sh
source scripts/lib/server.sh
source scripts/lib/pages.sh
source test/support/sessions.sh

if ! command -v apt-get >/dev/null; then
  echo 'skipped: the drivers come from the packages of Debian or Ubuntu'
  exit 77
fi

page=docs/guides/applications.md
start_server main
sql --command 'CREATE EXTENSION mmnl'
run_page "$page"
# Installing node-pg would insist on the distribution's own Node.
unpack_packages "$sandbox/node" node-pg node-split2 node-xtend

run_python() { /usr/bin/python3 -; }
run_js() { NODE_PATH=$sandbox/node/usr/share/nodejs node -; }

for language in python js; do
  diff <(page_blocks "$page" text) <(page_blocks "$page" "$language" | "run_$language")
done

# needs_cast LANGUAGE EDIT ERROR: the program fails so once sed has taken a cast away.
needs_cast() {
  local output
  if output=$(page_blocks "$page" "$1" | sed "$2" | "run_$1" 2>&1); then fail "$1 ran after $2"; fi
  [[ $output == *"$3"* ]] || fail "$1 after $2: $output"
}
needs_cast python '/mmnl_recommend/s/::bigint\[\]//' 'operator does not exist: bigint = text'
needs_cast js '/mmnl_recommend/s/::bigint\[\]//' 'operator does not exist: bigint = text'
needs_cast js 's/::boolean//' 'could not determine data type of parameter'
