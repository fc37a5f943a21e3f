-- mmnl_fit_table gives what mmnl_fit gives on the merged summaries.
\i test/support/helpers.sql
\pset format unaligned
CREATE TABLE answers AS SELECT * FROM draw_answers(90, 4);
CREATE TABLE chunks (bucket int, summary mmnl_summary);

-- The two fits of the table `chunks`, compared.
CREATE FUNCTION agree(components int DEFAULT 2, method text DEFAULT 'likelihood', previous mmnl_model DEFAULT NULL)
  RETURNS boolean LANGUAGE sql SET client_min_messages = error AS $$
  SELECT abs(a.log_likelihood / b.log_likelihood - 1) < 1e-7 AND model_gap(whole, pieced) < 1e-3
         AND (a.components, a.items, a.respondents, a.rows_used, a.rows_skipped, a.islands, a.converged, a.method)
           = (b.components, b.items, b.respondents, b.rows_used, b.rows_skipped, b.islands, b.converged, b.method)
         AND NOT EXISTS (SELECT item, round(appearances::numeric, 9), island FROM mmnl_scores(whole)
                         EXCEPT SELECT item, round(appearances::numeric, 9), island FROM mmnl_scores(pieced))
  FROM mmnl_fit((SELECT mmnl_merge(summary) FROM chunks), $1, $2, 0.5, $3) whole, mmnl_info(whole) a,
       mmnl_fit_table('chunks', $1, $2, 0.5, $3) pieced, mmnl_info(pieced) b
$$;
CREATE FUNCTION agree_on(query text, components int DEFAULT 2) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM chunks;
  EXECUTE 'INSERT INTO chunks ' || query;
  RETURN agree(components);
END $$;

-- Every form, with two rows to a bucket, and the anonymous in the NULL bucket.
INSERT INTO forms VALUES ('ratings', 'mmnl_ratings(coalesce(respondent, -id), ranked[1], id % 7 + ranked[1])');
SELECT form, agree_on(format('SELECT respondent %% 4, %s FROM answers GROUP BY 1, id > 180', call)) FROM forms;

-- A ballot outranks the items that only other chunks name.
SELECT agree_on($$VALUES (1, (SELECT mmnl_top_k(NULL, ARRAY['a'], 5))),
                         (2, (SELECT mmnl_top_k(NULL, ARRAY['b', 'c'], 3))),
                         (3, (SELECT mmnl_pairs(NULL, 'd', 'e'::text)))$$, 1);

-- Survey weights, one of them 0.
SELECT agree_on('SELECT respondent % 4, mmnl_survey_weights(mmnl_rankings(respondent, ranked), array_agg(respondent),
                                                            array_agg(respondent % 5))
                 FROM answers WHERE respondent > 0 GROUP BY 1');

-- The options.
SELECT agree_on('SELECT respondent / 10, mmnl_rankings(respondent, ranked) FROM answers GROUP BY 1');
SELECT agree(0) AS chosen, agree(1, 'spectral') AS spectral;
CREATE TABLE small_first AS
SELECT '{"items": [1, 6], "shares": [0.3, 0.7], "utilities": [[1, -1], [-1, 1]]}'::mmnl_model AS model;
SELECT agree(NULL, previous => model) FROM small_first;
SELECT DISTINCT component, share > 0.5 AS is_larger
FROM small_first, mmnl_scores(mmnl_fit_table('chunks', previous => model)) ORDER BY 1;

-- Islands join across chunks. NULL summaries are no rows, and the remarks are of the whole table.
CREATE TABLE isles AS
SELECT bucket, mmnl_pairs(NULL, winner, loser) AS summary
FROM (VALUES ('x', 'a', 'b'), ('x', 'c', 'd'), ('y', 'b', 'c'), ('y', 'e', 'f'), ('z', 'f', 'e'), ('w', 'g', 'g'))
  votes (bucket, winner, loser) GROUP BY bucket;
INSERT INTO isles VALUES ('x', NULL), ('v', NULL), (NULL, NULL);
SELECT item, island, appearances FROM mmnl_scores(mmnl_fit_table('isles', 1)) ORDER BY item;

-- No plan changes a bit.
CREATE TABLE parted (LIKE chunks) PARTITION BY HASH (bucket);
CREATE TABLE part0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted SELECT * FROM chunks ORDER BY bucket DESC;
ANALYZE parted;
CREATE TABLE plain AS SELECT mmnl_fit_table('chunks', 2)::text AS model;
BEGIN;
SET LOCAL enable_hashagg = off;
SELECT mmnl_fit_table('chunks', 2)::text = model AS sorted FROM plain;
SET LOCAL enable_partitionwise_aggregate = on;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
DO $$
DECLARE
  plan text;
BEGIN
  EXECUTE 'EXPLAIN (VERBOSE, FORMAT yaml) SELECT mmnl_pass(mmnl_chunk(summary), ''''), bucket::text
           FROM parted GROUP BY bucket' INTO plan;
  ASSERT plan ~ 'Gather.*Append"[^-]*Parallel Aware: true.*mmnl_pass', plan;
END $$;
SELECT mmnl_fit_table('parted', 2)::text = model AS parallel FROM plain;
ROLLBACK;

-- Any name, whatever search_path says; views, temporary tables and domains too.
CREATE DOMAIN stored AS mmnl_summary;
CREATE VIEW "odd""; DROP TABLE chunks; --" AS SELECT ARRAY[bucket] AS bucket, summary::stored FROM chunks;
CREATE TEMP TABLE passing AS TABLE chunks;
SET search_path = pg_catalog;
SELECT public.mmnl_fit_table(name, 2)::text = model AS same
FROM scratch.plain, unnest(ARRAY['scratch."odd""; DROP TABLE chunks; --"', 'passing']::regclass[]) name;
SET search_path = scratch, public;

-- The caller's rights and row security.
CREATE ROLE regress_mmnl_analyst;
GRANT USAGE ON SCHEMA scratch TO regress_mmnl_analyst;
GRANT SELECT ON chunks TO regress_mmnl_analyst;
ALTER TABLE chunks ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_buckets ON chunks USING (bucket < 3);
SET ROLE regress_mmnl_analyst;
SELECT outcome($$mmnl_fit_table('parted')$$);
SELECT respondents FROM mmnl_info(mmnl_fit_table('chunks', 1));
RESET ROLE;
DROP OWNED BY regress_mmnl_analyst;
DROP ROLE regress_mmnl_analyst;

-- One snapshot: a view that adds rows as it is read does not see them in later passes.
CREATE FUNCTION add_a_chunk() RETURNS boolean LANGUAGE sql
  AS 'INSERT INTO passing SELECT 99, mmnl_pairs(NULL, 1, 7) RETURNING true';
CREATE TEMP VIEW growing AS SELECT * FROM passing WHERE (SELECT add_a_chunk());
SELECT mmnl_fit_table('growing', 2)::text = model AS same FROM plain;
SELECT count(*) > 3 AS grew FROM passing WHERE bucket = 99;

-- Refusals.
CREATE SEQUENCE readings;
CREATE VIEW shifting AS SELECT 1 AS bucket, mmnl_pairs(1, 1, 2, nextval('readings')) AS summary;
CREATE VIEW split AS TABLE chunks UNION ALL SELECT 77, mmnl_pairs(41, 1, 2);
CREATE VIEW by_day AS
SELECT id / 100 AS bucket, mmnl_rankings('r' || respondent, ranked) AS summary FROM answers GROUP BY 1;
CREATE VIEW nothing AS SELECT * FROM isles WHERE summary IS NULL;
CREATE VIEW unusable AS SELECT * FROM isles WHERE bucket = 'w';
CREATE VIEW one_pattern AS
SELECT bucket, mmnl_rankings(ARRAY[1, 2, 3]) AS summary FROM generate_series(1, 3) bucket GROUP BY 1;
CREATE VIEW proportions AS
SELECT bucket, mmnl_pairs(NULL, bucket, 0, 0.25) AS summary FROM generate_series(1, 4) bucket GROUP BY 1;
CREATE VIEW as_text AS SELECT bucket, summary::text FROM chunks;
\pset tuples_only on
SELECT call || E'\n' || outcome(call) FROM unnest(ARRAY[
  $$mmnl_fit_table('split')$$, $$mmnl_fit_table('by_day')$$, $$mmnl_fit_table('shifting')$$,
  $$mmnl_fit_table('nothing')$$,
  $$mmnl_fit_table('unusable')$$, $$mmnl_fit_table('isles', 2)$$, $$mmnl_fit_table('one_pattern', 2)$$,
  $$mmnl_fit_table('proportions')$$, $$mmnl_fit_table('answers')$$, $$mmnl_fit_table('as_text')$$,
  'mmnl_fit_table(NULL)', 'mmnl_fit_table(1::oid)', $$mmnl_fit_table('chunks', -1)$$,
  $$mmnl_pass(mmnl_pairs(1, 1, 2), '')$$,
  $$mmnl_pass(mmnl_pairs(1, 1, 2), 'MNLQ\001\000\000\000 and some more bytes')$$]) call;

-- A table far past mmnl.max_memory.
DELETE FROM chunks;
INSERT INTO chunks
SELECT bucket, mmnl_pairs('r' || bucket * 1000 + n / 10, hashint4(n + bucket) & 63, (hashint4(-n) & 63) | n % 2 * 8)
FROM generate_series(1, 160) bucket, generate_series(0, 4999) n GROUP BY bucket;
CREATE TABLE wanted AS SELECT (mmnl_info(quiet_fit(mmnl_merge(summary)))).log_likelihood FROM chunks;
SET client_min_messages = error;
SET mmnl.max_memory = '8MB';
SELECT left(outcome('mmnl_fit(mmnl_merge(summary), 1) FROM chunks'), 5);
SELECT abs(found.log_likelihood / wanted.log_likelihood - 1) < 1e-7
FROM wanted, mmnl_info(mmnl_fit_table('chunks', 1, prior => 0.5)) found;
