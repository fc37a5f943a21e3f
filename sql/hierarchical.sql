-- Hierarchical fits against the truth of simulations, with a full covariance and with a catalogue's.
\pset format unaligned
SET client_min_messages = warning;
CREATE TABLE truths AS
SELECT items, json_build_object(
         'items', array_agg(item), 'shares', ARRAY[1], 'utilities', ARRAY[array_agg(2.0 * item / items)],
         'covariance', json_build_object('directions', ARRAY[array_agg(item % 2 * 2 - 1)],
                                         'own_variances', array_agg(0.5)))::text::mmnl_model AS truth
FROM unnest('{6,40}'::int[]) items, generate_series(1, items) item GROUP BY items;
CREATE TABLE answers AS
SELECT items, respondent, ranked, row_number() OVER (PARTITION BY items, respondent) > 12 AS is_held_out
FROM truths, mmnl_simulate(truth, 600, 14, 4) s (respondent, component, ranked);
CREATE TABLE fits AS
SELECT *, mmnl_fit(known, method => 'hierarchical') AS model
FROM truths JOIN (SELECT items, mmnl_rankings(respondent, ranked) FILTER (WHERE NOT is_held_out) AS known,
                         mmnl_rankings(respondent, ranked) FILTER (WHERE is_held_out) AS held_out
                  FROM answers GROUP BY items) s USING (items);

SELECT fits.items, components, method, converged, abs(log_likelihood / mmnl_log_likelihood(model, known) - 1) < 1e-3 AS reported,
       mmnl_model_send(model::text::mmnl_model) = mmnl_model_send(model) AS as_text
FROM fits, mmnl_info(model) ORDER BY 1;
SELECT items, fitted.log_likelihood > best.log_likelihood - 0.02 AS as_good_as_the_truth,
       fitted.log_likelihood > finite.log_likelihood + 0.2 AS better_than_one_ranking
FROM fits, mmnl_evaluate(model, held_out, known) fitted, mmnl_evaluate(truth, held_out, known) best,
     mmnl_evaluate(mmnl_fit(known, 1), held_out, known) finite ORDER BY 1;
-- The items share most of their error, so one data set shows only its size. A study counts the coverage.
SELECT items, sqrt(avg(((i.utility - t.utility) / std_error) ^ 2)) < 2 AS within_their_errors, max(std_error) < 0.15 AS narrow
FROM fits, mmnl_intervals(model, known) i JOIN mmnl_scores(truth) t USING (item) GROUP BY 1 ORDER BY 1;
-- Scores and individual utilities put a person's items in one order.
SELECT items, bool_and(rank = place) AS one_order
FROM fits, LATERAL (SELECT mmnl_rankings(respondent, ranked) FROM answers WHERE answers.items = fits.items AND respondent = 1) s (own),
     mmnl_memberships(model, own), mmnl_recommend(model, 5, membership)
     JOIN LATERAL (SELECT item, rank() OVER (ORDER BY utility DESC) AS place FROM mmnl_individuals(model, own)) i USING (item)
GROUP BY 1 ORDER BY 1;

-- A refit continues from `previous`, and a table of summaries gives what their merge does.
SELECT fits.items, start, abs(log_likelihood / (mmnl_info(model)).log_likelihood - 1) < 2e-3 AS same
FROM fits, mmnl_info(mmnl_fit(known, method => 'hierarchical', previous => model)) ORDER BY 1;
CREATE TABLE buckets AS
SELECT respondent % 3 AS bucket, mmnl_rankings(respondent, ranked) AS summary
FROM answers WHERE items = 6 AND NOT is_held_out GROUP BY 1;
SELECT abs(log_likelihood - (mmnl_info(model)).log_likelihood) < 3 AS from_a_table
FROM fits, mmnl_info(mmnl_fit_table('buckets', method => 'hierarchical')) WHERE fits.items = 6;

-- Two kinds of people by age, each of whom minds the price in their own way. The old count three times.
SELECT setseed(0.5);
CREATE TABLE people AS
SELECT who, who % 2 AS is_old, -1.5 + 0.7 * sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()) AS per_price
FROM generate_series(1, 600) who;
CREATE TABLE offers AS
SELECT who, task, item, cents,
       (item - 2) * (is_old * 4 - 2) + per_price * cents / 100 - ln(-ln(1 - random())) AS liking
FROM (SELECT *, 300 * random() AS cents FROM people, generate_series(1, 10) task, generate_series(1, 3) item) shown;
CREATE TABLE conjoint AS
SELECT summary, mmnl_fit(summary, 2, 'hierarchical') AS model
FROM (SELECT array_agg(who) AS ids, array_agg(is_old) AS ages, array_agg(1 + 2.0 * is_old)::float8[] AS weights FROM people) p,
     (SELECT mmnl_alternatives(who, task, item, liking, 'cents', cents) AS plain FROM offers) o,
     mmnl_survey_weights(mmnl_traits(plain, ids, 'is_old', ages), ids, weights) summary;
SELECT component, abs(100 * coefficient + 1.5) < 0.2 AS price, abs(100 * spread - 0.7) < 0.15 AS spread,
       100 * std_error BETWEEN 0.03 AND 0.1 AS error
FROM conjoint, mmnl_coefficients(model, summary) WHERE name = 'cents';
SELECT round(share::numeric, 2) AS share, round((mmnl_membership(model, 'is_old', 1))[1]::numeric, 1) AS of_the_old
FROM conjoint, mmnl_scores(model) WHERE component = 1 AND rank = 1;
SELECT corr(utility, per_price) > 0.75 AS own_prices
FROM conjoint, mmnl_individuals(model, summary, 0) JOIN people ON who = respondent WHERE name = 'cents';

-- Attributes that move together, in a catalogue: people's own coefficients still predict.
SELECT own.log_likelihood > alike.log_likelihood + 0.02 AND own.log_likelihood > -1 AS with_a_catalogue
FROM (SELECT mmnl_alternatives(who, task, abs(hashint4(who * 99 + task * 3 + item)) % 70, liking, 'cents', cents, 'rounded', round(cents / 50), 'place', item) AS summary
      FROM offers WHERE task <= 8) known,
     (SELECT mmnl_alternatives(who, task, abs(hashint4(who * 99 + task * 3 + item)) % 70, liking, 'cents', cents, 'rounded', round(cents / 50), 'place', item) AS summary
      FROM offers WHERE task > 8) held_out,
     mmnl_evaluate(mmnl_fit(known.summary, 1, 'hierarchical'), held_out.summary, known.summary) own,
     mmnl_evaluate(mmnl_fit(known.summary, 1), held_out.summary) alike;

SELECT mmnl_fit(mmnl_pairs(who, who * n % 5, (who * n + 1 + n % 3) % 5, 1e20), method => 'hierarchical')
FROM generate_series(1, 30) who, generate_series(1, 8) n;
SELECT mmnl_fit(mmnl_pairs(NULL, a, a % 5 + 1), method => 'hierarchical') FROM generate_series(1, 5) a;
DROP TABLE truths, answers, fits, buckets, people, offers, conjoint;
