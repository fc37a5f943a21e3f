#!/usr/bin/env bash
# Checks that the guides' pictures are what their queries draw. REDRAW=1 writes them.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/pages.sh
source scripts/lib/real_data.sh
have_real_data || exit 77

start_server main
load_real_data
sql --command 'CREATE EXTENSION mmnl'

# Only the words must match: a bar's last digit may depend on the processor.
words() { sed 's/<[^>]*>//g'; }

check_picture() {
  local page=docs/guides/$1 picture=docs/guides/$2 drawn
  drawn=$(PGCLIENTENCODING=UTF8 run_page "$page" | sed --quiet 's/[ +]*$//; s/^ </</p')
  if [[ -n ${REDRAW:-} ]]; then echo "$drawn" >"$picture"; fi
  diff <(words <"$picture") <(words <<<"$drawn")
}
check_picture segments.md dublin-west.svg
check_picture leaderboard.md leaderboard.svg
