-- Memberships against Bayes' rule in plain SQL over mmnl_scores.
CREATE SCHEMA memberships;
SET search_path = memberships, public;
SET jit = off;

CREATE TABLE taste AS
SELECT '{"items": [1, 2, 3, 4, 5, 6], "shares": [0.5, 0.3, 0.2],
         "utilities": [[2, 1, 0, 0, -1, -2], [-1, 0, 2, -2, 1, 0], [0, -2, -1, 1, 0, 2]]}'::mmnl_model AS model;
CREATE TABLE utilities AS SELECT s.* FROM taste, mmnl_scores(model, NULL::int) s;

-- Item 6 never shows, and item 7 is new to the model.
CREATE TABLE answers AS
SELECT respondent, array_replace(ranked::int[], 6, 7) AS ranked, 0.5 + respondent % 3 AS times
FROM taste, mmnl_simulate(model, 60, 3, 4, 1);

-- Every form of row here is a series of picks. A sign of -1 picks the worst.
CREATE TABLE picks AS
SELECT 'rankings' AS form, respondent, times, ranked[place] AS chosen, ranked[place:] AS shown, 1 AS sign
FROM answers, generate_series(1, 3) place
UNION ALL SELECT 'choices', respondent, times, ranked[1], ranked, 1 FROM answers
UNION ALL SELECT 'matches', respondent, times * 0.75, ranked[1], ranked[1:2], 1 FROM answers
UNION ALL SELECT 'matches', respondent, times * 0.25, ranked[2], ranked[1:2], 1 FROM answers
UNION ALL SELECT 'best_worst', respondent, times, ranked[1], ranked, 1 FROM answers
UNION ALL SELECT 'best_worst', respondent, times, ranked[4], ranked[2:], -1 FROM answers
UNION ALL SELECT 'ballots', respondent, times, ranked[1], '{1,2,3,4,5,6,7}', 1 FROM answers
UNION ALL SELECT 'ballots', respondent, times, ranked[2], array_remove('{1,2,3,4,5,6,7}', ranked[1]), 1 FROM answers;

CREATE TABLE summaries AS
SELECT 'rankings' AS form, mmnl_rankings(respondent, ranked, times) AS summary FROM answers
UNION ALL SELECT 'choices', mmnl_choices(respondent, ranked[1], ranked, times) FROM answers
UNION ALL SELECT 'matches', mmnl_matches(respondent, ranked[1], ranked[2], 0.75, times) FROM answers
UNION ALL SELECT 'best_worst', mmnl_best_worst(respondent, ranked[1], ranked[4], ranked, times) FROM answers
UNION ALL SELECT 'ballots', mmnl_top_k(respondent, ranked[1:2], times) FROM answers;

WITH joint AS (
  SELECT form, respondent, component, share * exp(sum(times * ln(p))) AS joint
  FROM picks, (SELECT DISTINCT component, share FROM utilities) c,
  LATERAL (SELECT sum(weight) FILTER (WHERE id = chosen) / sum(weight) AS p
           FROM (SELECT id, exp(sign * coalesce(utility, 0)) AS weight
                 FROM unnest(shown) id LEFT JOIN utilities u ON (u.item, u.component) = (id, c.component)) w) q
  GROUP BY form, respondent, component, share),
expected AS (
  SELECT form, respondent, component AS k, joint / sum(joint) OVER (PARTITION BY form, respondent) AS p,
         rank() OVER (PARTITION BY form, respondent ORDER BY joint DESC) = 1 AS likeliest
  FROM joint),
actual AS (SELECT form, m.* FROM taste, summaries, mmnl_memberships(model, summary, NULL::bigint) m)
SELECT form, count(membership) AS entries, max(abs(membership[k] - p)) < 1e-12 AS agree,
       bool_and(likeliest = (k = component) AND probability = membership[component]) AS names_the_likeliest
FROM expected FULL JOIN actual USING (form, respondent) GROUP BY form ORDER BY form;

SET extra_float_digits = -9;

-- Anonymous rows have no membership. A survey weight does not change one.
CREATE TABLE few AS
SELECT mmnl_pairs(who, winner, loser) AS summary
FROM (VALUES ('ann', 1, 6), ('bob', 6, 1), (NULL, 3, 4), ('new', 8, 9)) v (who, winner, loser);
SELECT m.* FROM taste, few, mmnl_memberships(model, summary) m;
SELECT m.* FROM taste, mmnl_memberships(model, mmnl_survey_weights(
  (SELECT mmnl_pairs(who, 1, 6) FROM unnest(ARRAY[1, 2]) who), ARRAY[1, 2], '{1,9}')) m;
SELECT m.* FROM taste, mmnl_memberships(model, (SELECT mmnl_pairs(NULL, 1, 2))) m;
SELECT (SELECT count(*) FROM taste, mmnl_memberships(model, NULL))
       + (SELECT count(*) FROM few, mmnl_memberships(NULL, summary))
       + (SELECT count(*) FROM taste, mmnl_memberships(model, (SELECT mmnl_pairs(1, 2, 2)))) AS rows;

-- Ratings in long form, a typed respondent, and named arguments.
SELECT pg_typeof(respondent), m.*
FROM taste, mmnl_memberships(model => model, summary => (
  SELECT mmnl_ratings('a0000000-0000-0000-0000-000000000001'::uuid, item, stars)
  FROM (VALUES (1, 5), (6, 2)) v (item, stars)), id_type => NULL::uuid) m;

-- A long history, utilities at the limit, and a component that nobody is in.
SELECT m.* FROM taste, mmnl_memberships(model, (SELECT mmnl_pairs(1, 3, 4, 1e9))) m;
SELECT * FROM mmnl_memberships(
  '{"items": [1, 2], "shares": [0.5, 0.5, 0], "utilities": [[5000, -5000], [4999.5, -4999.5], [-1, 1]]}',
  (SELECT mmnl_pairs(1, 2, 1)));
SELECT 1 / (1 + exp(-1::float8)) AS expected;

SET client_min_messages = warning;
DROP SCHEMA memberships CASCADE;
