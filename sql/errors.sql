-- Each error has a fitting SQLSTATE, the offending value and a hint.
\i test/support/helpers.sql
\pset format unaligned
\pset tuples_only on
CREATE TABLE answers AS SELECT * FROM draw_answers(4, 3);
CREATE FUNCTION try(VARIADIC calls text[]) RETURNS SETOF text LANGUAGE sql
  AS $$ SELECT call || E'\n  ' || replace(outcome(call), E'\n', E'\n  ') FROM unnest(calls) call $$;

-- Meaningless times, in every aggregate that takes it.
INSERT INTO forms VALUES ('merge', $$mmnl_merge((SELECT mmnl_pairs(1, 1, 2)), times)$$);
SELECT count(*), outcome(replace(call, 'times', quote_literal(bad) || '::float8') || ' FROM answers')
FROM forms, unnest(ARRAY['-1', '-1e-300', 'NaN', 'Infinity', '-Infinity', '1e31']) bad GROUP BY 2 ORDER BY 2;
SELECT try('mmnl_pairs(1, 1, 2, 1e30) FROM generate_series(1, 2)',
           'mmnl_pairs(NULL, 1, 2, 1e30) FROM generate_series(1, 2)');

-- Meaningless rows.
SELECT try(
  $$mmnl_ratings(1, 1, 'NaN')$$, $$mmnl_rated_lists(1, ARRAY[1, 2], '{1,-Infinity}')$$, 'mmnl_ratings(NULL, 1, 5)',
  'mmnl_matches(1, 1, 2, 2)', 'mmnl_matches(1, 1, 2, -0.5)', $$mmnl_matches(1, 1, 2, 'NaN')$$,
  'mmnl_matches(1, 1, 2, 1.0000000000000002)',
  $$mmnl_choices(1, 'x', ARRAY['a', 'b'])$$, 'mmnl_choices(1, 3, ARRAY[]::int[])',
  'mmnl_top_k(1, ARRAY[1, -9], ARRAY[1, 2, 3])',
  'mmnl_best_worst(1, 9, 1, ARRAY[1, 2, 3])', 'mmnl_best_worst(1, NULL, 9, ARRAY[1, 2, 3])',
  'mmnl_best_worst(1, 2, 2, ARRAY[1, 2, 3])',
  'mmnl_rated_lists(1, ARRAY[1, 2, 3], ARRAY[5, 4])', 'mmnl_rankings(ARRAY[[1, 2], [3, 4]])',
  'mmnl_choices(1, 1, ARRAY[[1, 2]])', 'mmnl_rated_lists(1, ARRAY[1, 2], ARRAY[[5], [4]])',
  'mmnl_rankings(array_fill(1, ARRAY[1000001]))');

-- Survey weights.
SELECT try(VARIADIC ARRAY(SELECT format('mmnl_survey_weights(mmnl_pairs(r, 1, 2), %s) FROM generate_series(1, 2) r',
                                        arguments) FROM unnest(ARRAY[
  'ARRAY[1], ARRAY[1]', 'ARRAY[1, 2], ARRAY[1, NULL]', 'ARRAY[1, 2, 1], ARRAY[1, 1, 3]', 'ARRAY[1, 2], ARRAY[1, -1]',
  $$ARRAY[1, 2], '{1,NaN}'$$, 'ARRAY[1, 2], ARRAY[0, 0]', 'ARRAY[1, 2], ARRAY[1]',
  'NULL::int[], ARRAY[1]']) arguments));
SELECT try(
  'mmnl_survey_weights(mmnl_pairs(NULL, 1, 2), ARRAY[1], ARRAY[1])',
  $$mmnl_merge(s) FROM (SELECT mmnl_survey_weights(mmnl_pairs(r, 1, 2), ARRAY[1, 2], ARRAY[1, w])
    FROM generate_series(1, 2) r, unnest(ARRAY[1, 3]) w GROUP BY w) parts (s)$$);

-- Requests that the data cannot answer.
SELECT try(
  'mmnl_fit(mmnl_rankings(ranked), 1) FROM answers WHERE false',
  'mmnl_fit(mmnl_pairs(1, id, nullif(id, 3)), 1) FROM answers',
  $$mmnl_fit(mmnl_top_k(1, ARRAY['a']), 1)$$,
  'mmnl_fit(mmnl_matches(id, ranked[1], ranked[2], outcome), 2) FROM answers',
  'mmnl_fit(mmnl_rankings(respondent, ranked), 5) FROM answers',
  'mmnl_fit(mmnl_rankings(NULL, ARRAY[1, 2, 3], 1000), 2)',
  'mmnl_fit(mmnl_rankings(NULL, ranked, 0.0625), 1) FROM draw_answers(4, 4)',
  'mmnl_fit(mmnl_rankings(respondent, ranked, 0.0625), 1) FROM draw_answers(4, 4)');

-- Other arguments. The hint on the prior names the default.
SELECT regexp_replace(t, 'default is .*', 'default is N') FROM try(VARIADIC ARRAY(
  SELECT format('mmnl_fit(mmnl_pairs(1, 1, 2), %s)', arguments)
  FROM unnest(ARRAY['-1', '65', $$1, 'em'$$, '1, prior => -1', $$1, prior => 'NaN'$$]) arguments)) t;
CREATE TABLE models AS SELECT '{"items": ["a", "b"], "shares": [1], "utilities": [[1, -1]]}'::mmnl_model AS m;
SELECT try('mmnl_simulate(m, -1, 1, 2, 0) FROM models', 'mmnl_simulate(m, 1, -1, 2, 0) FROM models',
           'mmnl_simulate(m, 1, 1, 1, 0) FROM models', 'mmnl_simulate(m, 1, 1, 3, 0) FROM models');

-- A row that failed halfway leaves nothing behind for the next.
SELECT outcome('mmnl_top_k(1, ARRAY[1, NULL, 9], ARRAY[1, 2])') IS NOT NULL;
SELECT rows_used, rows_mended, items FROM mmnl_info((SELECT mmnl_choices(1, 1, ARRAY[1, 2, 3])));
