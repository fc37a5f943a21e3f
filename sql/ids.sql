-- Every type of id gives the same fit, and joins back.
\i test/support/helpers.sql
CREATE TYPE size AS ENUM ('XL', 'S', 'é', 'NULL', 'a,b', 'M');
CREATE DOMAIN serial_key AS bigint CHECK (VALUE > 0);
CREATE DOMAIN label AS text;
CREATE DOMAIN nested AS label;
CREATE DOMAIN known_size AS size;
CREATE DOMAIN int_list AS int[];
CREATE TABLE kinds (type text, ids text[]);
INSERT INTO kinds VALUES
  ('smallint', '{900,7,42,-32768,32767,0}'),
  ('integer', '{900,7,42,-2147483648,2147483647,-1}'),
  ('bigint', '{9223372036854775807,-9223372036854775808,4294967296,4294967297,0,1}'),
  ('uuid', ARRAY(SELECT md5(i::text)::uuid::text FROM generate_series(1, 6) i)),
  ('size', enum_range(NULL::size)::text[]),
  ('known_size', enum_range(NULL::size)::text[]),
  ('text', ARRAY['it''s "quoted"', 'a,b', 'crème brûlée', 'NULL', '""', E'{back\\slash}\n']),
  ('text', ARRAY['7', '07', ' 7', '7 ', 'a', 'A']),
  ('text', ARRAY(SELECT repeat('long ', 1000) || i FROM generate_series(1, 6) i)),
  ('varchar(9)', '{日本,😀,x,"x ",-,"NULL"}'),
  ('char(5)', '{a,bb,c,é,eeeee," f"}'),
  ('name', '{pg_class,b,c,d,e,é}'),
  ('serial_key', '{900,7,42,1,2,5000000000}'),
  ('nested', '{f,e,d,c,b,a}'),
  ('numeric', '{900,0,-7,100000000000000000000000000001,100000000000000000000000000002,10}'),
  ('float8', '{900,0,-7,4294967296,4294967297,10}'),
  ('float4', '{900,0,-7,123456,1,10}');
CREATE TABLE answers AS SELECT * FROM draw_answers(6, 20);
INSERT INTO forms VALUES ('ratings', 'mmnl_ratings(respondent, ranked[1], ratings[2] + outcome)');
ALTER TABLE forms ADD model mmnl_model;
UPDATE forms SET model = quiet_fit(outcome(call || ' FROM answers')::mmnl_summary);

-- Renames items and respondents alike, stores them in a table, and joins the scores back in their own type.
CREATE FUNCTION renamed(type text, ids text[]) RETURNS TABLE (joined bigint, gap float8) LANGUAGE plpgsql AS $$
DECLARE
  form forms;
BEGIN
  EXECUTE format('CREATE TABLE names AS SELECT id::%s, number FROM unnest($1) WITH ORDINALITY u (id, number)', type)
    USING ids;
  CREATE TABLE typed AS
  SELECT (SELECT id FROM names WHERE number = respondent) AS respondent, outcome, ratings, times,
         ARRAY(SELECT id FROM names WHERE number = ANY (ranked) ORDER BY array_position(ranked, number::int)) AS ranked,
         ARRAY(SELECT id FROM names WHERE number = ANY (shown)) AS shown
  FROM answers;
  FOR form IN SELECT * FROM forms LOOP
    RETURN QUERY EXECUTE format(
      'SELECT count(*), max(abs(s.utility - utility_of($1, number::text)))
       FROM mmnl_scores((SELECT quiet_fit(%s) FROM typed), NULL::%s) s JOIN names ON ARRAY[id] = ARRAY[item]',
      form.call, type) USING form.model;
  END LOOP;
  DROP TABLE names, typed;
END $$;
SELECT type, r.*
FROM kinds,
     LATERAL (SELECT count(*) AS forms, min(joined) AS joined, max(gap) < 1e-7 AS same_fit FROM renamed(type, ids)) r;

-- An id is its text, whatever its type, and comes back as that text.
SELECT count(*), bool_and(outcome(format(
  'mmnl_rankings(ids[1], ids)::text = mmnl_rankings(ids[1]::text, texts)::text AND
   mmnl_survey_weights(mmnl_pairs(ids[1], 1, 2), min(ids::text)::%2$s[], ''{1,2,3,4,5,6}'') IS NOT NULL
   FROM CAST(%1$L AS %2$s[]) ids, LATERAL (SELECT array_agg(id::text) AS texts FROM unnest(ids) id) t',
  ids, type))::boolean) AS same
FROM kinds;
SELECT item_a, item_b, pg_typeof(item_a) FROM mmnl_wins((SELECT mmnl_pairs(1, 'S'::size, 'XL')), NULL::size);
SELECT item, pg_typeof(item) FROM mmnl_scores((SELECT quiet_fit(mmnl_pairs('someone', 5000000000, 7::smallint))));
SELECT * FROM mmnl_scores((SELECT quiet_fit(mmnl_pairs(1, 'seven', '7'))), NULL::int);

-- Arrays with other lower bounds, of a domain, and built up in PL/pgSQL.
CREATE FUNCTION rebased(list anyarray, lower int) RETURNS anyarray LANGUAGE plpgsql AS $$
DECLARE
  result list%TYPE;
BEGIN
  FOR place IN 1 .. cardinality(list) LOOP
    result[lower + place - 1] := list[place];
  END LOOP;
  RETURN result;
END $$;
SELECT mmnl_rankings(respondent, rebased(ranked, 0))::text = mmnl_rankings(respondent, ranked)::text AS rankings,
       mmnl_top_k(respondent, rebased(ranked[1:2]::text[], -5), rebased(shown::text[], 7))::text
         = mmnl_top_k(respondent, ranked[1:2], shown)::text AS top_k,
       mmnl_rated_lists(respondent, rebased(ranked, 0), rebased(ratings, 3))::text
         = mmnl_rated_lists(respondent, ranked, ratings)::text AS rated_lists,
       mmnl_choices(respondent, ranked[1]::bigint, rebased(shown, 2)::int_list)::text
         = mmnl_choices(respondent, ranked[1], shown)::text AS choices,
       mmnl_rankings(ranked::int_list)::text = mmnl_rankings(NULL::numeric, ranked)::text AS domain
FROM answers;

-- A whole number is its digits, and a JSON scalar has no quotes, in every function that takes or returns ids.
CREATE TABLE spellings (type text, given text[], meant text[]);
INSERT INTO spellings VALUES
  ('numeric', '{1.0,2.000,-0.0,1e3}', '{1,2,0,1000}'), ('numeric(10,2)', '{1,2,-3,40}', '{1,2,-3,40}'),
  ('float8', '{1,-0,1e15,9007199254740992}', '{1,0,1000000000000000,9007199254740992}'),
  ('float4', '{1,-0,1e7,-16777216}', '{1,0,10000000,-16777216}'),
  ('jsonb', ARRAY['"a \"b\""', '2.0', 'true', '"07"'], ARRAY['a "b"', '2', 'true', '07']),
  ('json', ARRAY['"\u00e9"', ' -2e1 ', '"null"', '"1.5"'], '{é,-20,"null",1.5}');
CREATE TABLE calls AS SELECT unnest(ARRAY[
  'mmnl_rankings(ids[1], ids)', 'mmnl_top_k(ids[2], ids[1:2], ids)', 'mmnl_pairs(ids[3], ids[1], ids[4])',
  'mmnl_best_worst(ids[4], ids[2], ids[3], ids)', 'mmnl_ratings(ids[1], ids[2], 5)', 'mmnl_moments(ids)',
  'mmnl_moments(ids[1:2], ids[3:4])', 'mmnl_survey_weights(summary, ids, ''{1,2,3,4}'')', 'mmnl_score(model, ids[2])',
  'mmnl_probability(model, ids[1], ids[4])', 'ARRAY(SELECT probability FROM mmnl_predict(model, ids))',
  'ARRAY(SELECT mmnl_score(model, item) FROM mmnl_recommend(model, 4, NULL, ids[1:1]))',
  'ARRAY(SELECT mmnl_score(model, item) FROM mmnl_scores(model, ids[1]))',
  'ARRAY(SELECT mmnl_probability(model, item_a, item_b) FROM mmnl_wins(summary, ids[1]))',
  '(SELECT mmnl_pairs(respondent, 1, 2) FROM mmnl_memberships(model, summary, ids[1]))']) AS call;
SELECT type, count(*) AS calls,
       array_agg(call) FILTER (WHERE typed <> plain OR typed IS NULL OR typed ~ 'HINT') AS different
FROM spellings, calls, LATERAL (SELECT mmnl_rankings(id, meant) FROM unnest(meant) id) s (summary),
     format('%s FROM (SELECT %%L::%%s[], %L::mmnl_summary, %L::mmnl_model) v (ids, summary, model)',
            call, summary, quiet_fit(summary)) query,
     outcome(format(query, given, type)) typed, outcome(format(query, meant, 'text')) plain
GROUP BY type ORDER BY type;
SELECT item FROM mmnl_scores((SELECT quiet_fit(mmnl_rankings(ARRAY['a', '-7', '07', 'true', 'null']))), NULL::jsonb);

-- Other values are refused, with a way out.
\pset format unaligned
\pset tuples_only on
SELECT outcome(call) FROM unnest(ARRAY[
  'mmnl_pairs(1, 1.50, 2)', 'mmnl_rankings(ARRAY[1, 2.5]::float8[])', $$mmnl_pairs('NaN'::float4, 1, 2)$$,
  $$mmnl_pairs(1, 'NaN'::numeric, 2)$$, 'mmnl_pairs(1, 1e17::float8, 2)', 'mmnl_pairs(1, 2e7::float4, 2)',
  'mmnl_pairs(current_date, 1, 2)',
  'mmnl_pairs(ARRAY[1], 1, 2)', 'mmnl_pairs(ROW(1, 2), 1, 2)', 'mmnl_pairs(1, true, false)',
  'mmnl_pairs(1, ARRAY[1], ARRAY[2])', $$mmnl_pairs(1, '[1]'::jsonb, '2')$$, $$mmnl_pairs('{}'::json, 1, 2)$$,
  'mmnl_survey_weights(mmnl_pairs(1, 1, 2), ARRAY[1.1], ARRAY[1])']) call;
