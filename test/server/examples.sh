#!/usr/bin/env bash
# Checks the results and the picture in docs/guides/examples.md against its queries. REDRAW=1 writes the picture.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/pages.sh
source scripts/lib/real_data.sh
have_real_data || exit 77

page=docs/guides/examples.md picture=docs/guides/dublin-west.svg
start_server main
load_real_data
sql --command 'CREATE EXTENSION mmnl' --file test/docs/examples.sql
output=$(PGCLIENTENCODING=UTF8 run_page "$page" | sed 's/[ +]*$//')

tables() { grep --fixed-strings ' | '; }
# shellcheck disable=SC2016 # the backticks are a Markdown fence
diff <(sed --quiet '/^```text$/,/^```$/p' "$page" | tables) <(tables <<<"$output")

# Only its words must match: a bar's last digit may depend on the processor.
words() { sed 's/<[^>]*>//g'; }
drawn=$(sed --quiet 's/^ </</p' <<<"$output")
if [[ -n ${REDRAW:-} ]]; then echo "$drawn" >"$picture"; fi
diff <(words <"$picture") <(words <<<"$drawn")
