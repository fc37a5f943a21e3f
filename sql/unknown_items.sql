-- Ids that a model does not know, or no longer knows.
\i test/support/helpers.sql
\pset format unaligned
\pset tuples_only on
CREATE TABLE cup AS
SELECT '{"items": ["Brazil", "Chile", "7"], "shares": [1], "utilities": [[1, -1, 0]]}'::mmnl_model AS model;

-- Each statement names one, however many rows and calls meet it.
SELECT count(mmnl_probability(model, 'Chile', name)), count(mmnl_probability(model, name, 'Chile'))
FROM cup, unnest(ARRAY['Brazil', 'Brasil', 'Brasil', 'Peru']) name;
\set VERBOSITY terse
SELECT mmnl_probability(model, 8, 7) FROM cup;
SELECT count(*) FROM cup, generate_series(1, 3) n, mmnl_predict(model, ARRAY['Chile', 'Peru' || n]);
SELECT count(mmnl_probability(model, 'Brazil', item)) FROM cup, mmnl_predict(model, ARRAY['Chile', NULL]);

-- An enum's labels can be renamed, so an index on what reads them could disagree with a scan.
SELECT coalesce(string_agg(proname, ', '), 'none') FROM pg_proc
WHERE proname LIKE 'mmnl\_%' AND prokind <> 'a' AND provolatile = 'i' AND prorettype <> 'internal'::regtype
  AND proargtypes::regtype[] && '{anycompatible, anycompatiblearray, anyelement, anyarray, "\"any\""}';
