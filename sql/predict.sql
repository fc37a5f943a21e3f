-- Scores, probabilities, predictions and recommendations against plain SQL over mmnl_scores.
CREATE SCHEMA predict;
SET search_path = predict, public;
SET jit = off;

CREATE TABLE taste AS
SELECT jsonb_build_object(
  'items', (SELECT jsonb_agg(i) FROM generate_series(1, 40) i),
  'shares', '[0.5, 0.3, 0.2]'::jsonb,
  'utilities', (SELECT jsonb_agg((SELECT jsonb_agg(3 * sin(i * i * k)) FROM generate_series(1, 40) i))
                FROM generate_series(1, 3) k))::mmnl_model AS model;
CREATE TABLE askers (who text, membership float8[]);
INSERT INTO askers VALUES ('anyone', NULL), ('pure', '{0, 1, 0}'), ('mixed', '{0.1, 0.25, 0.65}');

-- Items 41 and 42 are unknown.
CREATE TABLE terms AS
SELECT who, membership, component, coalesce(membership[component], share) AS weight, i AS item,
       coalesce(s.score, 0) AS score, coalesce(s.utility, 0) AS utility
FROM askers
CROSS JOIN (SELECT DISTINCT component, share FROM taste, mmnl_scores(model)) c
CROSS JOIN generate_series(1, 42) i
LEFT JOIN (SELECT component AS k, item, score, utility FROM taste, mmnl_scores(model, NULL::int)) s
  ON (s.k, s.item) = (component, i);
CREATE TABLE scores AS
SELECT who, membership, item, sum(weight * score) AS score FROM terms GROUP BY who, membership, item;

SELECT count(*), max(abs(mmnl_score(model, item, membership) - score)) < 1e-14 AS agree FROM taste, scores;
SET client_min_messages = warning;  -- which unknown item is named first depends on the plan

SELECT count(*), max(abs(mmnl_probability(model, a, b, membership) - expected)) < 1e-14 AS agree
FROM taste, (SELECT a.membership, a.item AS a, b.item AS b,
                    sum(a.weight * exp(a.utility) / (exp(a.utility) + exp(b.utility))) AS expected
             FROM terms a JOIN terms b USING (who, component) GROUP BY 1, 2, 3) pairs;

WITH shelves (shown) AS (VALUES (ARRAY[7]), (ARRAY[3, 9]), (ARRAY[40, 1, 41, 17, 42, 5])),
within AS (
  SELECT who, shown, item, weight * exp(utility) / sum(exp(utility)) OVER (PARTITION BY who, shown, component) AS p
  FROM terms JOIN shelves ON item = ANY (shown)),
expected AS (SELECT who, shown, item, sum(p) AS p FROM within GROUP BY 1, 2, 3),
actual AS (SELECT who, shown, item, probability FROM taste, askers, shelves, mmnl_predict(model, shown, membership))
SELECT count(*), bool_and(coalesce(abs(p - probability) < 1e-14, false)) AS agree
FROM expected FULL JOIN actual USING (who, shown, item);
RESET client_min_messages;

WITH requests AS (
  SELECT * FROM unnest(ARRAY[0, 1, 10, 39, 40, 1000]) n,
                (VALUES (NULL), (ARRAY[]::int[]), (ARRAY(SELECT generate_series(1, 45, 2)))) e (exclude)
)
SELECT count(*), bool_and(
  ARRAY(SELECT (item, rank::bigint) FROM mmnl_recommend(model, n, membership, exclude))
  = ARRAY(SELECT (item, rank() OVER (ORDER BY score DESC)) FROM scores s
          WHERE s.who = a.who AND item <= 40 AND item <> ALL (coalesce(exclude, '{}'))
          ORDER BY score DESC LIMIT n)) AS agree
FROM taste, askers a, requests;
SELECT bool_and(score = mmnl_score(model, item, membership)) AS same_scores
FROM taste, askers, mmnl_recommend(model, 40, membership);

-- From here on, a model small enough to check by eye: the odds are 4:2:1:1 and 1:1:2:4.
CREATE FUNCTION small(items anyarray) RETURNS mmnl_model LANGUAGE sql AS $$
  SELECT jsonb_build_object('items', items::text[], 'shares', ARRAY[0.75, 0.25],
                            'utilities', ARRAY[[ln(4::float8), ln(2::float8), 0, 0],
                                               [0, 0, ln(2::float8), ln(4::float8)]])::mmnl_model $$;
CREATE TYPE size AS ENUM ('s', 'm', 'l', 'xl');
CREATE DOMAIN sku AS bigint CHECK (VALUE > 0);
CREATE TABLE m AS
SELECT small(ARRAY['a', 'b', 'c', 'd']) AS letters, small(ARRAY[1, 2, 3, 4]) AS numbers,
       small(enum_range(NULL::size)) AS sizes,
       small(ARRAY(SELECT ('a0000000-0000-0000-0000-00000000000' || i)::uuid FROM generate_series(1, 4) i)) AS uuids;
SET extra_float_digits = -9;

-- Every kind of id.
SELECT mmnl_score(letters, 'a') AS literal, mmnl_score(letters, 'a'::varchar) AS varchar,
       mmnl_score(letters, 'a'::char(3)) AS padded, mmnl_score(letters, 'a'::name) AS name,
       mmnl_score(numbers, 1) AS int, mmnl_score(numbers, 1::smallint) AS smallint,
       mmnl_score(numbers, 1::sku) AS domain, mmnl_score(numbers, '1') AS digits, mmnl_score(sizes, 's'::size) AS enum,
       mmnl_score(uuids, 'A0000000-0000-0000-0000-000000000001'::uuid) AS uuid
FROM m;
SELECT mmnl_probability(letters, 'a', 'd') AS literals, mmnl_probability(letters, 'a'::varchar, 'd'::text) AS texts,
       mmnl_probability(numbers, 1::smallint, 4::bigint) AS integers, mmnl_probability(numbers, 1::sku, 4) AS domain,
       mmnl_probability(sizes, 's'::size, 'xl') AS enum,
       mmnl_probability(uuids, 'a0000000-0000-0000-0000-000000000001'::uuid,
                        'A0000000-0000-0000-0000-000000000004') AS uuid,
       mmnl_probability(letters, 'a', 'a') AS itself, mmnl_probability(letters, 'x', 'y') AS unknown
FROM m;
SELECT pg_typeof(item), p.* FROM m, mmnl_predict(letters, '{a,d}') p;
SELECT pg_typeof(item), p.* FROM m, mmnl_predict(letters, ARRAY['a', 'd']::char(2)[]) p;
SELECT pg_typeof(item), p.* FROM m, mmnl_predict(numbers, ARRAY[1, 4::bigint]) p;
SELECT pg_typeof(item), p.* FROM m, mmnl_predict(numbers, ARRAY[1, 4]::sku[]) p;
SELECT pg_typeof(item), p.* FROM m, mmnl_predict(sizes, '{s,xl}'::size[]) p;
SELECT pg_typeof(item), p.* FROM m, mmnl_predict(uuids, '{a0000000-0000-0000-0000-000000000001}'::uuid[]) p;
SELECT pg_typeof(item), r.* FROM m, mmnl_recommend(numbers, 1) r;
SELECT pg_typeof(item), r.* FROM m, mmnl_recommend(numbers, 1, NULL) r;
SELECT pg_typeof(item), r.* FROM m, mmnl_recommend(numbers, 1, NULL, NULL) r;
SELECT pg_typeof(item), r.* FROM m, mmnl_recommend(numbers, 1::bigint, NULL, NULL::bigint[]) r;
SELECT pg_typeof(item), r.* FROM m, mmnl_recommend(letters, 1, '{1,0}', '{a}') r;
SELECT pg_typeof(item), r.* FROM m, mmnl_recommend(sizes, 1, ARRAY[0, 1], '{xl}'::size[]) r;
SELECT pg_typeof(item), r.* FROM m, mmnl_recommend(uuids, 1, NULL, NULL::uuid[]) r;

-- Numbers of any type, or of none.
SELECT mmnl_recommend(numbers, 1::smallint, ARRAY[0, 1]), mmnl_recommend(numbers, 1::bigint, ARRAY[0.0, 1.0]),
       mmnl_recommend(numbers, '1', '{0,1}'), mmnl_recommend(numbers, 1, '{0,1}'::real[])
FROM m;

-- Named arguments, the select list, and a view.
SELECT mmnl_score(item => 'a', model => letters, membership => ARRAY[0.5, 0.5]),
       mmnl_probability(letters, b => 'a', a => 'd', membership => ARRAY[0.5, 0.5]::real[]),
       mmnl_predict(letters, membership => '{1,0}', shown => ARRAY['b']), mmnl_recommend(letters, n => 1)
FROM m;
CREATE VIEW unseen AS SELECT r.* FROM m, mmnl_recommend(numbers, 2, NULL, exclude => ARRAY[1, NULL, 1, 99, 4]) r;
TABLE unseen;

-- NULL in, NULL or no rows out.
SELECT mmnl_score(NULL, 1) AS no_model, mmnl_score(letters, NULL) AS no_item, mmnl_probability(letters, 'a', NULL) AS no_b,
       mmnl_probability(letters, NULL, 'a') AS no_a, mmnl_probability(NULL, 1, 2) AS no_model,
       (SELECT count(*) FROM mmnl_predict(NULL, ARRAY[1])) + (SELECT count(*) FROM mmnl_predict(letters, NULL))
       + (SELECT count(*) FROM mmnl_predict(letters, '{}')) + (SELECT count(*) FROM mmnl_predict(letters, '{NULL}'))
       + (SELECT count(*) FROM mmnl_recommend(NULL, 3))
       + (SELECT count(*) FROM mmnl_recommend(letters, 3, NULL, '{a,b,c,d}')) AS rows
FROM m;

-- NULL entries are dropped, a repeat keeps its first place, and bounds don't matter.
SELECT p.* FROM m, mmnl_predict(letters, '[0:5]={d,NULL,a,d,a,b}', '[5:6]={1,0}') p;
-- Equal scores share a rank, and NULL is no limit.
SELECT r.* FROM m, mmnl_recommend(letters, NULL, '{0,1}') r;
SELECT r.* FROM m, mmnl_recommend(letters, 3, '{0,1}') r;
-- A rounded membership is scaled.
SELECT mmnl_score(letters, 'a', '{0.49,0.49}'), mmnl_score(letters, 'a', '{0.52,0.52}') FROM m;

-- Utilities at the limit: scores vanish, but their order and their odds remain.
CREATE TABLE far AS
SELECT '{"items": ["low", "mid", "near", "top"], "shares": [0.5, 0.5, 0],
         "utilities": [[-5000, -0.5, 0.5, 5000], [-4999, -1, 0, 5000], [5000, 0, 0, -5000]]}'::mmnl_model AS model;
SELECT r.* FROM far, mmnl_recommend(model, 4) r;
SELECT mmnl_probability(model, 'top', 'low') AS sure, mmnl_probability(model, 'low', 'top') AS never,
       mmnl_probability(model, 'near', 'mid') AS near, 1 / (1 + exp(-1::float8)) AS expected FROM far;
SELECT p.* FROM far, mmnl_predict(model, '{low,mid,near}') p;

-- Errors.
SELECT mmnl_score(letters, 'a', '{1}') FROM m;
\set VERBOSITY terse
SELECT mmnl_score(letters, 'unknown', '{}') FROM m;
SELECT mmnl_score(letters, 'a', array_fill(0.01::float8, ARRAY[100])) FROM m;
SELECT mmnl_probability(letters, 'a', 'b', '{1.5,-0.5}') FROM m;
SELECT mmnl_probability(letters, 'a', 'b', '{NaN,1}') FROM m;
SELECT mmnl_probability(letters, 'a', 'b', '{Infinity,1}') FROM m;
SELECT mmnl_predict(letters, '{a}', '{0,0}') FROM m;
SELECT mmnl_predict(letters, '{a}', '{1,NULL}') FROM m;
SELECT mmnl_predict(letters, '{a}', '{{1},{0}}') FROM m;
SELECT mmnl_predict(letters, '{{a},{b}}') FROM m;
SELECT mmnl_recommend(numbers, 2, ARRAY[1, 3]) FROM m;
SELECT mmnl_recommend(letters, -1) FROM m;
SELECT mmnl_recommend(letters, 1, NULL, NULL::int[]) FROM m;
SELECT mmnl_score(numbers, true) FROM m;

SET client_min_messages = warning;
DROP SCHEMA predict CASCADE;
