# shellcheck shell=bash
# Runs named checks and counts them. The outermost script that sources this owns the count.

if [[ -z ${MMNL_TALLY:-} ]]; then
  mkdir --parents build
  MMNL_TALLY=$(mktemp --directory "$PWD/build/checks.XXXXXX")
  export MMNL_TALLY
  owns_tally=yes
fi
any_failed=

# check NAME COMMAND...: prints one line, and the command's output unless it passed. Exit status 77 means skipped.
# A run of GoogleTest or pg_regress counts once for each test in it.
check() {
  local name=$1 log status=0 outcome=passed tests TIMEFORMAT='%0R %0U %0S' wall user system
  shift
  log=$(mktemp "$MMNL_TALLY/log.XXXXXX")
  { time "$@" >"$log" 2>&1 </dev/null; } 2>"$log.time" || status=$?
  read -r wall user system <"$log.time"
  tests=$(grep --count --extended-regexp '^\[ +OK \]|^test .* \.\.\. ok|^ok [0-9]+ ' "$log") || tests=1
  case $status in
    0) ;;
    77) outcome=skipped tests=1 ;;
    *) outcome=failed tests=1 any_failed=yes ;;
  esac
  echo "$outcome $tests" >>"$MMNL_TALLY/outcomes"
  printf '%-7s  %-48s %4d s, %4d s of CPU\n' "$outcome" "$name" "$wall" $((user + system))
  if [[ $status -ne 0 ]]; then sed 's/^/    /' "$log"; fi
  [[ $outcome != failed ]]
}

# Ends the script, with the closing line if the count is this script's.
finish_checks() {
  if [[ -n ${owns_tally:-} ]]; then
    awk '{ n[$1] += $2 }
         END { printf "%d passed, %d failed%s\n", n["passed"], n["failed"], n["skipped"] ? ", " n["skipped"] " skipped" : ""
               exit n["failed"] > 0 }' "$MMNL_TALLY/outcomes" || any_failed=yes
    rm --recursive "$MMNL_TALLY"
  fi
  [[ -z $any_failed ]]
  exit
}
