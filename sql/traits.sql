-- Facts about people, against the logit written out in SQL.
\i test/support/helpers.sql
\i test/support/offers.sql
CREATE FUNCTION with_traits(summary mmnl_summary) RETURNS mmnl_summary LANGUAGE sql
  RETURN (SELECT mmnl_traits(summary, array_agg(person), 'age', array_agg(age), 'region', array_agg(region)) FROM people);
CREATE TABLE chunks AS
SELECT person % 3 AS bucket, screen,
       with_traits(mmnl_alternatives(person, screen, brand, bought, 'price', price, 'colour', colour, 'boxed', boxed)) AS summary
FROM offers GROUP BY 1, 2;
CREATE TABLE fitted AS
SELECT bare, summary, quiet_fit(summary, 2) AS model
FROM summary_of($$mmnl_alternatives(person, screen, brand, bought, 'price', price, 'colour', colour, 'boxed', boxed)$$) bare,
     with_traits(bare) summary;

-- Traits survive merges and dumps, and may be given one at a time or again.
SELECT summary::text = (SELECT mmnl_merge(c.summary)::text FROM chunks c) AS merged,
       summary::text = summary::text::mmnl_summary::text AS restored,
       summary::text = (SELECT mmnl_traits(mmnl_traits(bare, array_agg(person), 'region', array_agg(region), 'age', array_agg(thrifty)),
                                           array_agg(person::text), 'age', array_agg(age::numeric))::text FROM people) AS in_steps,
       mmnl_model_send(model) = mmnl_model_send(model::jsonb::mmnl_model) AS model_restored
FROM fitted;

CREATE TABLE priors AS SELECT people.*, mmnl_membership(model, 'age', age, 'region', region) AS prior FROM fitted, people;
SELECT max(abs(log_odds - expected)) - min(abs(log_odds - expected)) < 1e-9 AS logit_in_coefficients,
       abs(avg(prior[1]) - min((model::jsonb #>> '{shares,0}')::float8)) < 1e-6 AS share_is_average,
       abs(2 * coefficient_of(min(model::text)::mmnl_model, 1, 'age') - 0.1) < 0.03 AS near_truth
FROM fitted, priors, ln(prior[1] / prior[2]) log_odds,
     LATERAL (SELECT 2 * (age * coefficient_of(model, 1, 'age') + coefficient_of(model, 1, 'region', region))) e (expected);

-- Bayes' rule, from each person's prior and the chances of their picks.
CREATE TABLE joint AS
SELECT person, k, prior[k] * exp(sum(ln(chance))) AS joint
FROM (SELECT person, k, bought, mmnl_choice_probability(model, ARRAY[2 - k, k - 1], brand, 'price', price, 'colour', colour, 'boxed', boxed)
                                  OVER (PARTITION BY person, screen, k) AS chance
      FROM fitted, offers, generate_series(1, 2) k) chances JOIN priors USING (person)
WHERE bought GROUP BY person, k, prior;
CREATE VIEW exact AS SELECT person, sum(joint) AS total, sum(joint) FILTER (WHERE k = 1) / sum(joint) AS first FROM joint GROUP BY 1;
SELECT abs((mmnl_info(model)).log_likelihood - (SELECT sum(ln(total)) FROM exact)) < 1e-3 AS log_likelihood FROM fitted;
SELECT max(abs(membership[1] - first)) < 1e-5 AS everyone
FROM fitted, mmnl_memberships(model, summary, NULL::int) JOIN exact ON person = respondent;
SELECT max(abs(membership[1] - first)) < 1e-5 AS one_at_a_time
FROM fitted, exact, mmnl_memberships(model, (
  SELECT with_traits(mmnl_alternatives(person, screen, brand, bought, 'price', price, 'colour', colour, 'boxed', boxed))
  FROM offers WHERE person = exact.person))
WHERE person <= 10;
-- Without traits, people are placed from the shares.
SELECT abs(mmnl_log_likelihood(model, bare) - mmnl_log_likelihood((model::jsonb - 'traits' - 'central_shares')::mmnl_model, bare)) < 1e-9 AS by_shares
FROM fitted;

-- Units change nothing, and nor do buckets, each of which has one region.
SELECT max(abs(prior[1] - (mmnl_membership(other, 'age', 12 * age + 1e6, 'region', region))[1])) < 1e-6 AS unmoved
FROM priors, (SELECT quiet_fit(mmnl_traits((SELECT bare FROM fitted), array_agg(person), 'age', array_agg(12 * age + 1e6), 'region', array_agg(region)), 2)
              FROM people) o (other);
SELECT max(abs(prior[1] - (mmnl_membership(other, 'age', age, 'region', region))[1])) < 1e-3 AS by_buckets
FROM priors, mmnl_fit_table('chunks', 2, prior => 0.5) other;

-- Traits go with any aggregate, and those that cannot be measured are named.
SELECT kind, name, level FROM mmnl_coefficients((
  SELECT mmnl_fit(mmnl_traits(summary_of('mmnl_ratings(person, brand, utility)', '(SELECT DISTINCT ON (person, brand) * FROM offers WHERE slot < 4 ORDER BY person, brand, screen, slot) o'),
                              array_agg(person), 'age', array_agg(age), 'born', array_agg(2020 - age), 'planet', array_agg('Earth'::text)), 1)
  FROM people));
SELECT mmnl_plot(model) LIKE '%WHO IS IN IT%region: north%' AS plotted FROM fitted;

\a \t
SELECT outcome(format('mmnl_traits((SELECT bare FROM fitted), %s) IS NULL FROM people', arguments)) FROM unnest(ARRAY[
  $$array_agg(person), 'age', array_agg(nullif(age, CASE person WHEN 9 THEN age END))$$,
  $$array_agg(person) FILTER (WHERE person > 1), 'age', array_agg(age) FILTER (WHERE person > 1)$$,
  $$array_agg(person) || 5, 'age', array_agg(30) || 99$$,
  $$array_agg(person), 'age', ARRAY[1]$$,
  $$array_agg(person), 'age', min(age)$$,
  $$array_agg(person), 'age', array_agg('NaN'::real)$$,
  $$array_agg(person), 'age', array_agg(age), 'region'$$]) arguments;
SELECT outcome($$mmnl_fit(mmnl_merge(s), 2) FROM fitted, unnest(ARRAY[summary, (SELECT mmnl_pairs(999, 1, 2))]) s$$);
SELECT outcome(format('mmnl_membership(model, %s) FROM fitted', arguments))
FROM unnest(ARRAY[$$'age', 30$$, $$'age', 30, 'region', 'east'$$, $$'age', NULL, 'region', 'west'$$]) arguments;
