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

-- Format version 1 counted the zeros in the average. This holds the rows below with the weights 3, 1, 0 and 0.
\set stored TU5MUwEAAABb8zKJ31lev2RgjZZw5oJFBAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADAAAAAAAAAAEAAAACAAAAAwAAAAMAAAAAAAAAYWJ6BAAAAAAAAAABAAAAAgAAAAMAAAAEAAAABAAAAAAAAAAxMjM0BQAAAAAAAAAAAAAAAwAAAAYAAAAJAAAADAAAAAQAAAAAAAAAAAAAAAAACEAAAAAAAADwPwAAAAAAAAAAAAAAAAAAAAAMAAAAAAAAAAEAAAAAAAAAAAAAAEAAAAABAEAAAQAAAEAAAAACAEAAAAABAA==
SELECT readings(:'stored', 1) = readings(s, 1) AS stored, readings(merged(:'stored'), 1) = readings(merged(s), 1) AS merged
FROM (SELECT mmnl_survey_weights(mmnl_pairs(r, w, l), '{1,2,3,4}'::int[], '{3,1,0,0}')
      FROM (VALUES (1, 'a', 'b'), (2, 'b', 'a'), (3, 'a', 'z'), (4, 'a', 'b')) v (r, w, l)) today (s);
