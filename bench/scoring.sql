-- Times the per-row functions against plain arithmetic, and single calls in a warm connection, with a stored model of
-- 100,000 items and 8 components:
--   scripts/with-server psql --quiet --file bench/scoring.sql
\set ON_ERROR_STOP on
SET client_min_messages = warning;
SET max_parallel_workers_per_gather = 0;
SET jit = off;
CREATE SCHEMA scoring;
SET search_path = scoring, public;
DO 'BEGIN PERFORM setseed(0.5); END';

CREATE TABLE taste AS
SELECT json_build_object(
  'items', ARRAY(SELECT generate_series(1, 100000)),
  'shares', array_fill(0.125, ARRAY[8]),
  'utilities', ARRAY(SELECT ARRAY(SELECT sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())
                                  FROM generate_series(k, k + 99999))
                     FROM generate_series(1, 8) k))::mmnl_model AS model;
-- Narrow rows keep the plain query cheap, and random items defeat the processor's caches.
CREATE TABLE by_number AS
SELECT 1 + floor(random() * 100000)::int AS a, 1 + floor(random() * 100000)::int AS b FROM generate_series(1, 1000000);
CREATE TABLE by_text AS SELECT a, b, a::text AS a_text, b::text AS b_text FROM by_number;
CREATE TABLE by_person AS
SELECT a, b, ARRAY[a / 1e6::float8, 0.3 - a / 1e6::float8, 0.2, 0.1, 0.1, 0.1, 0.1, 0.1] AS membership FROM by_number;
VACUUM ANALYZE taste, by_number, by_text, by_person;

-- From parsing to the last row.
CREATE FUNCTION milliseconds(query text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
  started timestamptz := clock_timestamp();
BEGIN
  EXECUTE query;
  RETURN 1000 * extract(epoch FROM clock_timestamp() - started);
END $$;

-- Each call takes turns with the plain expression, and the best of five runs counts. The target is a ratio of 4.
WITH runs AS MATERIALIZED (
  SELECT place, call, milliseconds(format('SELECT sum(%s) FROM taste, %I', call, source)) AS ms,
         milliseconds(format('SELECT sum(a * 0.5::float8 + b) FROM taste, %I', source)) AS plain_ms
  FROM generate_series(1, 5), (VALUES
    (1, 'by_number', 'mmnl_score(model, a)'),
    (2, 'by_text', 'mmnl_score(model, a_text)'),
    (3, 'by_person', 'mmnl_score(model, a, membership)'),
    (4, 'by_number', 'mmnl_probability(model, a, b)'),
    (5, 'by_text', 'mmnl_probability(model, a_text, b_text)'),
    (6, 'by_person', 'mmnl_probability(model, a, b, membership)')) calls (place, source, call))
SELECT call AS "a million rows of", round(min(ms)) AS ms, round(min(plain_ms)) AS plain_ms,
       round((min(ms) / min(plain_ms))::numeric, 2) AS ratio
FROM runs GROUP BY place, call ORDER BY place;

-- The target is 2 ms.
WITH runs AS MATERIALIZED (
  SELECT place, call,
         milliseconds(format('SELECT result.* FROM taste, %s result',
                             replace(call, ' membership', $$'{0.3,0.1,0.1,0.1,0.1,0.1,0.1,0.1}'$$))) AS ms
  FROM generate_series(1, 200), unnest(ARRAY[
    'mmnl_score(model, 7, membership)',
    'mmnl_probability(model, 7, 8, membership)',
    'mmnl_predict(model, ARRAY[7, 8, 9], membership)',
    'mmnl_recommend(model, 10)',
    'mmnl_recommend(model, 10, membership, ARRAY[7, 8, 9])',
    'mmnl_memberships(model, (SELECT mmnl_pairs(1, 7, 8)))']) WITH ORDINALITY AS calls (call, place))
SELECT call AS "one warm call of", round(percentile_cont(0.5) WITHIN GROUP (ORDER BY ms)::numeric, 3) AS median_ms,
       round(percentile_cont(0.95) WITHIN GROUP (ORDER BY ms)::numeric, 3) AS p95_ms
FROM runs GROUP BY place, call ORDER BY place;

UPDATE taste SET model = jsonb_set(model::jsonb, '{shares}', '[0.3, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1]');
SELECT round(milliseconds('SELECT mmnl_score(model, 7) FROM taste')) AS "first call after a refit, ms";

DROP SCHEMA scoring CASCADE;
