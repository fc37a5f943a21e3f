# shellcheck shell=bash
# Runs the SQL that the documentation shows. Source this after server.sh.

# page_sql PAGE [N]: prints the page's SQL blocks, or only the Nth. Other lines come out blank, so that psql's line
# numbers are the page's.
page_sql() {
  awk -v wanted="${2:-0}" '
    inside && /^ *```/ { inside = 0; print (shown ? ";" : ""); shown = 0; next }
    { print (shown ? $0 : "") }
    /^ *```sql *$/ { inside = 1; blocks++; shown = wanted == 0 || wanted == blocks }
    END { if (inside || blocks < wanted) { print FILENAME ": an SQL block is open or missing" >"/dev/stderr"; exit 1 } }
  ' "$1"
}

# run_page PAGE [N]: runs those blocks in one session of the current database.
run_page() {
  local blocks
  blocks=$(page_sql "$@") || return
  sql --file - <<<"$blocks"
}

# page_blocks PAGE LANGUAGE: prints the page's blocks in that language.
page_blocks() {
  awk -v fence='```'"$2" '/^```$/ { inside = 0 } inside; $0 == fence { inside = 1 }' "$1"
}
