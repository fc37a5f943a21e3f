-- A named argument out of its place would give the id column the type of another argument.
CREATE TEMP TABLE named AS
SELECT summary, mmnl_fit(summary, 1) AS model
FROM (SELECT mmnl_pairs(7, winner, loser) AS summary FROM (VALUES (1, 2), (1, 2), (2, 1)) v (winner, loser)) s;

SELECT r.* FROM named, mmnl_memberships(model, id_type => NULL::int, summary => summary) r;
\set VERBOSITY terse
SELECT r.* FROM named, mmnl_scores(id_type => NULL::text, model => model) r;
SELECT r.* FROM named, mmnl_wins(id_type => NULL::int, summary => summary) r;
SELECT r.* FROM named, mmnl_intervals(model, summary, id_type => NULL::text, level => 0.9) r;
SELECT r.* FROM named, mmnl_predict(model, membership => '{1}', shown => ARRAY['1', '2']) r;
SELECT r.* FROM named, mmnl_recommend(model, 1, exclude => ARRAY['1'], membership => NULL) r;

-- Also behind a view, in a subquery, and beside another function.
CREATE TEMP VIEW misplaced AS SELECT r.* FROM named, mmnl_scores(id_type => NULL::int, model => model) r;
TABLE misplaced;
SELECT (SELECT item FROM mmnl_scores(id_type => NULL::int, model => model) LIMIT 1) FROM named;
SELECT r.* FROM named, ROWS FROM (generate_series(1, 2), mmnl_scores(id_type => NULL::int, model => model)) r;

-- The others may come in any order.
SELECT respondent, pg_typeof(respondent)
FROM named, mmnl_memberships(summary => summary, model => model, id_type => NULL::int);
SELECT item, pg_typeof(item) FROM named, mmnl_recommend(model, membership => NULL, n => 1, exclude => ARRAY[1]);

-- No function lacks the check.
SELECT oid::regprocedure FROM pg_proc
WHERE proname LIKE 'mmnl%' AND proretset AND prosupport = 0
  AND proallargtypes && '{anyelement, anycompatible}'::regtype[]::oid[];
