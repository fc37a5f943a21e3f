#!/usr/bin/env bash
# A database that the library of 0.1.0 filled, with that release's scheduling recipes, goes through the upgrade.
set -euo pipefail
source scripts/lib/server.sh
source scripts/lib/pages.sh
source test/support/sessions.sh

release=bcab0a6
old=build/release-$release
if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
  echo 'skipped: 0.1.0 is built from the git history, which is not here'
  exit 77
fi
if [[ ! -e $old/Makefile ]]; then mkdir --parents "$old" && git archive "$release" | tar --extract --directory "$old"; fi

start_server main 'mmnl.progress_delay = -1' 'client_min_messages = warning'
(umask 022 && make --silent --directory "$old" --jobs "$(nproc)" install UNITY=% OPTIMIZE='-O0 -DNDEBUG' WERROR= \
  DESTDIR="$server_root")
sql --command 'CREATE EXTENSION mmnl' --file "$old/test/docs/scheduling.sql"
for recipe in 2 3 4; do page_sql "$old/docs/scheduling.md" "$recipe" | grep --invert-match cron.schedule | sql; done
sql <<'SQL'
CREATE VIEW halves AS
SELECT customer_id % 2 AS bucket, mmnl_choices(customer_id, bought, shown) AS summary, mmnl_moments(shown) AS moments
FROM impressions GROUP BY 1;
CREATE TABLE stored AS TABLE halves;
CREATE VIEW errors AS SELECT i.* FROM taste, recent_choices, mmnl_intervals(model, summary) WITH ORDINALITY i;
CREATE MATERIALIZED VIEW typed_errors AS
SELECT i.* FROM taste, recent_choices, mmnl_intervals(model, summary, 0.9, NULL::bigint) i;
CREATE VIEW candidates AS SELECT c.* FROM recent_choices, mmnl_compare(summary, max_components => 1) c;
CREATE VIEW facts AS SELECT (mmnl_info(model)).* FROM taste;
DO $$ BEGIN
  EXECUTE format('CREATE INDEX by_score ON impressions (mmnl_score(%L, bought))', (SELECT model FROM taste));
END $$;
SQL
expect 'the version at first' 0.1.0 "$(value_of "SELECT extversion FROM pg_extension WHERE extname = 'mmnl'")"

relations() {
  value_of "SELECT attrelid::regclass, string_agg(attname, ',' ORDER BY attnum) FROM pg_attribute
            JOIN pg_class c ON c.oid = attrelid WHERE relnamespace = 'public'::regnamespace GROUP BY 1 ORDER BY 1"
}
# What the stored values say, to more digits than anyone reads and fewer than the compiler decides.
answers() {
  sql --tuples-only --no-align <<'SQL'
SELECT component, item, rank, score::real, utility::real, mmnl_score(model, item, '{0.3, 0.7}')::real,
       mmnl_probability(model, item, '3')::real
FROM (SELECT model FROM taste UNION ALL TABLE current_model UNION ALL TABLE trend) models, mmnl_scores(model);
SELECT mmnl_log_likelihood(model, summary)::real, (SELECT sum(probability)::real FROM mmnl_memberships(model, summary))
FROM taste, stored ORDER BY bucket;
SELECT w.* FROM stored, mmnl_wins(summary) w ORDER BY bucket, item_a, item_b;
SELECT i.respondents, i.rows_used FROM stored, mmnl_info(moments) i ORDER BY bucket;
SELECT components, log_likelihood::real FROM facts;
SQL
}
use_views() {
  sql --command 'REFRESH MATERIALIZED VIEW typed_errors'
  expect "views $1" '10|10|10|1' "$(value_of 'SELECT count(std_error), max(ordinality), (SELECT count(*) FROM typed_errors),
                                                     (SELECT count(model) FROM candidates) FROM errors')"
}
refit() {
  sql --command 'BEGIN' --command 'CALL refresh_taste()' --command 'CALL refit_model()' --command 'CALL refit_trend()' \
    --command "SELECT mmnl_fit_table('stored', 2)" --command "$1" --output /dev/null
}
relations_before=$(relations)
answers_before=$(answers)
open_session
ask 'SELECT count(*) FROM errors' >/dev/null

(umask 022 && make --silent install DESTDIR="$server_root")
expect 'answers of the new library under the old declarations' "$answers_before" "$(answers)"
use_views 'under the old declarations'
refit ROLLBACK

warnings=$(sql --command 'ALTER EXTENSION mmnl UPDATE' 2>&1) || fail "$warnings"
[[ $warnings == *'index public.by_score calls an mmnl function that is no longer immutable'* ]] || fail "$warnings"
expect 'tables, views, indexes and their columns' "$relations_before" "$(relations)"
expect 'answers after the update' "$answers_before" "$(answers)"
use_views 'after the update'
send 'SELECT count(*) FROM errors'
expect 'a session that still has the old library' alive "$(ask "SELECT 'alive'")"
expect 'old values merged with new ones' t "$(value_of "
  WITH mixed AS (SELECT * FROM stored WHERE bucket = 0 UNION ALL SELECT * FROM halves WHERE bucket = 1)
  SELECT (SELECT (mmnl_merge(summary), mmnl_merge(moments))::text FROM mixed) =
         (SELECT (mmnl_merge(summary), mmnl_merge(moments))::text FROM halves)")"

# The result can be restored, by a user who is no superuser.
sql --command 'DROP INDEX by_score' --command 'CREATE ROLE keeper LOGIN' --command 'CREATE DATABASE restored OWNER keeper'
"$pg_bin/pg_dump" --no-owner --no-comments | sql --username keeper --dbname restored --output /dev/null
PGDATABASE=restored use_views 'after a restore'
refit COMMIT
