-- A survey weight of 0 leaves a respondent out, and uneven weights claim no more than they know.
\i test/support/helpers.sql

-- Everything that can be read from a summary, but for the counts of the table's rows.
CREATE FUNCTION readings(s mmnl_summary, k int) RETURNS jsonb LANGUAGE sql SET client_min_messages = error
  RETURN (SELECT jsonb_build_object(
            'model', m::jsonb #- '{fit,rows_used}' #- '{fit,rows_skipped}', 'bic', (mmnl_info(m)).bic,
            'info', ARRAY[items, respondents, islands], 'wins', ARRAY(SELECT mmnl_wins(s)),
            'intervals', ARRAY(SELECT mmnl_intervals(m, s)), 'memberships', ARRAY(SELECT mmnl_memberships(m, s)),
            'log_likelihood', mmnl_log_likelihood(m, s))
          FROM mmnl_fit(s, k) m, mmnl_info(s));

-- Two people in three have weight 0, and only they name item 7.
CREATE TABLE answers AS
SELECT id, respondent, array_replace(ranked, 6, last) AS ranked, array_replace(shown, 6, last) AS shown, outcome,
       ratings, times
FROM draw_answers(90, 6), LATERAL (SELECT 6 + (respondent > 30)::int) l (last) WHERE respondent IS NOT NULL;
CREATE VIEW kept AS SELECT * FROM answers WHERE respondent <= 30;
CREATE FUNCTION weighted(summary mmnl_summary) RETURNS mmnl_summary LANGUAGE sql
  RETURN (SELECT mmnl_survey_weights(summary, array_agg(r), array_agg((r <= 30)::int * (1 + r % 4)))
          FROM generate_series(1, 90) r);
INSERT INTO forms VALUES ('ratings', 'mmnl_ratings(respondent, ranked[1 + id / 90 % 4], 4 - id / 90 % 4)');
CREATE TABLE made AS
SELECT form, weighted(outcome(call || ' FROM answers')::mmnl_summary) AS zeroed,
       weighted(outcome(call || ' FROM kept')::mmnl_summary) AS left_out
FROM forms;
CREATE FUNCTION merged(s mmnl_summary) RETURNS mmnl_summary LANGUAGE sql
  RETURN (SELECT mmnl_merge(part) FROM (SELECT s UNION ALL SELECT mmnl_top_k(0, ARRAY[1, 2])) p (part));
SELECT form, readings(zeroed, 1) = readings(left_out, 1) AS one, readings(zeroed, 2) = readings(left_out, 2) AS two,
       readings(merged(zeroed), 1) = readings(merged(left_out), 1) AS merged
FROM made ORDER BY 1;

CREATE TABLE chunks AS SELECT 0 AS bucket, zeroed AS summary FROM made WHERE form = 'ballots';
SELECT model_gap(m, mmnl_fit(left_out, 1)) < 1e-6 AS from_a_table, respondents
FROM made, mmnl_fit_table('chunks', 1) m, mmnl_info(m) WHERE form = 'ballots';

-- Later weights need not list those who were left out, and can bring them back.
SELECT listed, respondents
FROM made, unnest('{30,90}'::int[]) listed,
     mmnl_info(mmnl_survey_weights(zeroed, ARRAY(SELECT generate_series(1, listed)), array_fill(1, ARRAY[listed])))
WHERE form = 'pairs' ORDER BY 1;

-- Format version 1 counted the zeros in the average. This holds the rows below, and two more people of weight 0.
\set stored TU5MUwEAAABb8zKJ31lev2RgjZZw5oJFBAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADAAAAAAAAAAEAAAACAAAAAwAAAAMAAAAAAAAAYWJ6BAAAAAAAAAABAAAAAgAAAAMAAAAEAAAABAAAAAAAAAAxMjM0BQAAAAAAAAAAAAAAAwAAAAYAAAAJAAAADAAAAAQAAAAAAAAAAAAAAAAACEAAAAAAAADwPwAAAAAAAAAAAAAAAAAAAAAMAAAAAAAAAAEAAAAAAAAAAAAAAEAAAAABAEAAAQAAAEAAAAACAEAAAAABAA==
SELECT readings(:'stored', 1) = readings(s, 1) AS stored, readings(merged(:'stored'), 1) = readings(merged(s), 1) AS merged
FROM (SELECT mmnl_survey_weights(mmnl_pairs(r, w, l), '{1,2}'::int[], '{3,1}')
      FROM (VALUES (1, 'a', 'b'), (2, 'b', 'a')) v (r, w, l)) today (s);

-- BIC finds the number of components under uneven weights, and is the same in every way of fitting.
CREATE TABLE surveys AS
SELECT truth, design, sum(weight) ^ 2 / sum(weight ^ 2) AS effective,
       mmnl_survey_weights(mmnl_rankings(respondent, ranked), array_agg(respondent), array_agg(weight)) AS summary
FROM (VALUES (1, '{"items": [1,2,3,4,5,6], "shares": [1], "utilities": [[1,0.6,0.2,0,-0.4,-0.8]]}'::mmnl_model),
             (2, '{"items": [1,2,3,4,5,6], "shares": [0.6,0.4], "utilities": [[2,1,0,0,-1,-2],[-1,0,2,-2,1,0]]}')
     ) t (truth, model), mmnl_simulate(model, 800, 1, 6, 1),
     LATERAL (VALUES ('two strata', CASE WHEN respondent % 10 = 0 THEN 5.5 ELSE 0.5 END::float8),
                     ('skewed', exp(5 * noise(respondent))), ('even', 3)) d (design, weight)
GROUP BY 1, 2;
SET client_min_messages = warning;
SELECT truth, design, (array_agg(components ORDER BY bic))[1] AS lowest_bic,
       bool_and(abs(bic - ((6 * components - 1) * ln(effective) - 2 * log_likelihood * effective / 800)) < 1e-6
                AND bic = (mmnl_info(model::text::mmnl_model)).bic) AS by_formula
FROM surveys, mmnl_compare(summary, 3) GROUP BY 1, 2 ORDER BY 1, 2;

TRUNCATE chunks;
INSERT INTO chunks
SELECT respondent % 3, mmnl_survey_weights(mmnl_rankings(respondent, ranked), ARRAY(SELECT generate_series(1, 90)),
                                           ARRAY(SELECT r ^ 2 FROM generate_series(1, 90) r))
FROM answers GROUP BY 1;
SELECT abs((mmnl_info(mmnl_fit_table('chunks', 1))).bic - (mmnl_info(mmnl_fit(mmnl_merge(summary), 1))).bic) < 1e-3 AS same_bic
FROM chunks;

-- The way out for anonymous rows gives each a respondent. As `times`, their weights would count as more people.
SELECT outcome($$mmnl_survey_weights(mmnl_pairs(NULL, 1, 2), ARRAY[1], ARRAY[1])$$) ~ 'row_number' AS hints_at_ids;
