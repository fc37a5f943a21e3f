# shellcheck shell=bash
# A session that runs in the background while another watches it. Source this after scripts/lib/server.sh.

# Seconds to wait for what must happen. It is long because nothing here tests speed.
patience=90

fail() {
  echo "FAILED: $*" >&2
  if [[ -n ${session_output:-} ]]; then tail --lines 5 "$session_output" >&2; fi
  exit 1
}

# expect WHAT WANTED FOUND
expect() {
  [[ $2 == "$3" ]] || fail "$1: expected '$2', found '$3'"
}

value_of() {
  sql --tuples-only --no-align --command "$1"
}

# Sets session_pid, of the backend, and session_output, the file that takes what psql prints.
open_session() {
  session_output=$(mktemp "${sandbox:?}/session.XXXXXX")
  if [[ -n ${session_input:-} ]]; then exec {session_input}>&-; fi
  exec {session_input}> >(sql --set ON_ERROR_STOP=0 --tuples-only --no-align >"$session_output" 2>&1)
  session_pid=$(ask 'SELECT pg_backend_pid()')
}

# send STATEMENT: does not wait.
send() {
  printf '%s;\n' "$1" >&"$session_input"
}

# ask QUERY: prints its one value, once the session has got to it.
ask() {
  local mark=answer-$RANDOM-$RANDOM deadline=$((SECONDS + patience))
  printf 'SELECT $$%s $$ || (%s);\n' "$mark" "$1" >&"$session_input"
  until grep --quiet "^$mark " "$session_output"; do
    ((SECONDS < deadline)) || fail "no answer to $1"
    sleep 0.01
  done
  sed --quiet "s/^$mark //p" "$session_output"
}

# activity EXPRESSION: over the session's row of pg_stat_activity.
activity() {
  value_of "SELECT $1 FROM pg_stat_activity WHERE pid = $session_pid"
}

# await CONDITION: on that row.
await() {
  local deadline=$((SECONDS + patience))
  until [[ $(activity "$1") == t ]]; do
    ((SECONDS < deadline)) || fail "never saw $1; the query is: $(activity query)"
    sleep 0.01
  done
}

# signal_session cancel|terminate
signal_session() {
  expect "pg_$1_backend" t "$(value_of "SELECT pg_$1_backend($session_pid)")"
}

# process_status FIELD [PID]: a number from the kernel's view of the backend, such as Threads or RssAnon (in kB).
process_status() {
  awk -v field="$1:" '$1 == field { print $2 }' "/proc/${2:-$session_pid}/status"
}
