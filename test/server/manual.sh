#!/usr/bin/env bash
# Checks that the manual's links lead somewhere, that the README lists every page, and that the reference has every
# function that a user can call.
set -euo pipefail
source scripts/lib/server.sh

anchors() {
  sed --quiet 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr --complement --delete 'a-z0-9_\n-'
}

broken_links() {
  local page link target
  for page in ./*.md docs/*/*.md; do
    while read -r link; do
      target=${link%%#*}
      target=${page%/*}/${target:-${page##*/}}
      if [[ ! -e $target || ($link == *'#'* && $'\n'$(anchors "$target")$'\n' != *$'\n'${link#*#}$'\n'*) ]]; then
        echo "$page links to $link, which is not there"
      fi
    done < <(grep --only-matching --perl-regexp '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")
  done
}

# unmentioned PAGE WORD...
unmentioned() {
  local word
  for word in "${@:2}"; do grep --quiet --word-regexp --fixed-strings "$word" "$1" || echo "$1 lacks $word"; done
}

start_server main
sql --command 'CREATE EXTENSION mmnl'
# The functions behind types and aggregates are left out.
mapfile -t functions < <(sql --tuples-only --no-align <<'SQL'
SELECT DISTINCT proname FROM pg_proc p
WHERE proname LIKE 'mmnl%' AND NOT EXISTS (
  SELECT FROM pg_depend WHERE refclassid = 'pg_proc'::regclass AND refobjid = p.oid);
SQL
)
[[ ${functions[*]} == *mmnl_fit* ]]

diff /dev/null <(broken_links; unmentioned README.md docs/*/*.md; unmentioned docs/reference/functions.md "${functions[@]}")
