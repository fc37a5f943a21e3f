CREATE TABLE truth AS
SELECT '{"items": ["a", "b", "c", "d", "e", "f"], "shares": [0.5, 0.3, 0.2],
         "utilities": [[2.5, 1.5, 0.5, -0.5, -1.5, -2.5], [-2, 0, 2, -1, 1, 0], [0, -2, -1, 2, -1, 2]]}'::mmnl_model AS model;
CREATE TABLE answers AS SELECT a.* FROM truth, mmnl_simulate(model, 1500, 1, 6, 1) a;
CREATE TABLE raw AS SELECT mmnl_rankings(ranked) AS s FROM answers;
CREATE TABLE candidates AS SELECT c.* FROM raw, mmnl_compare(s, 5) c;

SELECT components, recommended, held_out_log_likelihood < log_likelihood AS is_held_out,
       log_likelihood > lag(log_likelihood, 1, '-Infinity') OVER (ORDER BY components) - 0.5 AS rises,
       abs(log_likelihood - mmnl_log_likelihood(model, s)) < 1e-6 AND bic = (mmnl_info(model)).bic
         AND smallest_share = (SELECT min(share) FROM mmnl_scores(model)) AS describes_model
FROM candidates, raw ORDER BY components;

-- Entropy from its definition.
SELECT abs(entropy - 1 - (SELECT sum(p * ln(p)) / (1500 * ln(3))
                          FROM mmnl_memberships(model, (SELECT mmnl_rankings(respondent, ranked) FROM answers)),
                               unnest(membership) p)) < 1e-9 AS entropy_matches
FROM candidates WHERE components = 3;

-- Two halves of the people find the same three groups.
SELECT components, stability > 0.9 AS is_stable FROM candidates WHERE components IN (1, 3) ORDER BY 1;
SELECT components, recommended FROM raw, mmnl_compare(s, 2);

-- The default fit chooses by the same rule.
SELECT (mmnl_info(mmnl_fit(s))).components FROM raw;
\set VERBOSITY terse

-- Counted rows give the same bits. Another seed deals other folds.
SELECT bool_and(c.held_out_log_likelihood = r.held_out_log_likelihood AND c.model::jsonb -> 'utilities' = r.model::jsonb -> 'utilities')
FROM mmnl_compare((SELECT mmnl_rankings(NULL, ranked, n) FROM (SELECT ranked, count(*) AS n FROM answers GROUP BY 1) q), 5) c
JOIN candidates r USING (components);
SELECT c.held_out_log_likelihood <> r.held_out_log_likelihood AS differs, (mmnl_info(p.model)).prior
FROM raw, mmnl_compare(s, 1, seed => 1) c JOIN candidates r USING (components), mmnl_compare(s, 1, prior => 2) p;

-- A previous model gives its number unless told to choose, and never sways the choice.
SELECT (mmnl_info(mmnl_fit(s, 0, previous => model))).components FROM raw, candidates WHERE components IN (1, 5);

-- The spectral method takes the same number, and settles for one where the moments identify no more.
SELECT i.components, i.method
FROM mmnl_info(mmnl_fit((SELECT mmnl_rankings(respondent, ranked) FROM truth, mmnl_simulate(model, 10000, 12, 2, 1)),
                        method => 'spectral')) i;
SELECT i.components, i.method
FROM mmnl_info(mmnl_fit((SELECT mmnl_rankings(ranked[:3]) FROM answers), method => 'spectral')) i;

-- Two camps, also with huge and fractional counts, and with people of no weight.
SELECT (mmnl_info(mmnl_fit(mmnl_matches(p, 'a'::text, 'b', p % 2, 10)))).components FROM generate_series(1, 40) p;
SELECT times, (mmnl_info(mmnl_fit(mmnl_rankings(NULL, ranked, times)))).components
FROM (VALUES (ARRAY[1, 2, 3, 4]), (ARRAY[4, 3, 2, 1])) r(ranked), unnest(ARRAY[40.5, 1e12, 1e30]::float8[]) times
GROUP BY times ORDER BY times;
SELECT (mmnl_info(mmnl_fit(mmnl_survey_weights(mmnl_matches(p, 'a'::text, 'b', p % 2, 10), array_agg(p),
                                               array_agg((p % 2 * p)::float8))))).components
FROM generate_series(1, 40) p;

-- People who all agree are one component, however many they are.
SELECT times, (mmnl_info(mmnl_fit(mmnl_rankings(p, ARRAY[1, 2, 3], times)))).components
FROM generate_series(1, 30) p, unnest(ARRAY[1, 1e12]::float8[]) times GROUP BY times ORDER BY times;

-- Where more than one component cannot be told apart, the choice is one.
\set VERBOSITY default
CREATE TABLE thin AS
SELECT 'single pairs' AS name, mmnl_pairs(NULL, p % 3, (p + 1) % 3) AS s FROM generate_series(1, 30) p
UNION ALL SELECT 'one judge', mmnl_pairs(1, p % 3, (p + 1) % 3) FROM generate_series(1, 30) p
UNION ALL SELECT 'two people', mmnl_rankings(r) FROM (VALUES (ARRAY[1, 2, 3]), (ARRAY[3, 2, 1])) v(r);
SELECT name, (mmnl_info(mmnl_fit(s))).components FROM thin;
SELECT name, components, held_out_log_likelihood IS NULL AS none_held_out, recommended FROM thin, mmnl_compare(s, 3);

SELECT * FROM mmnl_compare(NULL, 3);
SELECT * FROM raw, mmnl_compare(s, NULL);
SELECT * FROM raw, mmnl_compare(s, 0);
SELECT * FROM raw, mmnl_compare(s, 65);
SELECT * FROM raw, mmnl_compare(s, 2, prior => -1);

DROP TABLE truth, answers, raw, candidates, thin;

-- When everyone agrees, one component is the choice.
SET client_min_messages = error;
SELECT (mmnl_info(mmnl_fit(mmnl_pairs(n % 20000, least(a, b), greatest(a, b))))).components
FROM (SELECT n, abs(hashint4(n) % 500) AS a, abs(hashint4(-n) % 500) AS b FROM generate_series(1, 200000) n) pairs;

-- Two segments in a conjoint. Six picks from each of 300 people would not tell them from a smooth spread.
\i test/support/helpers.sql
\set people 1200
\i test/support/offers.sql
SELECT (mmnl_info(mmnl_fit(mmnl_alternatives(person, screen, brand, bought,
                                             'price', price, 'colour', colour, 'boxed', boxed)))).components
FROM offers;
