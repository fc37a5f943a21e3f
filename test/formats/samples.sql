-- Values that between them use every field of the stored formats. Their bytes are the same on any CPU.
CREATE TEMPORARY VIEW sample_summaries (name, value) AS
WITH parts (name, value) AS (
  SELECT 'anonymous_rankings', mmnl_rankings(NULL, ranked, times)
  FROM (VALUES ('{1,2,3,4,5,6}'::int[], 40), ('{6,5,4,2,3,1}', 25), ('{2,1,3,6,4,5}', 9.5), ('{3,NULL,1,3}', 1),
               ('{1}', 1), ('{1,2}', 0), (NULL, 1)) v (ranked, times)
  UNION ALL
  SELECT 'pairs', mmnl_pairs(who, (who + step) % 4, (who * step + 1) % 5)
  FROM generate_series(1, 6) who, generate_series(1, 4) step
  UNION ALL
  SELECT 'ballots', mmnl_top_k(who, ranked) FROM (VALUES (1, '{1,2}'::int[]), (NULL, '{3}')) v (who, ranked)
  UNION ALL
  SELECT 'top_k', mmnl_top_k(7, '{4,2}'::int[], '{1,2,3,4}'::int[], 2)
  UNION ALL
  SELECT 'choices', mmnl_choices(who, chosen, '{tea,café,"a \"b\""}'::text[])
  FROM (VALUES ('ann', 'tea'), ('ann', 'tea'), ('bo', 'café')) v (who, chosen)
  UNION ALL
  SELECT 'matches', mmnl_matches(1, a, b, outcome) FROM (VALUES (1, 2, 0.5), (2, 3, 0.25), (3, 1, 1)) v (a, b, outcome)
  UNION ALL
  SELECT 'best_worst', mmnl_best_worst(2, best, 4, '{1,2,3,4}'::int[]) FROM (VALUES (2), (NULL)) v (best)
  UNION ALL
  SELECT 'rated_lists', mmnl_rated_lists(3, '{1,2,3,4,5}'::int[], '{5,3,5,1,3}'::float8[])
  UNION ALL
  SELECT 'ratings', mmnl_ratings(4, item, rating) FROM (VALUES (1, 4.5), (2, 2), (3, 4.5), (4, 1)) v (item, rating)
)
SELECT * FROM parts
UNION ALL
SELECT 'survey_weights', mmnl_survey_weights(value, '{ann,bo}'::text[], '{3,1}') FROM parts WHERE name = 'choices'
UNION ALL
SELECT 'merged', mmnl_merge(value) FROM parts
UNION ALL
SELECT 'attributes', mmnl_merge(value) FROM (
  SELECT mmnl_traits(mmnl_alternatives(who, task, item, outcome, 'price', price, 'colour', colour, 'size', size),
                     '{1,2}'::int[], 'age', '{30,41.5}'::float8[], 'region', '{north,south}'::text[])
  FROM generate_series(1, 2) who,
       (VALUES (1, 'tea', 1, 2.5, 'red', 1), (1, 'tea', 0, 3.25, 'blue', 1), (1, 'café', 1, 1e6, 'red', 2),
               (1, NULL, 0, NULL, NULL, NULL), (2, 'tea', 1, NULL, 'red', 1), (2, 'café', 0, 1, 'red', 2))
         v (task, item, outcome, price, colour, size)
  UNION ALL
  SELECT mmnl_matches(who, 'tea'::text, 'café', 0.5, 3, 'home', true) FROM (VALUES (1), (NULL)) v (who)
) described (value);

CREATE TEMPORARY VIEW sample_models (name, value) AS VALUES
  ('by_hand', '{"items": ["a", "b"], "shares": [0.75, 0.25], "utilities": [[1, -1], [-0.5, 0.5]]}'::mmnl_model),
  ('fitted', '{"items": ["1", "2", "3", "tea"], "shares": [0.6, 0.4],
    "utilities": [[0.1, -0.1, 2.5, -2.5], [-1e-7, 1e-7, -30, 30]], "islands": [1, 1, 2, 2], "appearances": [8, 8, 2.5, 2.5],
    "fit": {"respondents": 9, "rows_used": 12, "rows_skipped": 1, "log_likelihood": -6.25, "prior": 0.5,
            "converged": true, "iterations": 17, "method": "likelihood", "start": "spectral"}}'),
  ('hierarchical', '{"items": ["a", "b", "c"], "shares": [0.75, 0.25], "utilities": [[1, 0, -1], [-0.5, 0, 0.5]],
    "covariance": {"directions": [[1, -0.5, -0.5], [0, 0.25, -0.25]]}}'),
  ('own_variances', '{"items": ["a", "b"], "shares": [1], "utilities": [[1, -1]],
    "attributes": [{"name": "price", "centre": 2, "coefficients": [-1]}],
    "covariance": {"directions": [[1, -1, 0.5]], "own_variances": [0.25, 0, 1]}}'),
  ('attributes', '{"items": ["tea", "café"], "shares": [0.5, 0.5], "utilities": [[1, 2], [0, -1]], "counts_from_null": true,
    "attributes": [{"name": "price", "centre": 2.5, "spread": 0.5, "coefficients": [-1, -0.25]},
                   {"name": "size", "centre": 1.5, "spread": 0, "measurable": false, "coefficients": [0, 0]},
                   {"name": "colour", "level": "red", "centre": 1, "coefficients": [0.5, -1]},
                   {"name": "colour", "level": "blue", "coefficients": [-0.5, 1]},
                   {"name": "(none)", "coefficients": [-3, 0.125]}],
    "item_attributes": {"colour": ["red", null], "size": [1, 2]}, "central_shares": [0.25, 0.75],
    "traits": [{"name": "age", "centre": 40, "spread": 10, "coefficients": [0.125, -0.125]}]}');

CREATE TEMPORARY VIEW sample_moments (name, value) AS
SELECT 'both_forms', mmnl_merge(value) FROM (
  SELECT mmnl_moments('{4,1,NULL,3,2}'::int[], 2.5) UNION ALL SELECT mmnl_moments('{1,3,2,1}'::int[], '{2,1,4,2}'::int[])
) parts (value);

CREATE TEMPORARY VIEW samples (type, name, bytes, text) AS
SELECT 'mmnl_summary', name, mmnl_summary_send(value), NULL FROM sample_summaries
UNION ALL
SELECT 'mmnl_moments', name, mmnl_moments_send(value), NULL FROM sample_moments
UNION ALL
SELECT 'mmnl_model', name, mmnl_model_send(value), value::text FROM sample_models;
