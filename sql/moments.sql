-- Fixed-size moments: the aggregates, merges, the stored type and the fit.
\set SHOW_CONTEXT never
CREATE SCHEMA moments;
SET search_path = moments, public;

CREATE TABLE truth AS SELECT '{"items": ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10"], "shares": [0.65, 0.35],
  "utilities": [[1.5, 1, 0.5, 0.5, 0, 0, -0.5, -0.5, -1, -1.5], [0, -1, 1.5, -1.5, 1, -0.5, 0.5, -1, 0, 1]]}'::mmnl_model AS model;
CREATE TABLE rankings AS
SELECT respondent, component, ranked::int[] FROM truth, mmnl_simulate(model, 20000, 1, 10, 1);
CREATE TABLE duels AS
SELECT respondent, array_agg(ranked[1]) AS winners, array_agg(ranked[2]) AS losers
FROM truth, mmnl_simulate(model, 10000, 10, 2, 2) GROUP BY respondent;
ANALYZE rankings, duels;

-- Whether the components have the truth's numbers, shares and utilities.
CREATE FUNCTION is_near(fitted mmnl_model) RETURNS boolean LANGUAGE sql AS $$
  SELECT count(*) = 20 AND sqrt(avg((f.utility - t.utility) ^ 2)) < 0.12 AND max(abs(f.share - t.share)) < 0.04
  FROM truth, mmnl_scores(model) t JOIN mmnl_scores(fitted) f USING (component, item) $$;

SET max_parallel_workers_per_gather = 0;
CREATE TABLE serial AS
SELECT (SELECT mmnl_moments(ranked) FROM rankings) AS ranked,
       (SELECT mmnl_moments(winners, losers, 1.0 / (1 + respondent % 3)) FROM duels) AS paired;
SELECT is_near(mmnl_fit(ranked, 2)) AS ranked, is_near(mmnl_fit(paired, 2)) AS paired FROM serial;
SELECT is_near(mmnl_fit(mmnl_merge(m), 2)) AS both_forms FROM serial, unnest(ARRAY[ranked, paired]) m;
SELECT components, items, respondents, rows_used, log_likelihood, bic, islands, method, start
FROM serial, mmnl_info(mmnl_fit(ranked));
SELECT DISTINCT appearances, island FROM serial, mmnl_scores(mmnl_fit(ranked, 1));

-- The same bytes from any plan, order, counting and merge.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) SELECT mmnl_moments(ranked) FROM rankings;
CREATE TABLE parallel_ranked AS SELECT mmnl_moments(ranked) AS m FROM rankings;
CREATE TABLE parallel_paired AS SELECT mmnl_moments(winners, losers, 1.0 / (1 + respondent % 3)) AS m FROM duels;
RESET max_parallel_workers_per_gather;
RESET parallel_setup_cost;
RESET min_parallel_table_scan_size;
SELECT ranked::text = (SELECT m::text FROM parallel_ranked) AS parallel_ranked,
       paired::text = (SELECT m::text FROM parallel_paired) AS parallel_paired,
       ranked::text = (SELECT mmnl_moments(ranked::text[] ORDER BY ranked DESC)::text FROM rankings) AS reordered,
       ranked::text = (SELECT mmnl_merge(m)::text
                       FROM (SELECT mmnl_moments(ranked) AS m FROM rankings GROUP BY respondent % 7) parts) AS merged,
       ranked::text = ranked::text::mmnl_moments::text AS through_text,
       length(ranked::text) = (SELECT length(mmnl_moments(ranked)::text) FROM rankings WHERE respondent = 1) AS one_size
FROM serial;
SELECT (SELECT mmnl_merge(ranked, 0.5)::text FROM serial) = (SELECT mmnl_moments(ranked, 0.5)::text FROM rankings) AS decayed;
SELECT (SELECT mmnl_fit(mmnl_merge(ranked), 2)::jsonb -> 'utilities' FROM serial, generate_series(1, 3))
     = (SELECT mmnl_fit(mmnl_moments(ranked, 3), 2)::jsonb -> 'utilities' FROM rankings) AS counted;

-- With `previous`, the component that has become the smaller keeps its number.
SELECT DISTINCT component, round(share::numeric, 1) AS share
FROM truth, mmnl_scores(mmnl_fit(
  (SELECT mmnl_moments(ranked, CASE component WHEN 1 THEN 0.23 ELSE 1 END) FROM rankings), previous => model))
ORDER BY 1;

-- Imperfect rows are mended and counted. Items that only skipped rows name are left out.
SELECT * FROM mmnl_info((
  SELECT mmnl_moments(ranked, times) FROM (VALUES
    ('{a,b,c}'::text[], 2.5), ('{a,NULL,b}', 1), ('{d,e,d}', 1), ('{z}', 1), ('{}', 1), (NULL, 1), ('{y,a}', 0), ('{x,a}', NULL)
  ) rows (ranked, times))) \gx
SELECT rank, item, appearances FROM mmnl_scores(mmnl_fit((
  SELECT mmnl_moments(winners, losers) FROM (VALUES
    ('{a,a,b}'::text[], '{b,c,c}'::text[]), ('{a,NULL}', '{b,c}'), ('{c,b}', '{c,c}'), ('{z}', '{z}'), ('{}', '{}'), ('{a}', NULL)
  ) rows (winners, losers)), 1));
SELECT mmnl_moments(ranked) IS NULL AS no_rows FROM rankings WHERE false;
SELECT mmnl_merge(NULL::mmnl_moments) IS NULL AS no_values;
SELECT items FROM mmnl_info((SELECT mmnl_moments(ARRAY[i, i + 1]) FROM generate_series(1, 23) i));

-- Meaningless rows, limits and damaged values.
SELECT mmnl_moments(ARRAY[1, 2], ARRAY[3]);
SELECT mmnl_moments(ARRAY[1, 2], -1);
SELECT mmnl_moments(ARRAY[[1, 2], [3, 4]]);
SELECT mmnl_moments(ARRAY[1.5, 2.5]);
SELECT mmnl_moments(ARRAY(SELECT generate_series(1, 1000)));
SELECT mmnl_merge(ranked, 1e9) FROM serial;
SELECT 'moments?'::mmnl_moments;
SELECT overlay(ranked::text PLACING 'Zm9v' FROM 1001)::mmnl_moments FROM serial;
SELECT mmnl_rankings(ARRAY[1, 2])::text::mmnl_moments;

-- What the moments cannot answer.
SELECT mmnl_fit(ranked, 3) FROM serial;
SELECT mmnl_fit(ranked, 2, method => 'likelihood') FROM serial;
SELECT mmnl_fit(mmnl_moments(ranked[1:5]), 2) FROM rankings;
SELECT mmnl_fit(mmnl_moments(winners[1:2], losers[1:2]), 2) FROM duels;
SELECT mmnl_fit(mmnl_moments(ARRAY[1, 2, 3], ARRAY[2, 3, 1], 1000), 2);
SELECT mmnl_fit(mmnl_moments(ranked, 1.0 / 20000), 1) FROM rankings;
SELECT mmnl_fit(mmnl_moments(ranked, 1e-9), 1) FROM rankings;
SELECT mmnl_fit(mmnl_moments(ARRAY[1]), 1);
SELECT mmnl_fit(NULL::mmnl_moments);

SET client_min_messages = warning;
DROP SCHEMA moments CASCADE;
