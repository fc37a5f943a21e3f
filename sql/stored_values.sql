-- Summaries and models as text, as JSON and in tables.
\i test/support/helpers.sql
CREATE TABLE answers AS SELECT * FROM draw_answers(100, 10);
INSERT INTO forms VALUES ('ratings', 'mmnl_ratings(id / 4, ranked[1], outcome)'),
  ('islands', 'mmnl_pairs(id / 9, id % 2, 2 + id % 4)');
CREATE TABLE stored AS
SELECT form, summary, quiet_fit(summary, 2) AS model
FROM forms, CAST(outcome(call || ' FROM answers') AS mmnl_summary) summary;
SELECT count(*), bool_and(mmnl_summary_send(summary::text::mmnl_summary) = mmnl_summary_send(summary)) AS summary_text,
       bool_and(mmnl_model_send(model::text::mmnl_model) = mmnl_model_send(model)) AS model_text,
       bool_and(mmnl_model_send(model::jsonb::mmnl_model) = mmnl_model_send(model)) AS model_jsonb,
       bool_and(mmnl_model_send(model::json::mmnl_model) = mmnl_model_send(model)) AS model_json
FROM stored;
SELECT jsonb_object_keys(model::jsonb) AS key FROM stored WHERE form = 'islands'
UNION ALL SELECT 'fit.' || jsonb_object_keys(model::jsonb -> 'fit') FROM stored WHERE form = 'islands';

-- A model written by hand has its utilities centred, and its shares rescaled if rounding made them miss 1.
\pset format unaligned
\pset tuples_only on
SELECT '{"items": ["a", "b"], "shares": [0.6, 0.4], "utilities": [[1, -1], [-0.5, 0.5]]}'::mmnl_model;
SELECT '{"items": [7, "\"é\""], "shares": [0.498, 0.498],
         "utilities": [[3, 1], [0, 0]], "note": "ignored"}'::jsonb::mmnl_model;

SELECT split_part(outcome(format('%L::mmnl_model', text)), E'\n', 1) FROM unnest(ARRAY[
  '', '[]', '{"items": ["a"]', '{"items": ["a"], "shares": [1]}', '{"items": [], "shares": [1], "utilities": [[]]}',
  '{"items": ["a"], "shares": [], "utilities": []}', '{"items": ["a", "a"], "shares": [1], "utilities": [[0, 0]]}',
  '{"items": [null], "shares": [1], "utilities": [[0]]}', '{"items": ["\u0000"], "shares": [1], "utilities": [[0]]}',
  '{"items": ["a"], "shares": [60, 40], "utilities": [[0], [0]]}',
  '{"items": ["a"], "shares": [2, -1], "utilities": [[0], [0]]}',
  '{"items": ["a"], "shares": [1], "utilities": [[0], [0]]}',
  '{"items": ["a", "b"], "shares": [1], "utilities": [[0]]}',
  '{"items": ["a", "b"], "shares": [1], "utilities": [0, 1]}',
  '{"items": ["a"], "shares": [1], "utilities": [["NaN"]]}',
  '{"items": ["a"], "shares": [1], "utilities": [[1e999]]}',
  '{"items": ["a", "b"], "shares": [1], "utilities": [[1e5, -1e5]]}',
  '{"items": ["a"], "shares": [1], "utilities": [[0]], "islands": [0]}',
  '{"items": ["a"], "shares": [1], "utilities": [[0]], "fit": {}}',
  '{"format": 3}', repeat('[', 100000)]) text;

SELECT split_part(outcome(format('%L::mmnl_summary', damaged)), E'\n', 1)
FROM stored, CAST(summary AS text) whole, unnest(ARRAY[
  '', 'not base64!', left(whole, 101), left(whole, 100), overlay(whole PLACING 'mmnl' FROM 200),
  overlay(whole PLACING 'g' FROM 7),
  replace(encode(mmnl_model_send(model), 'base64'), E'\n', '')]) damaged
WHERE form = 'pairs';

-- A model inside other JSON is an object, and base64 may have the line breaks that encode() gives it.
SELECT bool_and(to_jsonb(model) = model::jsonb AND row_to_json(s)::jsonb -> 'model' = model::jsonb),
       json_typeof(json_agg(model) -> 0),
       bool_and((jsonb_populate_record(NULL::stored, to_jsonb(s))).model::text = model::text),
       bool_and(encode(mmnl_summary_send(summary), 'base64')::mmnl_summary::text = summary::text)
FROM stored s;
SELECT replace(encode(mmnl_moments_send(moments), 'base64'), E'\n', E'\r\n')::mmnl_moments::text = moments::text
FROM (SELECT mmnl_moments(ranked) FROM answers) m (moments);
-- Longer than a piece of the decoder.
SELECT encode(mmnl_summary_send(summary), 'base64')::mmnl_summary::text = summary::text
FROM (SELECT mmnl_pairs(1, repeat('long', 1000000), 'short')) s (summary);
