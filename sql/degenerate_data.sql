-- Data with next to nothing in it gives NULL, a sound answer or a clear error, and never NaN.
\i test/support/helpers.sql
CREATE TABLE answers AS SELECT * FROM draw_answers(30, 4);

-- No rows.
SELECT count(*) AS forms, count(outcome(call || ' FROM answers WHERE false')) AS results
FROM (SELECT call FROM forms
      UNION ALL VALUES ('mmnl_rankings(ranked)'), ('mmnl_ratings(id, id, id)'), ('mmnl_merge(NULL::mmnl_summary)')) f;
SELECT mmnl_merge(NULL::mmnl_summary) AS merge, mmnl_info(NULL::mmnl_summary) AS info,
       mmnl_info(NULL::mmnl_model) AS info,
       mmnl_log_likelihood(NULL, NULL) AS log_likelihood, mmnl_survey_weights(NULL, ARRAY[1], ARRAY[1]) AS weights,
       (SELECT count(*) FROM mmnl_scores(NULL)) AS scores, (SELECT count(*) FROM mmnl_wins(NULL)) AS wins,
       (SELECT count(*) FROM mmnl_simulate(NULL, 1, 1, 2, 0)) AS simulate;

-- A sound model has finite figures, shares and scores that sum to 1, and a text form that reads back.
CREATE FUNCTION verdict(summary mmnl_summary, k int, prior float8, how text DEFAULT 'likelihood') RETURNS text
  LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
  model mmnl_model;
BEGIN
  model := mmnl_fit(summary, k, how, prior);
  RETURN (SELECT CASE WHEN bool_and(abs(utility) < 'Infinity') AND abs(sum(share * score) - 1) < 1e-9
                           AND bool_and(log_likelihood BETWEEN -1e40 AND 1e-3 AND abs(bic) < 1e40)
                           AND model::text::mmnl_model::text = model::text THEN 'sound' ELSE model::text END
          FROM mmnl_scores(model), mmnl_info(model));
EXCEPTION WHEN data_exception THEN
  RETURN 'refused: ' || regexp_replace(SQLERRM, '\d[\d.e-]*', 'N', 'g');
END $$;
CREATE TABLE cases AS
SELECT name, form, outcome(format('%s FROM (%s) q', call, rows))::mmnl_summary AS summary
FROM forms, (VALUES
  ('no rows', 'SELECT * FROM answers WHERE false'),
  ('one row', 'SELECT * FROM answers WHERE id = 1'),
  ('all rows alike', 'SELECT r AS respondent, ranked, shown, outcome, ratings, 3 AS times
                      FROM answers, generate_series(1, 20) r WHERE id = 1'),
  ('times 1e-12', 'SELECT respondent, ranked, shown, outcome, ratings, 1e-12 AS times FROM answers'),
  ('times 1e12', 'SELECT respondent, ranked, shown, outcome, ratings, 1e12 AS times FROM answers'),
  ('times of both', 'SELECT respondent, ranked, shown, outcome, ratings, 10 ^ (12 - id % 3 * 12) AS times
                     FROM answers')) v (name, rows);
INSERT INTO cases
SELECT 'one item', form, summary FROM (VALUES
  ('rankings', (SELECT mmnl_rankings(id, ARRAY[1]) FROM answers)),
  ('ballots', (SELECT mmnl_top_k(id, ARRAY[1]) FROM answers)),
  ('choices', (SELECT mmnl_choices(id, 1, ARRAY[1]) FROM answers)),
  ('ratings', (SELECT mmnl_ratings(respondent, 1, id) FROM answers WHERE respondent > 0)),
  ('best_worst', (SELECT mmnl_best_worst(id, NULL, 1, ARRAY[1]) FROM answers))) v (form, summary)
UNION ALL SELECT 'all draws', 'matches', mmnl_matches(respondent, ranked[1], ranked[2], 0.5) FROM answers
UNION ALL SELECT 'all tied', 'rated_lists', mmnl_rated_lists(respondent, ranked, '{3,3,3,3}') FROM answers
UNION ALL SELECT 'all tied', 'ratings', mmnl_ratings(id / 4, ranked[1], 3) FROM answers;
SELECT name, k, verdict(summary, k, prior), count(*)
FROM cases, (VALUES (1, 0.5), (1, 1e-6), (3, 0.5)) o (k, prior) GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
-- Whatever the default prior, the choice of components and the spectral method make of them.
SELECT count(*) AS fits, string_agg(name || ', ' || form || ': ' || v, E'\n')
       FILTER (WHERE v !~ '^(sound|refused)') AS unsound
FROM cases, (VALUES (0, 'likelihood'), (1, 'spectral'), (2, 'spectral')) o (k, how), verdict(summary, k, NULL, how) v
-- With times of 1e12 everybody is a group of their own, which takes seconds to find. One form stands for all.
WHERE k > 0 OR name NOT IN ('times 1e12', 'times of both') OR form = 'pairs';

SELECT standings(quiet_fit(summary)) AS all_draws FROM cases WHERE name = 'all draws';
-- With one component, 1e12 times the rows only makes the prior negligible.
SELECT bool_and(model_gap(quiet_fit(summary), quiet_fit(outcome(call || ' FROM answers')::mmnl_summary, 1, 1e-9))
                < 1e-6) AS same
FROM cases JOIN forms USING (form) WHERE name = 'times 1e12';
-- Far more components than the two that the data holds.
SELECT k, verdict(mmnl_rankings(respondent, ranked), k, 0.5)
FROM answers, unnest(ARRAY[6, 16, 64]) k GROUP BY k ORDER BY k;

-- An untyped NULL or literal is a summary, although these functions also take moments.
SELECT mmnl_fit(NULL, components => 2);
SELECT mmnl_merge(NULL) IS NULL AS merged_null;
SELECT mmnl_matches(NULL, 'a', 'b', 0.5) AS summary_text \gset
SELECT items FROM mmnl_info(mmnl_fit(:'summary_text', 1));
