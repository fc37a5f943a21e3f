-- What a hierarchical model answers, against integrals in SQL. People here differ along one direction, z.
\pset format unaligned
CREATE TABLE truth (component, share, item, mean, loading) AS VALUES
  (1, 0.7, 'a', 1.0, 1.5), (1, 0.7, 'b', 0.0, -0.5), (1, 0.7, 'c', -1.0, -1.0),
  (2, 0.3, 'a', -1.0, 1.5), (2, 0.3, 'b', 2.0, -0.5), (2, 0.3, 'c', -1.0, -1.0);
CREATE TABLE written AS SELECT '{"items": ["a", "b", "c"], "shares": [0.7, 0.3], "utilities": [[1, 0, -1], [-1, 2, -1]],
  "attributes": [{"name": "price", "coefficients": [-1, -0.5]}],
  "covariance": {"directions": [[1.5, -0.5, -1, 0.5]]}}'::mmnl_model AS model;
CREATE VIEW kinds AS
SELECT component, z, share::float8 * exp(-z * z / 2) / sqrt(2 * pi()) / 10 AS prior, item, mean + loading * z AS utility,
       -1.0 / component + z / 2 AS per_price
FROM truth, (SELECT step / 10.0::float8 FROM generate_series(-60, 60) step) grid (z);

CREATE TABLE offers AS
SELECT who, task, item, (who * 7 + task * task * 3 + ascii(item) * (task + who)) % 4 / 2.0 AS price,
       item = chr(97 + (who + task / 3) % 3) AS chosen
FROM generate_series(1, 3) who, generate_series(1, 6) task, unnest('{a,b,c}'::text[]) item;
CREATE TABLE summaries AS
SELECT mmnl_alternatives(who, task, item, chosen, 'price', price) FILTER (WHERE task <= 4) AS known,
       mmnl_alternatives(who, task, item, chosen, 'price', price) FILTER (WHERE task > 4) AS held_out FROM offers;
CREATE TABLE chances AS
SELECT *, weight / sum(weight) OVER (PARTITION BY who, task, component, z) AS chance
FROM (SELECT *, exp(utility + per_price * price) AS weight FROM offers JOIN kinds USING (item)) weighed;
CREATE TABLE posterior AS
SELECT *, joint / sum(joint) OVER (PARTITION BY who) AS weight
FROM (SELECT who, component, z, prior * exp(sum(ln(chance))) AS joint FROM chances WHERE chosen AND task <= 4
      GROUP BY who, component, z, prior) joints;
CREATE TABLE placed AS SELECT respondent AS who, membership FROM written, summaries, mmnl_memberships(model, known, 0);

SELECT abs(mmnl_log_likelihood(model, known) - (SELECT sum(ln(total)) FROM (SELECT sum(joint) AS total FROM posterior GROUP BY who) t))
       < 0.03 AS log_likelihood
FROM written, summaries;
SELECT max(abs(membership[1] - first)) < 0.02 AS memberships
FROM placed JOIN (SELECT who, sum(weight) AS first FROM posterior WHERE component = 1 GROUP BY who) p USING (who);
SELECT count(*), max(abs(i.utility - mean)) < 0.08 AS utilities, max(abs(std_error - sqrt(square - mean ^ 2))) < 0.08 AS errors
FROM written, summaries, mmnl_individuals(model, known, 0) i
JOIN (SELECT who, term, sum(weight * value) / sum(weight) AS mean, sum(weight * value ^ 2) / sum(weight) AS square
      FROM posterior JOIN kinds USING (component, z), LATERAL (VALUES (item, utility), ('price', per_price)) v (term, value)
      GROUP BY who, term) p ON (who, term) = (respondent, coalesce(item, name));

CREATE VIEW expected AS
SELECT who, task, item, chosen, price, sum(p.weight * chance) AS personal, sum(prior * chance) AS anybody,
       sum(prior * chance) FILTER (WHERE component = 2) / 0.3 AS second
FROM chances JOIN posterior p USING (who, component, z) WHERE task > 4 GROUP BY who, task, item, chosen, price;
SELECT max(abs(a - personal)) < 0.025 AS personal, max(abs(b - anybody)) < 0.01 AS anybody, max(abs(c - second)) < 0.01 AS second
FROM (SELECT e.*, mmnl_choice_probability(model, membership, item, 'price', price) OVER task AS a,
             mmnl_choice_probability(model, NULL, item, 'price', price) OVER task AS b,
             mmnl_choice_probability(model, '{0,1}', item, 'price', price) OVER task AS c
      FROM written, expected e JOIN placed USING (who) WINDOW task AS (PARTITION BY who, task)) found;
SELECT answers, abs(with_known.log_likelihood - personal) < 0.05 AS personal, hit_rate = hits AS hits,
       abs((mmnl_evaluate(model, held_out)).log_likelihood - anybody) < 0.02 AS anybody,
       round(exp(chance_log_likelihood)::numeric, 6) AS chance, round(chance_hit_rate::numeric, 6) AS chance_hits
FROM written, summaries, mmnl_evaluate(model, held_out, known) with_known,
     (SELECT avg(ln(personal)) AS personal, avg(ln(anybody)) AS anybody, avg((place = 1)::int::float8) AS hits
      FROM (SELECT *, rank() OVER (PARTITION BY who, task ORDER BY personal DESC) AS place FROM expected) e WHERE chosen) t;

-- The functions that take no attributes.
SELECT max(abs(mmnl_probability(model, 'a', 'c', membership) - chance)) < 0.02 AS probability,
       max(abs((mmnl_outcomes(model, 'a', 'c', membership, 'price', 2)).win - dearer)) < 0.02 AS outcomes
FROM written, placed JOIN (
  SELECT who, sum(weight / (1 + exp(c.utility - a.utility))) AS chance,
         sum(weight / (1 + exp(c.utility - a.utility - 2 * a.per_price))) AS dearer
  FROM posterior JOIN kinds a USING (component, z) JOIN kinds c USING (component, z)
  WHERE (a.item, c.item) = ('a', 'c') GROUP BY who) p USING (who);
SELECT max(abs(mmnl_score(model, item) - chance)) < 0.01 AS scores, max(abs(probability - chance)) < 0.01 AS picks
FROM written, mmnl_predict(model, '{a,b,c}'::text[]) JOIN (
  SELECT item, sum(prior * first) AS chance
  FROM (SELECT *, exp(utility) / sum(exp(utility)) OVER (PARTITION BY component, z) AS first FROM kinds) k GROUP BY item) p USING (item);
SELECT who, array_agg(item ORDER BY rank), bool_and(score = mmnl_score(model, item, membership)) AS same,
       abs(sum(score) - 1) < 1e-5 AS whole
FROM written, placed, mmnl_recommend(model, 3, membership) GROUP BY who ORDER BY who;
SELECT name, spread FROM written, mmnl_coefficients(model) WHERE component = 1;

-- A person is placed by their own rows, and their personal part serves only its own model.
SELECT bool_and(abs(alone - together) < 1e-3) AS alone
FROM written, placed, mmnl_memberships(model, (
       SELECT mmnl_alternatives(who, task, item, chosen, 'price', price) FROM offers WHERE who = 2 AND task <= 4)) m,
     unnest(m.membership, placed.membership) entries (alone, together) WHERE who = 2;
SELECT bool_and(mmnl_score(other, 'a', membership) = mmnl_score(other, 'a', membership[1:2])) AS by_probabilities
FROM placed, written, LATERAL (VALUES (replace(model::text, '1.5', '1.25')::mmnl_model),
                                      ((model::text::jsonb - 'covariance')::text::mmnl_model)) others (other);
SELECT bool_and(mmnl_score(model::text::mmnl_model, 'a', membership::text::float8[]) = mmnl_score(model, 'a', membership)) AS as_text
FROM placed, written;
\set VERBOSITY terse
SELECT mmnl_score(model, 'a', membership[1:5]) FROM written, placed;
SELECT mmnl_score(model, 'a', membership[1:5] || '{NaN,0,1}'::float8[]) FROM written, placed;
SELECT mmnl_recommend(model, 1, membership || '{-1,1,0,0}'::float8[]) FROM written, placed;
SELECT mmnl_score('{"items": ["a", "b"], "shares": [1], "utilities": [[1, -1]]}', 'a', membership) FROM placed;
SELECT '{"items": ["a", "b"], "shares": [1], "utilities": [[1, -1]], "covariance": {"directions": [[1]]}}'::mmnl_model;
SELECT '{"items": ["a", "b"], "shares": [1], "utilities": [[1, -1]], "covariance": {"own_variances": [1, -1]}}'::mmnl_model;
SELECT count(*) FROM mmnl_individuals(
  (SELECT json_build_object('items', array_agg(item), 'shares', ARRAY[1], 'utilities', ARRAY[array_agg(0)])::text::mmnl_model
   FROM generate_series(1, 10000) item),
  (SELECT mmnl_pairs(who, 1, 2) FROM generate_series(1, 2001) who));
\set VERBOSITY default

-- Without a spread, a person is a mix of the components.
CREATE TABLE finite AS SELECT '{"items": ["a", "b", "c"], "shares": [0.5, 0.5], "utilities": [[1, 0, -1], [-1, 0, 1]]}'::mmnl_model AS model;
SELECT item, round(utility::numeric, 4) AS utility, round(std_error::numeric, 4) AS std_error,
       round((tanh(1) * (ascii('b') - ascii(item)))::numeric, 4) AS by_hand
FROM finite, mmnl_individuals(model, (SELECT mmnl_pairs(1, 'a'::text, 'c')));
-- A draw has no hit, equals share one, a ballot is among all items, and `times` counts.
SELECT form, answers, round(log_likelihood::numeric, 4) AS log_likelihood,
       abs(log_likelihood * answers - mmnl_log_likelihood(model, summary)) < 1e-9 AS as_a_whole,
       round(hit_rate::numeric, 4) AS hit_rate, round(exp(-chance_log_likelihood)::numeric, 4) AS one_in,
       round(chance_hit_rate::numeric, 4) AS chance_hit_rate
FROM finite, (VALUES ('draw', (SELECT mmnl_matches(NULL, 'a'::text, 'b', 0.5))),
                     ('equals', (SELECT mmnl_pairs(NULL, 'a'::text, 'c', 3))),
                     ('ballot', (SELECT mmnl_top_k(NULL, '{b}'::text[]))),
                     ('tie', (SELECT mmnl_rated_lists(NULL, '{a,b,c}'::text[], '{5,1,5}'::float8[]))),
                     ('worst', (SELECT mmnl_best_worst(NULL, NULL, 'a', '{a,b,c}'::text[])))) v (form, summary),
     mmnl_evaluate(model, summary);
SET client_min_messages = warning;
DROP TABLE truth, written, offers, summaries, chances, posterior, placed, finite CASCADE;
