-- Row order, query plan, pre-counting and merging change no bit of a summary or a model.
\i test/support/helpers.sql
CREATE TABLE answers WITH (parallel_workers = 2) AS
SELECT a.* FROM draw_answers(200, 6) a, generate_series(0, id % 3);
CREATE TABLE shuffled AS SELECT * FROM answers ORDER BY md5(ctid::text);
CREATE TABLE counted AS
SELECT respondent, ranked, shown, outcome, ratings, count(*) AS times FROM answers GROUP BY 1, 2, 3, 4, 5;
ANALYZE answers;
INSERT INTO forms VALUES
  ('anonymous', 'mmnl_rankings(ranked)'),
  ('ratings', 'mmnl_ratings(coalesce(respondent, 0), ranked[1], floor(5 * noise(id)))'),
  ('fractions', 'mmnl_pairs(respondent, ranked[1], ranked[2], 10 * noise(id) ^ 9)'),
  ('text ids', $$mmnl_pairs('r' || respondent, 'item ' || ranked[1], 'item ' || ranked[2])$$),
  ('uuids', 'mmnl_pairs(md5(respondent::text)::uuid, md5(ranked[1]::text)::uuid, md5(ranked[2]::text)::uuid)'),
  ('imperfect', 'mmnl_rankings(respondent, ARRAY[ranked[1], shown[1], ranked[id % 7]], id % 5)');
CREATE FUNCTION plan_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  plan text;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
  RETURN plan;
END $$;
CREATE FUNCTION summary_of(query text) RETURNS mmnl_summary LANGUAGE plpgsql AS $$
DECLARE
  summary mmnl_summary;
BEGIN
  EXECUTE query INTO summary;
  RETURN summary;
END $$;

SET max_parallel_workers_per_gather = 0;
CREATE TABLE serial AS
SELECT form, call, s AS summary, quiet_fit(s, 2) AS model
FROM forms, summary_of(format('SELECT %s FROM answers', call)) s;
CREATE TABLE serial_groups AS
SELECT id % 7 AS part, mmnl_rankings(respondent, ranked)::text AS summary FROM answers GROUP BY 1;

-- Shuffled rows, and a merge of arbitrary parts. Only fractions may round differently when regrouped.
SELECT form, summary::text = shuffled::text AS shuffled, model::text = quiet_fit(shuffled, 2)::text AS same_model,
       form = 'fractions' OR summary::text = merged::text AS merged,
       abs(mmnl_log_likelihood(model, merged) - mmnl_log_likelihood(model, summary)) < 1e-9 AS same_likelihood
FROM serial, summary_of(format('SELECT %s FROM shuffled', call)) shuffled,
     summary_of(format('SELECT mmnl_merge(s) FROM (SELECT %s AS s FROM shuffled GROUP BY id %% 9, ctid < %L) p',
                       call, '(9,9)')) merged;

-- Pre-counted rows differ only in how many table rows they were, and leaving out times means 1.
SELECT form, model::jsonb #- '{fit,rows_used}' = quiet_fit(counted, 2)::jsonb #- '{fit,rows_used}' AS counted,
       summary::text = summary_of(format('SELECT %s FROM answers', replace(call, ', times', '')))::text AS without_times
FROM serial, summary_of(format('SELECT %s FROM counted', call)) counted
WHERE call LIKE '%times%';

-- Each group is what its rows give alone, whether groups are sorted, hashed, or hashed and spilled.
SELECT bool_and(summary = (SELECT mmnl_rankings(respondent, ranked)::text FROM answers WHERE id % 7 = part)) AS alone
FROM serial_groups;
CREATE VIEW by_row AS SELECT id, mmnl_top_k(respondent, ranked, times)::text AS summary FROM answers GROUP BY id;
SET enable_hashagg = off;
CREATE TABLE sorted AS TABLE by_row;
RESET enable_hashagg;
SET enable_sort = off;
SET work_mem = '64kB';
SELECT plan_of('TABLE by_row') LIKE '%"Hashed"%' AS hashed,
       (SELECT count(*) FROM (TABLE by_row EXCEPT TABLE sorted) d) AS differences;
RESET enable_sort;
RESET work_mem;

-- As a window function, an aggregate takes more rows after it has given a result.
SELECT bool_and(running::text = (SELECT mmnl_rankings(respondent, ranked)::text FROM answers a WHERE a.id <= w.id))
       AS running
FROM (SELECT id, mmnl_rankings(respondent, ranked) OVER (ORDER BY id) AS running FROM answers WHERE id <= 20) w;

-- Parallel plans. The leader stays out of the scan, so that the workers cannot go without rows.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT mmnl_rankings(respondent, ranked) FROM answers;
SELECT form, plan_of(query) LIKE '%"Partial"%' AS parallel, summary::text = s::text AS same_summary,
       model::text = quiet_fit(s, 2)::text AS same_model
FROM serial, format('SELECT %s FROM answers', call) query, summary_of(query) s;

CREATE STATISTICS parts ON (id % 7) FROM answers;
ANALYZE answers;
\set grouped 'SELECT id % 7 AS part, mmnl_rankings(respondent, ranked)::text AS summary FROM answers GROUP BY 1'
CREATE TABLE parallel_groups AS :grouped;
SELECT plan_of(:'grouped') LIKE '%"Partial"%' AS parallel, count(*) AS same_groups
FROM (TABLE serial_groups INTERSECT TABLE parallel_groups) same;

CREATE TABLE stored WITH (parallel_workers = 2) AS SELECT summary::mmnl_summary FROM sorted;
\set merge 'SELECT mmnl_merge(summary) FROM stored'
SELECT plan_of(:'merge') LIKE '%"Partial"%' AS parallel,
       summary_of(:'merge')::text = summary_of('SELECT mmnl_top_k(respondent, ranked) FROM answers')::text AS merged;

-- Workers that see no row.
SELECT mmnl_rankings(respondent, ranked) FROM answers WHERE id < 0;
SELECT (mmnl_info(mmnl_rankings(respondent, ranked))).rows_used FROM answers WHERE id = 3;

-- Threads.
SET mmnl.max_threads = 1;
SELECT bool_and(model::text = quiet_fit(summary, 2)::text) AS one_thread FROM serial;
SET mmnl.max_threads = 4;
SELECT bool_and(model::text = quiet_fit(summary, 2)::text) AS four_threads FROM serial;
