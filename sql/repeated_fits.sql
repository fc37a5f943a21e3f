-- The planner copies a fit from a WITH clause to where its model is used. Each NOTICE here is one fit.
\i test/support/helpers.sql
\set VERBOSITY terse

CREATE TABLE ballots AS SELECT r, draw_ranking(r, 6, 6, 0.5) AS ranked FROM generate_series(1, 60) r;
INSERT INTO ballots VALUES (61, NULL);
CREATE TABLE stored AS SELECT mmnl_rankings(r, ranked) AS summary, mmnl_moments(ranked) AS moments FROM ballots;
CREATE TABLE chunks AS SELECT 0 AS bucket, summary FROM stored;

WITH fitted AS (SELECT mmnl_fit(summary, 1) AS model FROM stored)
SELECT round(sum(mmnl_score(model, item))::numeric, 9) FROM fitted, generate_series(1, 6) item;
WITH fitted AS (SELECT mmnl_fit(moments, 1) AS model FROM stored)
SELECT round(sum(mmnl_score(model, item))::numeric, 9) FROM fitted, generate_series(1, 6) item;
WITH fitted AS (SELECT mmnl_fit_table('chunks', 1) AS model)
SELECT round(sum(mmnl_score(model, item))::numeric, 9) FROM fitted, generate_series(1, 6) item;
-- Once for all the columns, and once each for two models that take turns.
SELECT (mmnl_info(mmnl_fit(summary, 1))).* FROM stored \gset
WITH fitted AS (SELECT prior, mmnl_fit(summary, 1, prior => prior) AS model FROM stored, generate_series(1, 2) prior)
SELECT round(sum(mmnl_score(model, item))::numeric, 9)
FROM fitted
JOIN (SELECT 1 + n % 2 AS prior, 1 + n / 2 AS item FROM generate_series(0, 11) n OFFSET 0) items USING (prior);

-- A change in any argument is another fit, and gives what a call of its own would.
SET client_min_messages = error;
CREATE TABLE calls AS
SELECT 1 AS place, summary, 2 AS components, 'likelihood' AS method, 1::float8 AS prior, NULL::mmnl_model AS previous,
       0 AS seed
FROM stored;
CREATE PROCEDURE add_call(change text) LANGUAGE plpgsql AS $$
BEGIN
  UPDATE calls SET place = place + 1;
  INSERT INTO calls SELECT 1, summary, components, method, prior, previous, seed FROM calls WHERE place = 2;
  EXECUTE format('UPDATE calls SET %s WHERE place = 1', change);
END $$;
CALL add_call('summary = (SELECT mmnl_rankings(r, ranked) FROM ballots WHERE r > 1)');
CALL add_call('seed = 1');
CALL add_call('prior = 2');
CALL add_call('previous = mmnl_fit(summary, 3)');
CALL add_call('components = 1');
CALL add_call('method = ''spectral''');
CALL add_call('seed = seed');
SELECT count(*) AS calls, count(DISTINCT together) > 5 AS differ, bool_and(together = alone) AS same
FROM (SELECT mmnl_fit(summary, components, method, prior, previous, seed)::text AS together,
             outcome(format('mmnl_fit(%L::mmnl_summary, %s, %L, %s, %L, %s)',
                            summary, components, method, prior, previous, seed)) AS alone
      FROM (SELECT * FROM calls ORDER BY place) in_turn) fits;
