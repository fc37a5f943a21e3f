#!/usr/bin/env bash
# docs/guides/scale.md on a Citus coordinator with two workers.
set -euo pipefail
source test/support/shards.sh

if [[ ! -e $("$PG_CONFIG" --sharedir)/extension/citus.control ]]; then
  echo "skipped: Citus is not installed for $("$PG_CONFIG" --version)"
  exit 77
fi

build_chunks() {
  run_page "$page" 6
}

# check_plan WORK PLANS: every task that Citus shows holds the work, and both workers get some.
check_plan() {
  local tasks shard
  tasks=$(grep --count ' Query: SELECT ' <<<"$2") || fail "no task in: $2"
  expect "tasks that run $1" "$tasks" "$(grep --count " Query: SELECT .*$1.* GROUP BY " <<<"$2")"
  for shard in "${shards[@]}"; do
    grep --quiet "Node: host=$sandbox/$shard " <<<"$2" || fail "no task on $shard"
  done
}

make_sandbox
for server in "${shards[@]}" coordinator; do
  # Citus connects to itself too, and must do that through its own socket.
  start_server "$server" "shared_preload_libraries = 'citus'" 'citus.enable_statistics_collection = off' \
    "citus.local_hostname = '$sandbox/$server'" 'citus.shard_count = 4' 'citus.explain_all_tasks = on' \
    'mmnl.progress_delay = -1'
  sql --command 'CREATE EXTENSION citus'
done
value_of "SELECT citus_set_coordinator_host('$sandbox/coordinator')" >/dev/null
for server in "${shards[@]}"; do value_of "SELECT citus_add_node('$sandbox/$server', 5432)" >/dev/null; done
run_page "$page" 8 >/dev/null
check_shards
