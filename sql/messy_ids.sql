-- Blank ids, ids that look alike, and markers that pass for items.
\i test/support/helpers.sql
\pset format unaligned
\pset tuples_only on

-- A blank item, and JSON's null, give the same bytes as NULL.
CREATE TABLE calls AS SELECT unnest(ARRAY[
  'mmnl_rankings(1, ARRAY[a, x, b, x])', 'mmnl_top_k(1, ARRAY[x, x])', 'mmnl_top_k(1, ARRAY[a, x], ARRAY[x, b, a])',
  'mmnl_choices(1, x, ARRAY[a, b, x])', 'mmnl_pairs(1, a, x)', 'mmnl_pairs(1, x, a)', 'mmnl_pairs(1, x, x)',
  'mmnl_matches(1, x, a, 0.5)', 'mmnl_matches(1, a, x, 0)', 'mmnl_best_worst(1, x, b, ARRAY[a, b])',
  'mmnl_best_worst(1, a, x, ARRAY[a, b])', 'mmnl_best_worst(1, x, x, ARRAY[a, b])',
  'mmnl_rated_lists(1, ARRAY[a, x, b], ARRAY[1, 2, 3])', 'mmnl_ratings(1, x, 5)', 'mmnl_moments(ARRAY[a, x, b])',
  'mmnl_moments(ARRAY[a, x], ARRAY[b, a])', 'mmnl_score(m, x) IS NULL', 'mmnl_probability(m, a, x) IS NULL',
  'mmnl_probability(m, x, a) IS NULL', 'ARRAY(SELECT probability FROM mmnl_predict(m, ARRAY[x, a, b]))']) AS call;
CREATE TABLE models AS SELECT quiet_fit(mmnl_pairs(1, 1, 2)) AS m;
CREATE TYPE mark AS ENUM ('1', '2', '');
SELECT type, to_jsonb(blank), array_agg(call) FILTER (WHERE given <> meant OR meant ~ 'HINT') AS different
FROM (VALUES ('text', ''), ('text', E' \t\r\n'), ('varchar', ' '), ('char(3)', ''), ('name', ''), ('mark', ''),
             ('jsonb', '" "'), ('jsonb', 'null'), ('json', 'null')) v (type, blank), calls,
     format($$%s FROM models, (SELECT '1'::%2$s, '2'::%2$s, %%L::%2$s) v (a, b, x)$$, call, type) query,
     outcome(format(query, blank)) given, outcome(format(query, NULL)) meant
GROUP BY 1, 2 ORDER BY 1, 2;

-- A model that has a blank item goes on scoring it.
SELECT mmnl_score('{"items": ["", "a"], "shares": [1], "utilities": [[0, 0]]}', ''::text);

-- A blank respondent stays one person, with a warning. JSON's null is anonymous.
CREATE TABLE votes (voter text, winner text, loser text);
INSERT INTO votes VALUES ('', 'a', 'b'), ('', 'b', 'a'), ('x', 'a', 'b');
SELECT (mmnl_info(mmnl_fit(mmnl_pairs(voter, winner, loser), 1))).respondents FROM votes;
SELECT (mmnl_info(mmnl_fit(mmnl_pairs(NULLIF(trim(voter), ''), winner, loser), 1))).respondents FROM votes;
-- Also in a table so large that a fit holds only a sample of its people.
CREATE TABLE crowd AS
SELECT id % 2 AS bucket, mmnl_rankings(coalesce(nullif(id, 0)::text, ''), ARRAY[id % 3, (id + 1) % 3, 3 + id % 2, 5]) AS summary
FROM generate_series(0, 200000) id GROUP BY 1;
SET client_min_messages = warning;
SELECT (mmnl_info(mmnl_fit_table('crowd', 1))).respondents;
RESET client_min_messages;
SELECT mmnl_pairs('null'::jsonb, winner, loser)::text = mmnl_pairs(NULL, winner, loser)::text FROM votes;
SELECT outcome($$mmnl_ratings('null'::jsonb, 1, 1)$$);

-- Ids that differ by case or outer spaces are named, and the cure that the hint gives silences the warning.
CREATE TABLE cycles (ids text[]);
INSERT INTO cycles VALUES ('{Ann,ann,Bo}'), ('{ANN,Ann,Bo}'), ('{a," a","b ",b}'), (ARRAY['7', E'7\t']),
  ('{Émile,émile,Emile}'), ('{A,a,B,b,C,c,D,d,E,e}'), ('{"a b","a  b",AB}');
CREATE VIEW draws AS SELECT ids, a, b FROM cycles, unnest(ids) a, unnest(ids) b WHERE a <> b;
SET enable_hashagg = off;
\set VERBOSITY terse
SELECT (mmnl_info(mmnl_fit(mmnl_pairs(NULL, a, b), 1))).items FROM draws GROUP BY ids ORDER BY ids;
\set VERBOSITY default
SELECT (mmnl_info(mmnl_fit(mmnl_matches(voter, 1, 2, 0.5), 1))).respondents FROM unnest('{Ann,"ann "}'::text[]) voter;
SELECT (mmnl_info(mmnl_fit(mmnl_matches(lower(btrim(voter, E' \t\r\n')), 1, 2, 0.5), 1))).respondents
FROM unnest('{Ann,"ann "}'::text[]) voter;
\set VERBOSITY terse
SELECT count(*) FROM mmnl_compare((SELECT mmnl_pairs(NULL, a, b) FROM draws WHERE ids = '{Ann,ann,Bo}'), 1);
SELECT (mmnl_info(mmnl_fit(mmnl_moments(ARRAY[a, b]), 1))).items FROM draws WHERE ids = '{Ann,ann,Bo}';
\set VERBOSITY default
SELECT outcome(call) FROM unnest(ARRAY[
  $$mmnl_choices(NULL, 'ann', ARRAY['Ann', 'Bo'])$$, $$mmnl_top_k(NULL, ARRAY['Bo'], ARRAY['Ann', NULL, ' Bo'])$$,
  $$mmnl_survey_weights(mmnl_pairs('ann', 1, 2), ARRAY['Bo', 'Ann'], '{1,1}')$$]) call;

-- The commonest repeated id leads in no bucket, so only counts of every id can find it.
CREATE TABLE ballots AS
SELECT id % 4 AS bucket, id, CASE WHEN id / 4 % 5 < 2 THEN ARRAY['undervote', 'c' || id / 4 % 4, 'undervote']
                                  ELSE array_fill('c' || id % 4, ARRAY[4]) || 'undervote'::text END AS ranked
FROM generate_series(0, 3999) id;
CREATE TABLE chunks AS
SELECT bucket, mmnl_rankings(id, ranked) AS summary, mmnl_moments(ranked) AS moments FROM ballots GROUP BY bucket;
CREATE TABLE whole AS SELECT mmnl_rankings(id, ranked) AS summary, mmnl_moments(ranked) AS moments FROM ballots;
SELECT (mmnl_info(mmnl_fit(summary::text::mmnl_summary, 1))).items FROM whole;
\set VERBOSITY terse
SELECT (mmnl_info(mmnl_fit(moments::text::mmnl_moments, 1))).items FROM whole;
SELECT (mmnl_info(mmnl_fit_table('chunks', 1))).items;
SELECT mmnl_merge(c.summary)::text = min(w.summary::text), mmnl_merge(c.moments)::text = min(w.moments::text)
FROM chunks c, whole w;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT mmnl_rankings(id, ranked), mmnl_moments(ranked) FROM ballots;
SELECT mmnl_rankings(id, ranked) AS summary, mmnl_moments(ranked) AS moments FROM ballots \gset
SELECT summary::text = :'summary', moments::text = :'moments' FROM whole;

-- Each further rating of an item is a mended row, whether it agrees or not, and also across a merge.
SET max_parallel_workers_per_gather = 0;  -- or each worker may give the notice
CREATE TABLE stars (viewer int, film text, stars int);
INSERT INTO stars VALUES (1, 's', -1), (1, 's', 1), (1, 't', 0), (1, 'u', 1), (2, 't', 5), (2, 't', 5), (2, 't', 5),
  (2, 'u', 1), (2, 's', 9), (3, 'u', 1), (3, 'u', 2);
SELECT rows_used, rows_skipped, rows_mended, mended_repeated_items, (mmnl_info(mmnl_fit(summary, 1))).items
FROM (SELECT mmnl_ratings(viewer, film, stars) FROM stars UNION ALL
      SELECT mmnl_merge(part) FROM (SELECT mmnl_ratings(viewer, film, stars) FROM stars GROUP BY stars.stars) p (part)
     ) s (summary), mmnl_info(summary);

-- An error about a row names its respondent.
SELECT split_part(outcome(call), E'\n', 1) FROM unnest(ARRAY[
  $$mmnl_rankings('Ann', ARRAY[1, 2], -1)$$, $$mmnl_rankings(7, ARRAY[[1, 2], [3, 4]])$$,
  $$mmnl_top_k(7.0, ARRAY[1], ARRAY[2, 3])$$, $$mmnl_choices('"Ann"'::jsonb, 1, ARRAY[2, 3])$$,
  $$mmnl_matches(md5('')::uuid, 1, 2, 3)$$, $$mmnl_best_worst(7, 1, 1, ARRAY[1, 2])$$, $$mmnl_pairs(7, 1.5, 2)$$,
  $$mmnl_rated_lists(7, ARRAY[1, 2], ARRAY[1])$$, $$mmnl_ratings(7, 1, 'NaN')$$,
  $$mmnl_merge(s, 1e30) FROM (SELECT mmnl_pairs(7, 1, 2, 1e30)) p (s)$$, $$mmnl_matches(NULL, 1, 2, 3)$$]) call;
