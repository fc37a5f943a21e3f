-- `previous` keeps component numbers while tastes drift, items and respondents come and go, and K changes.
SET client_min_messages = error;
DO 'BEGIN PERFORM setseed(0.3); END';

CREATE TEMP TABLE draws AS
SELECT taste, item, sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()) AS first_utility,
       sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()) AS last_utility
FROM generate_series(1, 5) taste, generate_series(1, 50) item;

-- Each day one item leaves and one arrives. Over the 30 days each taste turns into an unrelated one, and the order of
-- the shares reverses.
CREATE FUNCTION pg_temp.truth(day int, tastes int[]) RETURNS mmnl_model LANGUAGE sql AS $$
  SELECT json_build_object('items', ARRAY(SELECT generate_series(day + 1, day + 20)),
                           'shares', array_agg(size / total ORDER BY place), 'utilities', json_agg(utilities ORDER BY place))
  FROM (SELECT place, size, sum(size) OVER () AS total,
               ARRAY(SELECT 1.2 * (first_utility * cosd(3 * day) + last_utility * sind(3 * day))
                     FROM draws WHERE taste = own AND item BETWEEN day + 1 AND day + 20 ORDER BY item) AS utilities
        FROM unnest(tastes) WITH ORDINALITY AS listed (own, place), float8(6 + (own - 3) * (day - 15) / 10.0) size) parts
$$;
CREATE FUNCTION pg_temp.answers(day int, tastes int[]) RETURNS mmnl_summary LANGUAGE sql AS $$
  SELECT mmnl_rankings(1000 * day + respondent, ranked) FROM mmnl_simulate(pg_temp.truth(day, tastes), 600, 4, 5, day)
$$;
-- The true taste that each component is most like.
CREATE FUNCTION pg_temp.tastes_of(model mmnl_model, day int) RETURNS int[] LANGUAGE sql AS $$
  SELECT array_agg(taste ORDER BY component)
  FROM (SELECT DISTINCT ON (found.component) found.component, truth.component AS taste
        FROM mmnl_scores(model) found JOIN mmnl_scores(pg_temp.truth(day, '{1,2,3,4,5}')) truth USING (item)
        GROUP BY 1, 2 ORDER BY 1, corr(found.utility, truth.utility) DESC) nearest
$$;

CREATE TEMP TABLE history AS
WITH RECURSIVE days (day, model) AS (
  SELECT 0, mmnl_fit(pg_temp.answers(0, '{1,2,3,4}'), previous => pg_temp.truth(0, '{1,2,3,4}'))
  UNION ALL
  SELECT day + 1, mmnl_fit(pg_temp.answers(day + 1, '{1,2,3,4}'), previous => model) FROM days WHERE day < 30)
SELECT * FROM days;

-- The numbers never swap, though a cold fit would now number them the other way round.
SELECT pg_temp.tastes_of(model, day), count(*) AS days FROM history GROUP BY 1;
SELECT pg_temp.tastes_of(mmnl_fit(pg_temp.answers(30, '{1,2,3,4}'), 4), 30) <> '{1,2,3,4}' AS cold_fit_differs;

-- Every day's refit is as good as a cold fit.
SELECT bool_and((mmnl_info(model)).log_likelihood >
                (mmnl_info(mmnl_fit(pg_temp.answers(day, '{1,2,3,4}'), 4))).log_likelihood - 0.01) AS as_good
FROM history;

-- A new taste takes the next number, or one that was left. With fewer components, the last moves into the gap.
SELECT tastes, method, pg_temp.tastes_of(mmnl_fit(pg_temp.answers(30, tastes), cardinality(tastes), method, previous => model), 30)
FROM history, (VALUES ('{5,4,3,2,1}'::int[], 'likelihood'), ('{1,5,3,4}', 'likelihood'), ('{1,2,3}', 'likelihood'),
                      ('{1,3,4}', 'likelihood'), ('{2,1}', 'spectral')) changes (tastes, method)
WHERE day = 30;
-- A NOTICE says so. Whichever taste has number 1 leaves here.
SET client_min_messages = notice;
SELECT components
FROM history, mmnl_info(mmnl_fit(pg_temp.answers(30, (pg_temp.tastes_of(model, 30))[2:4]), 3, previous => model))
WHERE day = 30;
SET client_min_messages = error;

-- The same rows keep the optimum without a race. A model of a month ago is left behind.
SELECT day, start = 'previous' AS stayed,
       abs(log_likelihood - (mmnl_info(mmnl_fit(today, 4))).log_likelihood) < 0.01 AS best
FROM history, pg_temp.answers(30, '{1,2,3,4}') today, mmnl_info(mmnl_fit(today, previous => model))
WHERE day = 30;
SELECT abs((mmnl_info(mmnl_fit(today, previous => model))).log_likelihood - (mmnl_info(mmnl_fit(today, 4))).log_likelihood) < 0.01 AS best
FROM history, pg_temp.answers(30, '{1,2,3,5}') today WHERE day = 0;

-- A previous model with none of today's items only says how many components to fit.
SELECT components FROM history, mmnl_info(mmnl_fit(pg_temp.answers(30, '{1,2}'), previous => model)) WHERE day = 0;
