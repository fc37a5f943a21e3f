# shellcheck shell=bash
# What the benchmarks share. Source this from the top of the checkout: it starts a server with default settings.
source scripts/lib/server.sh

runs=${RUNS:-5}
generate=build/bench/generate
ms=()

make --silent "$generate"
start_server bench
sql --command 'CREATE EXTENSION mmnl'
export PGOPTIONS='-c client_min_messages=error'

value() {
  sql --tuples-only --no-align --command "$1"
}

# calc FORMAT EXPRESSION...
calc() {
  local IFS=,
  awk "BEGIN { printf \"$1\", ${*:2} }"
}

# time_each STATEMENT...: runs them in turn, $runs times over in one connection, and sets ms to their medians. A
# statement may start with settings, as in 'SET jit = off; SELECT 1'.
time_each() {
  local run statement times place
  sync # or the kernel would write out the loaded tables meanwhile, on one of the cores
  times=$(
    for ((run = 0; run < runs; run++)); do
      for statement in "$@"; do
        [[ $statement != SET* ]] || printf '%s;\n' "${statement%;*}"
        printf '\\timing on\n%s\n\\timing off\nRESET ALL;\n' "${statement##*; }$([[ $statement == \\* ]] || echo ';')"
      done
    done | sql --output /dev/null | awk '/^Time:/ { print $2 }'
  )
  ms=()
  for ((place = 0; place < $#; place++)); do
    ms+=("$(awk "(NR - 1) % $# == $place" <<<"$times" | sort --numeric-sort | sed --quiet "$(((runs + 1) / 2))p")")
  done
}

copy_of() {
  printf '%s' "\\copy $1 to '/dev/null' csv"
}

# peak_bytes QUERY: the private memory that it adds to a new backend at its peak.
peak_bytes() {
  local private="SELECT 1024 * sum(part[2]::bigint * CASE part[1] WHEN 'VmHWM' THEN 1 ELSE -1 END)
    FROM regexp_matches(pg_read_file('/proc/self/status'), '(VmHWM|RssFile|RssShmem):\\s*(\\d+)', 'g') part"
  sql --tuples-only --no-align --command "$private" --command "SELECT count(result) FROM ($1) result" \
    --command "$private" | awk 'NR == 1 { before = $1 } NR == 3 { print $1 - before }'
}

# load_rows TABLE rows|held-out FORM ITEMS COMPONENTS RESPONDENTS ROWS_EACH SHOWN
load_rows() {
  local -A columns=([pairs]='respondent int, winner int, loser int' [rankings]='ranked int[]'
    [matches]='a text, b text, outcome float8' [choices]='respondent int, chosen int, shown int[]')
  "$generate" "${@:2}" | sql --command "DROP TABLE IF EXISTS $1; CREATE TABLE $1 (${columns[$3]})" \
    --command "\\copy $1 FROM pstdin CSV" --command "VACUUM (FREEZE, ANALYZE) $1" --command CHECKPOINT
}

# aggregate_of FORM: the call that summarises such a table.
aggregate_of() {
  local -A calls=([pairs]='mmnl_pairs(respondent, winner, loser)' [rankings]='mmnl_rankings(ranked)'
    [matches]='mmnl_matches(NULL, a, b, outcome)' [choices]='mmnl_choices(respondent, chosen, shown)')
  echo "${calls[$1]}"
}

# scores_query TABLE FORM COMPONENTS: the whole job, from the table to its scores.
scores_query() {
  echo "SELECT count(*) FROM mmnl_scores((SELECT mmnl_fit($(aggregate_of "$2"), $3) FROM $1))"
}
