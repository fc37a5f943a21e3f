#!/usr/bin/env bash
# A long fit tells its client and pg_stat_activity what it is doing, and leaves no trace; a short one is silent.
set -euo pipefail
source scripts/lib/server.sh
source test/support/sessions.sh

start_server main 'compute_query_id = on' 'track_activity_query_size = 200'
sql <<'SQL'
CREATE EXTENSION mmnl;
CREATE TABLE small AS SELECT mmnl_rankings(ARRAY[n % 3, 3, (n + 1) % 3]) AS summary FROM generate_series(1, 9) n;
-- Noise has no clear optimum, so this fit takes far longer than the test waits.
CREATE TABLE noise AS SELECT mmnl_pairs(n / 20, hashint4(n) % 1000, hashint4(-n) % 1000) AS summary
  FROM generate_series(1, 400000) n;
SQL
short_fit='SELECT mmnl_fit(summary, 1) IS NULL FROM small'
long_fit='SELECT mmnl_fit(summary, 64, prior => 1e-6) FROM noise'

notices_with_delay() {
  sql --command "SET mmnl.progress_delay = '$1'" --command "$short_fit" 2>&1 | grep --count '^NOTICE:  mmnl: ' || true
}
expect 'NOTICEs before the delay' 0 "$(notices_with_delay 1h)"
expect 'NOTICEs when turned off' 0 "$(notices_with_delay -1)"
[[ $(notices_with_delay 0) -gt 0 ]] || fail 'no NOTICE without a delay'

open_session
send "SET mmnl.progress_delay = '100ms'"
started=$SECONDS
send "$long_fit"
await "query LIKE '$long_fit; /* mmnl: % */' AND query_id IS NOT NULL AND application_name = 'psql'"
until [[ $(grep --count '^NOTICE:  mmnl: .* ([0-9]* s)$' "$session_output") -ge 2 ]]; do
  ((SECONDS - started < patience)) || fail 'no second NOTICE'
  sleep 0.1
done
signal_session cancel
await "state = 'idle'"
expect 'the query after a cancel' "$long_fit;" "$(activity query)"
(($(grep --count '^NOTICE:  mmnl: ' "$session_output") <= 2 + SECONDS - started)) || fail 'over a NOTICE a second'

send "$short_fit"
await "state = 'idle' AND query LIKE '%small%'"
expect 'the query after a fit' "$short_fit;" "$(activity query)"

# A query that fills pg_stat_activity gives way to the phase, at a whole character, and then comes back.
padded="$long_fit AS \"$(printf 'é%.0s' {1..30})\" WHERE '$(printf '€%.0s' {1..80})' <> ''"
send "$padded"
await "query LIKE '%€ /* mmnl: % */'"
signal_session cancel
await "state = 'idle'"
expect 'the long query after a cancel' t "$(activity "octet_length(query) > 196 AND starts_with(\$\$$padded\$\$, query)")"
