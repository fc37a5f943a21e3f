-- A statement for each kind of work, on data of awkward shapes, for the tests of cancelling and memory and for
-- bench/cancel. The psql variable `rows` sets the size.
SET client_min_messages = error;
SELECT setseed(0.5), :rows / 20 AS many, least(:rows / 2, 1000000) AS long \gset

-- Three tastes. a and b are two of 200 items, and c and d two of many.
CREATE UNLOGGED TABLE votes AS
SELECT id, person, a, b, c, d,
       (sin(a * taste) - sin(b * taste) + 4 * random() > 2)::int AS a_won,
       (sin(c * taste) - sin(d * taste) + 4 * random() > 2)::int AS c_won
FROM (SELECT id, id / 20 AS person, 1 + id / 20 % 3 AS taste,
             (random() * 199)::int AS a, (random() * 199)::int AS b,
             (random() * :many)::int AS c, (random() * :many)::int AS d
      FROM generate_series(1, :rows) id) draws;

CREATE UNLOGGED TABLE long_rows (person int, items int[], ratings float8[]);
ALTER TABLE long_rows ALTER items SET STORAGE external, ALTER ratings SET STORAGE external;
INSERT INTO long_rows
SELECT person, array_agg(id ORDER BY hashint4(id * person)), array_agg((id % 3)::float8)
FROM generate_series(1, 3) person, generate_series(1, :long) id GROUP BY person;

CREATE TABLE shapes (shape, aggregate, source) AS VALUES
  ('few items', 'mmnl_matches(person, a, b, a_won)', 'votes'),
  ('many items', 'mmnl_matches(person, c, d, c_won)', 'votes'),
  ('many respondents', 'mmnl_matches(''respondent '' || id / 2, a, b, a_won)', 'votes'),
  ('huge respondents', 'mmnl_matches(person % 3, c % 1000, d % 1000, c_won)', 'votes'),
  ('anonymous', 'mmnl_rankings(ARRAY[a, b, c % 200, d % 200])', 'votes'),
  ('ballots', 'mmnl_top_k(person, ARRAY[c, d])', 'votes'),
  ('islands', 'mmnl_pairs(person, id / 4 * 2, id / 4 * 2 + 1)', 'votes'),
  ('ratings', 'mmnl_ratings(person, a, b % 5)', 'votes'),
  ('huge raters', 'mmnl_ratings(person % 3, id / 3, b % 5)', 'votes'),
  ('alternatives', 'mmnl_alternatives(person, id / 4, a, c_won, ''size'', b, ''kind'', (c % 300)::text)', 'votes'),
  ('anonymous tasks', 'mmnl_alternatives(NULL, id / 4, NULL, a_won, ''size'', c)', 'votes'),
  ('huge tasks', 'mmnl_alternatives(id % 11, 1, c, id < 11, ''size'', c % 7)', 'votes'),
  ('long rankings', 'mmnl_rankings(person, items)', 'long_rows'),
  ('long choices', 'mmnl_choices(person, items[1], items, 2)', 'long_rows'),
  ('huge ties', 'mmnl_rated_lists(person, items, ratings)', 'long_rows');

CREATE UNLOGGED TABLE summaries (shape text, summary mmnl_summary);
SELECT format('INSERT INTO summaries SELECT %L, %s FROM %s', shape, aggregate, source) FROM shapes \gexec

CREATE UNLOGGED TABLE models (shape text, model mmnl_model, json text);
ALTER TABLE models ALTER json SET STORAGE external;
INSERT INTO models
SELECT shape, json::mmnl_model, json
FROM (VALUES ('few items', 200, 3), ('many items', :many, 16), ('long rankings', :long, 1)) sizes (shape, n, k),
     LATERAL (SELECT json_build_object(
       'items', ARRAY(SELECT generate_series(0, n)),
       'shares', array_fill(1.0 / k, ARRAY[k]),
       'utilities', ARRAY(SELECT ARRAY(SELECT sin(item * taste) FROM generate_series(0, n) item)
                          FROM generate_series(1, k) taste))::text AS json) written;

CREATE UNLOGGED TABLE few_item_chunks AS
SELECT person % 8 AS bucket, mmnl_matches(person, a, b, a_won) AS summary FROM votes GROUP BY 1;
CREATE UNLOGGED TABLE many_item_chunks AS
SELECT person % 8 AS bucket, mmnl_matches(person, c, d, c_won) AS summary FROM votes GROUP BY 1;

CREATE UNLOGGED TABLE full_rankings AS
SELECT ARRAY(SELECT item FROM generate_series(1, 24) item ORDER BY sin(item * (1 + id % 2)) + random()) AS ranked
FROM generate_series(0, :rows / 1000) id;

CREATE UNLOGGED TABLE weights (respondents text[], weights float8[]);
ALTER TABLE weights ALTER respondents SET STORAGE external, ALTER weights SET STORAGE external;
INSERT INTO weights SELECT array_agg('respondent ' || id), array_agg(id % 5) FROM generate_series(0, :rows / 2) id;

-- A conjoint study with a trait. Its models come from a few of its rows.
CREATE UNLOGGED TABLE offers AS
SELECT id, person, id / 4 AS task, a % 12 AS product, c_won AS chosen, b AS size, (c % 3)::text AS kind FROM votes;
CREATE UNLOGGED TABLE conjoint AS
SELECT mmnl_traits(whole, people, 'age', ages) AS summary, people, ages, mmnl_fit(part, 2) AS mixed,
       mmnl_fit(part, 1, 'hierarchical') AS personal
FROM (SELECT mmnl_alternatives(person, task, product, chosen, 'size', size, 'kind', kind) AS whole FROM offers) s,
     (SELECT array_agg(person) AS people, array_agg(person % 50) AS ages FROM generate_series(0, :many) person) facts,
     mmnl_traits((SELECT mmnl_alternatives(person, task, product, chosen, 'size', size, 'kind', kind) FROM offers
                  WHERE id <= 600), people, 'age', ages) part;

CREATE UNLOGGED TABLE catalogue AS
SELECT model, membership, summary
FROM (SELECT json_build_object(
        'items', array_agg(item), 'shares', ARRAY[1], 'utilities', ARRAY[array_agg(sin(item))],
        'covariance', json_build_object('directions', ARRAY[array_agg(sin(2 * item)), array_agg(sin(3 * item))],
                                        'own_variances', array_agg(0.5)))::text::mmnl_model
      FROM generate_series(0, :many) item) written (model),
     mmnl_memberships(model, (SELECT mmnl_matches(person, c, d, c_won) FROM votes WHERE person = 1)), summaries
WHERE shape = 'many items';

CREATE TABLE workloads (name text, statement text);

INSERT INTO workloads
SELECT 'aggregate, ' || shape, format('SELECT %s IS NULL FROM %s', aggregate, source) FROM shapes;

-- A model over 200 items, for summaries of any shape: it gives their other items utility 0.
CREATE VIEW small_model AS SELECT model FROM models WHERE shape = 'few items';

INSERT INTO workloads
SELECT work || ', ' || shape, format('SELECT count(%s) FROM summaries%s WHERE shape = %L', result, beside, shape)
FROM shapes, (VALUES
  ('merge', '(SELECT mmnl_merge(summary, n) FROM generate_series(1, 2) n)', ''),
  ('text', 'mmnl_summary_in(mmnl_summary_out(summary))', ''),
  ('info', 'mmnl_info(summary)', ''),
  ('fit', 'mmnl_fit(summary, 2)', ''),
  ('hierarchical fit', 'mmnl_fit(summary, 1, ''hierarchical'')', ''),
  ('spectral fit', 'mmnl_fit(summary, 2, ''spectral'')', ''),
  ('log-likelihood', 'mmnl_log_likelihood((TABLE small_model), summary)', ''),
  ('memberships', '*', ', mmnl_memberships((TABLE small_model), summary)')
) works (work, result, beside);

INSERT INTO workloads
SELECT work || ', ' || shape, format('SELECT count(%s) FROM models%s WHERE shape = %L', result, beside, shape)
FROM models, (VALUES
  ('write JSON', 'mmnl_model_out(model)', ''),
  ('read JSON', 'json::mmnl_model', ''),
  ('scores', '*', ', mmnl_scores(model, NULL::int)'),
  ('score', 'mmnl_score(model, 1) + mmnl_probability(model, 1, 2)', ''),
  ('predict', '*', ', mmnl_predict(model, (SELECT items FROM long_rows LIMIT 1))'),
  ('recommend', '*', ', mmnl_recommend(model, 1000000, NULL, ARRAY[1, 2])'),
  ('plot', 'mmnl_plot(model)', ''),
  ('simulate', '*', ', mmnl_simulate(model, 3, 1, (mmnl_info(model)).items - 1)')
) works (work, result, beside)
WHERE shape <> 'few items';

INSERT INTO workloads
SELECT work || ', ' || model || ' conjoint',
       format('SELECT count(result) FROM (SELECT %s AS result FROM %s) results', replace(result, 'model', model), source)
FROM unnest('{mixed, personal}'::text[]) model, (VALUES
  ('coefficients', 'mmnl_coefficients(model, summary)', 'conjoint'),
  ('individuals', 'mmnl_individuals(model, summary)', 'conjoint'),
  ('evaluate', 'mmnl_evaluate(model, summary, summary)', 'conjoint'),
  -- Joined to each row, the model would fill a temporary file, which the server takes long to remove.
  ('choice probability',
   $$mmnl_choice_probability((SELECT model FROM conjoint), NULL, product, 'size', size, 'kind', kind) OVER ()$$, 'offers')
) works (work, result, source);

INSERT INTO workloads
SELECT work || ', personal catalogue', format('SELECT count(result) FROM catalogue, %s result', call)
FROM (VALUES
  ('memberships', 'mmnl_memberships(model, summary)'),
  ('log-likelihood', 'mmnl_log_likelihood(model, summary)'),
  ('intervals', 'mmnl_intervals(model, summary)'),
  ('predict', 'mmnl_predict(model, (SELECT items FROM long_rows LIMIT 1), membership)'),
  ('recommend', 'mmnl_recommend(model, 1000000, membership)')
) works (work, call);

INSERT INTO workloads
SELECT work || ', many items',
       format($$SELECT count(result) FROM summaries JOIN models USING (shape), %s result WHERE shape = 'many items'$$, call)
FROM (VALUES
  ('intervals', 'mmnl_intervals(model, summary)'),
  ('differences', 'mmnl_differences(model, summary, ARRAY[1, 2, 3])'),
  ('plot intervals', 'mmnl_plot_intervals(model, summary)')
) works (work, call);

INSERT INTO workloads VALUES
  ('traits', $$SELECT count(mmnl_traits(summary, people, 'age', ages, 'number', people)) FROM conjoint$$),
  ('membership', $$SELECT count(mmnl_membership(mixed, 'age', size)) FROM conjoint, offers$$),
  ('outcomes', $$SELECT count(mmnl_outcomes(model, c, d, membership)) FROM catalogue, votes$$),
  ('hierarchical fit, conjoint', $$SELECT count(mmnl_fit(summary, 1, 'hierarchical')) FROM conjoint$$),
  ('fit, 64 components', $$SELECT count(mmnl_fit(summary, 64)) FROM summaries WHERE shape = 'few items'$$),
  ('fit, 16 components over many items',
   $$SELECT count(mmnl_fit(summary, 16)) FROM summaries WHERE shape = 'many items'$$),
  ('fit, chosen components', $$SELECT count(mmnl_fit(summary)) FROM summaries WHERE shape = 'few items'$$),
  ('intervals, few items',
   $$SELECT count(*) FROM summaries JOIN models USING (shape), mmnl_intervals(model, summary) WHERE shape = 'few items'$$),
  ('moments', $$SELECT mmnl_moments(ranked) IS NULL FROM full_rankings$$),
  ('spectral fit, moments', $$SELECT mmnl_fit(mmnl_moments(ranked), 2) IS NULL FROM full_rankings$$),
  ('fit table, few items', $$SELECT mmnl_fit_table('few_item_chunks', 2) IS NULL$$),
  ('fit table, many items', $$SELECT mmnl_fit_table('many_item_chunks', 2) IS NULL$$),
  ('compare, few items', $$SELECT count(*) FROM summaries, mmnl_compare(summary, 3) WHERE shape = 'few items'$$),
  ('compare, anonymous', $$SELECT count(*) FROM summaries, mmnl_compare(summary, 3) WHERE shape = 'anonymous'$$),
  ('wins', $$SELECT count(*) FROM summaries, mmnl_wins(summary) WHERE shape = 'many items'$$),
  ('survey weights',
   $$SELECT count(mmnl_survey_weights(summary, respondents, weights))
     FROM summaries, weights WHERE shape = 'many respondents'$$);
