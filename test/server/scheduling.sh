#!/usr/bin/env bash
# Runs the recipes of docs/guides/scheduling.md under a real pg_cron.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/pages.sh
source test/support/sessions.sh

if [[ ! -e $("$PG_CONFIG" --sharedir)/extension/pg_cron.control ]]; then
  echo 'skipped: pg_cron is not installed for this server'
  exit 77
fi

# The tables are small, so parallel plans are made free. Progress NOTICEs must not upset pg_cron.
start_server main "shared_preload_libraries = 'pg_cron, auto_explain'" 'cron.use_background_workers = on' \
  'max_worker_processes = 16' 'parallel_setup_cost = 0' 'parallel_tuple_cost = 0' 'min_parallel_table_scan_size = 0' \
  'auto_explain.log_min_duration = 0' 'auto_explain.log_nested_statements = on' 'auto_explain.log_analyze = on' \
  'auto_explain.log_timing = off' 'mmnl.progress_delay = 0'
{
  run_page docs/guides/scheduling.md 1
  sql --file test/docs/scheduling.sql
  for block in 2 3 4; do run_page docs/guides/scheduling.md "$block"; done
} >"$sandbox/setup" 2>&1 || { cat "$sandbox/setup" && exit 1; }
sql --output /dev/null --command "SELECT cron.alter_job(jobid, schedule => '@reboot') FROM cron.job"

# run_jobs STATUS [COUNT]: pg_cron's shortest period is a minute, but a restart runs the jobs at once.
run_jobs() {
  local deadline=$((SECONDS + patience))
  sql --command 'DELETE FROM cron.job_run_details'
  stop_server main
  : >"$PGHOST/log"
  resume_server main
  until [[ $(value_of "SELECT count(end_time) = 3 AND NOT EXISTS (
                         SELECT FROM pg_stat_activity WHERE query LIKE 'CALL %') FROM cron.job_run_details") == t ]]; do
    ((SECONDS < deadline)) || fail 'the jobs did not finish'
    sleep 0.2
  done
  expect "jobs that $1: $(run_page docs/guides/scheduling.md 5)" "${2:-3}" \
    "$(value_of "SELECT count(*) FROM cron.job_run_details WHERE status = '$1'")"
}

# expect_parallel TEXT: in the plan of a query with that text, workers aggregated the rows.
expect_parallel() {
  awk -v text="$1" 'BEGIN { RS = "duration: " } index($0, text) && /Partial Aggregate/ && /Workers Launched: [1-9]/ {
    found = 1 } END { exit !found }' "$PGHOST/log" || fail "no parallel plan for $1"
}

# The favourite of each recipe's component 1, and whether its memberships are those of its model.
served() {
  value_of "
    WITH recipes (n, model, summary, members) AS (VALUES
      (1, (SELECT model FROM taste), (TABLE recent_choices), ARRAY(SELECT m::text FROM taste_memberships m)),
      (2, (TABLE current_model), (TABLE recent_choices), ARRAY(SELECT m::text FROM current_memberships m)),
      (3, (TABLE trend), (TABLE faded_choices), ARRAY(SELECT m::text FROM trend_memberships m)))
    SELECT string_agg(concat(
      (SELECT item FROM mmnl_scores(model) WHERE component = 1 AND rank = 1), ' ',
      ARRAY(SELECT unnest(members) ORDER BY 1) = ARRAY(SELECT m::text FROM mmnl_memberships(model, summary) m ORDER BY 1)),
      ', ' ORDER BY n) FROM recipes"
}
fingerprint() {
  local table
  for table in taste taste_scores taste_memberships current_model current_memberships trend trend_memberships; do
    value_of "SELECT count(*), md5(string_agg(t::text, '' ORDER BY t::text)) FROM $table t"
  done
}
expect 'the first models' '1 t, 1 t, 1 t' "$(served)"

# The smaller taste becomes the larger. Only the recipes with `previous` keep their numbers.
sql --command 'CALL add_customers(1000, 1500, 0.2, 2)' --command 'DELETE FROM daily_choices'
run_jobs succeeded
expect 'the refitted models' '2 t, 1 t, 1 t' "$(served)"
expect 'promotions' 't t' "$(value_of "SELECT string_agg(left(promoted::text, 1), ' ' ORDER BY id) FROM model_history")"
expect 'scores of the new model' t "$(value_of "SELECT item = 2 FROM taste_scores WHERE component = 1 AND rank = 1")"
expect_parallel 'CONCURRENTLY taste'
expect_parallel 'FILTER (WHERE hashint8'
# shellcheck disable=SC2016 # a parameter of the query
expect_parallel 'at >= $1'

# A little more of the same is promoted, whichever way chance tips its gain.
for first in $(seq 3000 20 4000); do
  sql --command 'SET client_min_messages = error' --command "CALL add_customers($first, 20, 0.3, 2)" \
    --command 'CALL refit_model()'
  [[ $(value_of 'SELECT bool_or(held_out_gain < 0) FROM model_history') == f ]] || break
done
expect 'small changes' 't|t' "$(value_of 'SELECT bool_and(promoted), bool_or(held_out_gain < 0) FROM model_history')"

good=$(fingerprint)
sql --command 'CREATE TABLE kept AS TABLE impressions' --command 'DELETE FROM daily_choices'
sql --command 'UPDATE impressions SET bought = -1 WHERE customer_id = 7'
run_jobs failed
expect 'after a meaningless row' "$good" "$(fingerprint)"

sql --command 'TRUNCATE impressions'
run_jobs failed
expect 'errors for no rows' 3 "$(value_of "SELECT count(*) FROM cron.job_run_details WHERE return_message ~ 'NULL summary'")"
expect 'after no rows' "$good" "$(fingerprint)"

# Spoilt training rows give a model that is not promoted, and a failed job.
incumbent=$(value_of 'TABLE current_model')
sql --command 'INSERT INTO impressions
               SELECT at, customer_id, CASE hashint8(customer_id) % 10 WHEN 0 THEN bought ELSE shown[3] END, shown FROM kept'
run_jobs failed 1
expect 'the worse model' 1 "$(value_of "SELECT count(*) FROM cron.job_run_details WHERE return_message ~ 'clearly worse'")"
expect 'the model in service' "$incumbent" "$(value_of 'TABLE current_model')"
