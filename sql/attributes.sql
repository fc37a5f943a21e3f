-- Models with attributes, against the logit written out in SQL.
\i test/support/helpers.sql
\i test/support/offers.sql

-- `item` is the expression for the item, and `arguments` the attributes, for the aggregate and the simulator alike.
CREATE TABLE designs (design text, item text, arguments text);
INSERT INTO designs VALUES
  ('conjoint', 'NULL::int', $$'price', price, 'colour', colour, 'boxed', boxed$$),
  ('brands', 'brand', $$'price', price, 'colour', colour, 'boxed', boxed$$),
  ('named none', 'coalesce(brand, 0)', $$'price', price, 'colour', colour, 'boxed', boxed$$),
  ('unbranded', 'nullif(brand, 1)', $$'price', price, 'colour', colour, 'boxed', boxed$$),
  ('of the items', 'brand', $$'price', price, 'colour', colour, 'boxed', boxed, 'maker', maker, 'weight', weight$$);
CREATE FUNCTION summary_with(item text, arguments text, source text DEFAULT 'offers') RETURNS mmnl_summary LANGUAGE sql
  RETURN summary_of(format('mmnl_alternatives(person, screen, %s, bought, %s)', item, arguments), source);
CREATE TABLE fits AS
SELECT d.*, summary, quiet_fit(summary, 2) AS model FROM designs d, summary_with(item, arguments) summary;

CREATE FUNCTION chances(model mmnl_model, membership float8[], item text, arguments text)
  RETURNS TABLE (person int, screen int, slot int, chance float8) LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE format('SELECT person, screen, slot, mmnl_choice_probability($1, $2, %s, %s)
                               OVER (PARTITION BY person, screen) FROM offers', item, arguments) USING model, membership;
END $$;

-- Each alternative's chance in each component, from mmnl_scores and mmnl_coefficients alone.
CREATE TABLE coefficients AS SELECT design, c.* FROM fits, mmnl_coefficients(model) c;
CREATE TABLE scores AS SELECT design, component, s.item::int AS id, utility FROM fits, mmnl_scores(model) s;
CREATE TABLE shares AS
SELECT design, component::int, share::float8
FROM fits, jsonb_array_elements_text(model::jsonb -> 'shares') WITH ORDINALITY s (share, component);
CREATE TABLE by_hand AS
SELECT design, component, person, screen, slot, bought,
       weight / sum(weight) OVER (PARTITION BY design, component, person, screen) AS chance
FROM (SELECT design, component, person, screen, slot, bought, coalesce(brand, 0) AS id,
             sum(coefficient * CASE name WHEN 'price' THEN price WHEN 'boxed' THEN boxed::int
                                         WHEN 'colour' THEN (level = colour::text)::int
                                         WHEN '(none)' THEN (slot = 4)::int END) AS effect
      FROM coefficients, offers GROUP BY 1, 2, 3, 4, 5, 6, 7) effects
LEFT JOIN scores USING (design, component, id), exp(coalesce(utility, 0) + effect) weight;
CREATE TABLE joint AS
SELECT design, component, person, share * exp(sum(ln(chance))) AS joint
FROM by_hand JOIN shares USING (design, component) WHERE bought GROUP BY design, component, share, person;

SELECT design, i.items, abs(i.log_likelihood - exact) < 1e-3 AS reported,
       abs(mmnl_log_likelihood(model, summary) - exact) < 1e-3 AS of_summary,
       mmnl_model_send(model) = mmnl_model_send(model::jsonb::mmnl_model) AS restored,
       round((i.bic + 2 * i.log_likelihood) / ln(300)) AS parameters
FROM fits, mmnl_info(model) i,
     LATERAL (SELECT sum(ln(p)) FROM (SELECT sum(joint) FROM joint WHERE design = fits.design GROUP BY person) x (p)) e (exact);

SELECT design, max(abs(c.chance - h.chance)) < 1e-12 AS simulator
FROM (SELECT design, c.* FROM fits, chances(model, '{0.3,0.7}', item, arguments) c OFFSET 0) c
JOIN (SELECT design, person, screen, slot, sum(chance * (0.4 * component - 0.1)) AS chance FROM by_hand GROUP BY 1, 2, 3, 4) h
  USING (design, person, screen, slot)
GROUP BY 1 ORDER BY 1;

-- One person's rows have other centres, spreads and levels than everyone's.
SELECT design, max(abs(membership[1] - exact)) < 1e-5 AS memberships
FROM fits JOIN (SELECT design, person, sum(joint) FILTER (WHERE component = 1) / sum(joint) AS exact
                FROM joint WHERE person <= 12 GROUP BY 1, 2) e USING (design),
     mmnl_memberships(model, summary_with(item, arguments, 'offers WHERE person = ' || person))
GROUP BY 1 ORDER BY 1;

-- The simulation's tastes come back, and levels average 0.
SELECT name, level, abs(coefficient - truth) < 0.3 AS near
FROM coefficients JOIN (VALUES (1, 'price', '', -0.9), (1, 'boxed', '', 1), (1, 'colour', 'red', 0), (2, 'price', '', -0.2),
                               (2, 'boxed', '', 0), (2, 'colour', 'red', 0.667)) t (k, attribute, its_level, truth)
  ON (component, name, coalesce(level, '')) = (k, attribute, its_level)
WHERE design = 'brands' ORDER BY component, name;
SELECT max(abs(total)) < 1e-12 AS centred
FROM (SELECT sum(coefficient) FROM coefficients WHERE level IS NOT NULL GROUP BY design, component, name) sums (total);
SELECT bool_and(abs(p.coefficient + c.coefficient / coefficient_of(model, component, 'price')) < 1e-12) AS willingness_to_pay
FROM fits, mmnl_coefficients(model, per => 'price') p JOIN coefficients c USING (component, name)
WHERE c.design = fits.design AND p.level IS NOT DISTINCT FROM c.level;

-- Units and origins move no prediction.
SELECT design, change,
       (SELECT max(abs(a.chance - b.chance)) < 1e-6
        FROM chances(model, NULL, item, arguments) a FULL JOIN chances(other, NULL, item, changed) b USING (person, screen, slot))
       AS unmoved
FROM fits, unnest(ARRAY['* 1000', '+ 1e6']) change,
     regexp_replace(arguments, ', (price|weight)', ', \1 ' || change, 'g') changed,
     quiet_fit(summary_with(item, changed), 2) other
WHERE design IN ('conjoint', 'of the items') ORDER BY 1, 2;

-- Equal teams; the home side takes 70% of the points, and one team is nearly always at home.
SELECT round(utility::numeric, 5) AS utility, round(coefficient_of(model, 1, 'home')::numeric, 5) AS home, round(ln(7 / 3.0), 5) AS exact
FROM (SELECT mmnl_fit(mmnl_matches(NULL, home, away, 0.7, n, 'home', true), 1, prior => 0) AS model
      FROM (VALUES ('A', 'B', 90), ('B', 'A', 10)) t (home, away, n)) m, mmnl_scores(model);

-- Attributes that belong to the items are named. They place an unseen item, and a known one can change its own.
SELECT mmnl_fit(summary, 1)::jsonb -> 'item_attributes' -> 'maker' AS makers FROM fits WHERE design = 'of the items';
SELECT scenario, abs(ln(max(chance) FILTER (WHERE side = 1) / max(chance) FILTER (WHERE side = 2)) - min(lead)) < 1e-9 AS as_coefficients
FROM (SELECT scenario, side,
             mmnl_choice_probability(model, '{0,1}', brand, 'price', 2, 'colour', 'red', 'boxed', true,
                                     'maker', 'maker ' || side % 2, 'weight', 3 - side) OVER (PARTITION BY scenario) AS chance,
             coefficient_of(model, 2, 'weight') + 2 * coefficient_of(model, 2, 'maker', 'maker 1') AS lead
      FROM fits, generate_series(1, 2) side, LATERAL (VALUES ('unseen', 100 + side), ('changed', 3)) s (scenario, brand)
      WHERE design = 'of the items') c
GROUP BY 1 ORDER BY 1;

-- Plain rows hold the other attributes equal, and count with their items' own.
SELECT design, abs(mmnl_log_likelihood(model, pair) - exact) < 1e-9 AS alone,
       abs(mmnl_log_likelihood(model, merged) - mmnl_log_likelihood(model, summary) - exact) < 1e-3 AS adds_up
FROM fits, (SELECT mmnl_pairs(1000, 6, 1)) p (pair), ln(mmnl_probability(model, 6, 1)) exact,
     LATERAL (SELECT mmnl_merge(s) FROM unnest(ARRAY[summary, pair]) s) m (merged)
WHERE design <> 'conjoint';

-- What cannot be measured is named.
SELECT jsonb_path_query_array(mmnl_fit(summary_with('brand', arguments, 'offers WHERE slot < 4'), 1)::jsonb,
                              '$.attributes[*] ? (@.measurable == false).name') AS unmeasurable
FROM unnest(ARRAY[$$'price', price, 'age', person % 50, 'day', 'day ' || screen % 2$$,
                  $$'price', price, 'boxed', boxed, 'total', 1.2 * price + boxed::int, 'colour', colour$$,
                  $$'price', price, 'colour', colour, 'red', colour = 'red'$$,
                  $$'price', price, 'list price', brand ^ 2 + screen$$]) arguments;

-- A survey weight of 2 is the person twice, and one of 0 leaves out the level that only they saw.
CREATE VIEW tinted AS SELECT *, CASE WHEN person % 3 = 0 AND slot = 1 THEN 'gold' ELSE colour::text END AS tint FROM offers;
SELECT max(abs(a.coefficient - b.coefficient)) < 1e-5 AS as_copies, bool_and(a.name IS NOT DISTINCT FROM b.name) AS same_levels
FROM mmnl_coefficients((SELECT quiet_fit(mmnl_survey_weights(summary_with('NULL', $$'price', price, 'tint', tint$$, 'tinted'),
                                                             array_agg(person), array_agg(person % 3)), 1, 0) FROM people)) a
FULL JOIN mmnl_coefficients((SELECT quiet_fit(mmnl_alternatives(person * 3 + copy, screen, NULL, bought, 'price', price, 'tint', tint), 1, 0)
                             FROM tinted, generate_series(1, person % 3) copy)) b
  ON a.name = b.name AND coalesce(a.level, '') = coalesce(b.level, '');

-- A warm refit keeps the components' numbers, also with other attributes.
SELECT arguments, coefficient_of(refit, 2, 'price') < coefficient_of(refit, 1, 'price') AS kept
FROM CAST('{"items": [], "shares": [0.4, 0.6], "utilities": [[], []], "attributes": [
            {"name": "price", "coefficients": [-0.2, -0.9]}, {"name": "boxed", "coefficients": [0, 1]}]}' AS mmnl_model) earlier,
     unnest(ARRAY[$$'price', price, 'colour', colour, 'boxed', boxed$$, $$'price', price, 'colour', colour$$]) arguments,
     mmnl_fit(summary_with('NULL', arguments), previous => earlier) refit;

-- A table of buckets gives the model of one summary, although most buckets lack some level.
CREATE TABLE chunks AS
SELECT person % 3 AS bucket, mmnl_alternatives(person, screen, brand, bought, 'price', price, 'tint', tint, 'weight', weight) AS summary
FROM tinted GROUP BY 1;
SET client_min_messages = warning;
SELECT model_gap(a, b) < 1e-3 AS same_items, a::jsonb -> 'item_attributes' = b::jsonb -> 'item_attributes' AS same_weights,
       (SELECT max(abs(x.coefficient - coefficient_of(b, component, name, level))) FROM mmnl_coefficients(a) x) < 1e-3 AS same_coefficients
FROM mmnl_fit_table('chunks', 2, prior => 0.5) a, quiet_fit((SELECT mmnl_merge(summary) FROM chunks), 2) b;
RESET client_min_messages;

-- A model without items answers every function.
SELECT (SELECT count(*) FROM mmnl_scores(model)) AS scores, (SELECT count(*) FROM mmnl_recommend(model, 3)) AS recommended,
       mmnl_score(model, 1) AS score, mmnl_plot(model) LIKE '%colour: red%' AS plotted
FROM fits WHERE design = 'conjoint';

-- A model by hand, and the simulator's errors.
CREATE TABLE hand AS SELECT '{"items": [], "shares": [1], "utilities": [[]], "attributes": [
  {"name": "price", "coefficients": [-1]}, {"name": "colour", "level": "red", "coefficients": [0.5]},
  {"name": "colour", "level": "blue", "coefficients": [-0.5]}]}'::mmnl_model AS model;
SELECT c.* FROM hand, mmnl_coefficients(model) c;
SELECT price, mmnl_choice_probability(model, NULL, NULL, 'price', price, 'colour', colour) OVER (ORDER BY price) AS chance
FROM hand, (VALUES (1, 'blue'), (2, 'red'), (1e6, 'red')) v (price, colour);
\a \t
SELECT outcome(format('mmnl_choice_probability(model, NULL, NULL, %s) OVER () FROM hand', arguments)) FROM unnest(ARRAY[
  $$'price', 1$$, $$'colour', 'red'$$, $$'price', 1, 'colour', 'pink'$$, $$'price', 1, 'colour', 'red', 'size', 2$$,
  $$'price', NULL, 'colour', 'red'$$, $$'price', NULL, 'colour', NULL$$, $$'price', '1', 'colour', 'red'$$,
  $$'price', 1, 'colour'$$]) arguments;
SELECT outcome($$mmnl_choice_probability(model, NULL, 2, 'price', 1, 'colour', 'red', 'boxed', true) OVER ()
                 FROM fits WHERE design IN ('brands', 'unbranded') ORDER BY 1$$);
SELECT outcome(format('count(*) FROM hand, mmnl_coefficients(model, per => %L)', per)) FROM unnest('{colour,size}'::text[]) per;
SELECT outcome($$mmnl_log_likelihood(model, summary_with('brand', '''price'', maker')) FROM hand$$);
SELECT outcome($$count(*) FROM hand, mmnl_simulate(model, 1, 1, 2)$$);
