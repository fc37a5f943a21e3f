#!/usr/bin/env bash
# Stored values survive pg_dump and both kinds of COPY, bit for bit. They go from the server of PG_CONFIG to that of
# NEWER_PG_CONFIG, or else to a second server of the same version.
set -euo pipefail
source scripts/lib/server.sh

fingerprints='SELECT name, md5(mmnl_summary_send(summary)), md5(mmnl_model_send(model)) FROM kept ORDER BY name'

start_server old
files=$sandbox/files
mkdir "$files"
sql --command 'CREATE SCHEMA tools; CREATE EXTENSION mmnl SCHEMA tools' \
  --command 'ALTER DATABASE postgres SET search_path = public, tools' --command '\connect' \
  --file test/formats/samples.sql --file - <<SQL
SET client_min_messages = error;
CREATE TABLE kept (name text PRIMARY KEY, summary mmnl_summary, model mmnl_model);
INSERT INTO kept SELECT name, value, mmnl_fit(value, 1) FROM sample_summaries;
INSERT INTO kept SELECT name || ' model', NULL, value FROM sample_models;
-- Large enough for TOAST and for several blocks of words.
INSERT INTO kept SELECT 'large', summary, mmnl_fit(summary, 2)
FROM (SELECT mmnl_pairs(vote / 20, abs(hashint4(vote)) % 300, abs(hashint4(-vote)) % 200, 1 + vote % 3 / 7.0)
      FROM generate_series(1, 30000) vote) s (summary);
\copy kept TO '$files/text'
\copy kept TO '$files/binary' BINARY
SQL
sql -At --command "$fingerprints" >"$files/expected"
[[ $(wc --lines <"$files/expected") -ge 14 ]]
"$pg_bin/pg_dump" --file "$files/plain"
"$pg_bin/pg_dump" --file "$files/custom" --format custom
old_version=$(sql -At --command 'SHOW server_version_num')

(
  # The bindings for a second version are built as one unit, for speed.
  if [[ -n ${NEWER_PG_CONFIG:-} ]]; then export PG_CONFIG=$NEWER_PG_CONFIG UNITY=src/postgres/%; fi
  source scripts/lib/server.sh
  start_server new "search_path = 'public, tools'"
  new_version=$(sql -At --command 'SHOW server_version_num')

  # arrives NAME COMMAND...
  arrives() {
    "${@:2}" >/dev/null
    sql -At --command "$fingerprints" | diff "$files/expected" -
    echo "$1 from $old_version to $new_version: the same bits"
  }
  arrives 'a plain dump' sql --file "$files/plain"
  arrives 'a custom dump' "$pg_bin/pg_restore" --clean --exit-on-error --dbname postgres "$files/custom"
  arrives 'text COPY' sql --command 'TRUNCATE kept' --command "\\copy kept FROM '$files/text'"
  arrives 'binary COPY' sql --command 'TRUNCATE kept' --command "\\copy kept FROM '$files/binary' BINARY"
)

# This model is far under the limit on stored values, but a dump would write each backslash four times.
if refusal=$(sql --command "SELECT mmnl_fit(mmnl_pairs(NULL, repeat('\\', 1000000) || n, 'a'), 1) IS NULL
                            FROM generate_series(1, 265) n" 2>&1) || [[ $refusal != *'MB in a dump'* ]]; then
  echo "a model that cannot be dumped was not refused: ${refusal:0:300}" >&2
  exit 1
fi
