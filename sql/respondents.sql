-- What a respondent means: one component for all their rows, times, and survey weights.
\i test/support/helpers.sql

-- Two camps with ten votes each, as ten rows or as one.
CREATE TABLE votes AS
SELECT r, (ARRAY['A', 'B'])[1 + r % 2] AS w, (ARRAY['B', 'A'])[1 + r % 2] AS l FROM generate_series(1, 100) r;
SELECT count(*) AS fits, count(DISTINCT m::jsonb - 'fit') AS different, min(camps) AS camps
FROM (VALUES ('SELECT votes.*, 1 FROM votes, generate_series(1, 10)'), ('SELECT votes.*, 10 FROM votes')) v (query),
     in_every_form(query), quiet_fit(summary, 2) m,
     LATERAL (SELECT string_agg(item || ' ' || round(share::numeric, 4), ', ' ORDER BY item) AS camps
              FROM mmnl_scores(m) WHERE score > 0.95) leaders;
-- Any seed, any prior, and camps of other sizes.
SET client_min_messages = warning;
SELECT people, camps, count(*) AS fits
FROM (VALUES (2), (3), (100)) v (people),
     LATERAL (SELECT mmnl_pairs(r, w, l, 10) FROM votes WHERE r <= people) s (summary),
     generate_series(0, 4) seed, unnest(ARRAY[NULL, 1e-4]) prior,
     LATERAL (SELECT string_agg(item || ' ' || round(share::numeric, 2), ', ' ORDER BY item) AS camps
              FROM mmnl_scores(mmnl_fit(summary, 2, prior => prior, seed => seed)) WHERE score > 0.75) leaders
GROUP BY 1, 2 ORDER BY 1, 2;
RESET client_min_messages;

-- With NULL respondents each vote is another person's, and no mixture can be told from one coin.
\pset format unaligned
SELECT count(*), outcome(format('mmnl_fit(%L::mmnl_summary, components => 2)', summary))
FROM (VALUES ('SELECT NULL::int, w, l, 1 FROM votes, generate_series(1, 10)'),
             ('SELECT NULL::int, w, l, 10 FROM votes'),
             ('SELECT r, w, l, 1 FROM votes')) v (query), in_every_form(query)
GROUP BY 2;
-- Nor from one component, if each person made one pick from the same items. Sets that vary do tell them apart.
CREATE TABLE picks AS SELECT r, 1 + r % 5 % 3 AS pick FROM generate_series(1, 100) r;
SELECT outcome(format('(mmnl_info(quiet_fit(%s, 2))).components FROM picks', call))
FROM unnest(ARRAY['mmnl_choices(NULL, pick, ARRAY[1, 2, 3])', 'mmnl_top_k(r, ARRAY[pick])',
                  'mmnl_choices(r, pick, ARRAY[1, 2, 3, 4 + r % 2])', 'mmnl_top_k(r, ARRAY[pick], 5)']) call;
\pset format aligned
SELECT standings(mmnl_fit(mmnl_pairs(NULL, w, l, 10), components => 1)) FROM votes;

-- In a model's log-likelihood, times is a power of a named respondent's row, and a count of anonymous people.
\set coins '''{"items": ["A", "B"], "shares": [0.5, 0.5], "utilities": [[1, 0], [0, 1]]}''::mmnl_model'
SELECT abs(mmnl_log_likelihood(:coins, mmnl_pairs(1, 'A', 'B', 2.5))
           - ln((1 + exp(-1)) ^ -2.5 / 2 + (1 + exp(1)) ^ -2.5 / 2)) < 1e-12 AS named,
       abs(mmnl_log_likelihood(:coins, mmnl_pairs(NULL, 'A', 'B', 2.5)) - 2.5 * ln(0.5)) < 1e-12 AS anonymous;

-- Decay blurs no component, at any scale.
CREATE TABLE aged AS
SELECT respondent, ranked, 0.5 ^ (4 * noise(row_number() OVER ())) AS decay
FROM mmnl_simulate('{"items": [1, 2, 3, 4, 5, 6], "shares": [0.7, 0.3],
                     "utilities": [[1, 1, 0, 0, -1, -1], [0, -1, 1, -1, 1, 0]]}', 4000, 6, 2, 1);
SET client_min_messages = warning;
SELECT factor, components, (SELECT abs(max(share) - 0.7) < 0.05 FROM mmnl_scores(model)) AS right_shares
FROM unnest(ARRAY[0.1, 1, 1.7]) factor,
     mmnl_fit((SELECT mmnl_rankings(respondent, ranked, decay * factor) FROM aged)) model, mmnl_info(model);
RESET client_min_messages;

-- A merge reunites a respondent's rows across forms and id types, and its times multiplies theirs.
SELECT mmnl_merge(s, 2)::text = (SELECT mmnl_rankings(7, r, n)::text
                                 FROM (VALUES ('{1,2}'::int[], 6), ('{3,1}', 2)) v (r, n)) AS same
FROM (SELECT mmnl_pairs(7, 1, 2, 3) UNION ALL SELECT mmnl_choices('7', '3', ARRAY['1', '3'])) parts (s);

-- Ratings make one ranking even across summaries. An item rated twice takes its mean, weighted by times: here A's
-- (1 * 3 + 5 * 1) / 4 ties with B. A comparison counts as its lighter rating, so an old one fades.
SELECT w.* FROM mmnl_wins((
  SELECT mmnl_merge(s, times)
  FROM (SELECT mmnl_ratings(1, 'A', 1), 3 UNION ALL SELECT mmnl_ratings(1, 'A', 5), 1
        UNION ALL SELECT mmnl_ratings(1, 'B', 2), 1 UNION ALL
        SELECT mmnl_ratings(1, 'C', 1.9), 0.5) parts (s, times))) w;
SELECT w.* FROM mmnl_wins((
  SELECT mmnl_ratings(1, item, rating)
  FROM (VALUES ('A', 0.1), ('A', 0.1), ('A', 0.1), ('B', 0.1), ('C', 0)) v (item, rating))) w;

-- A survey weight of 2 is that respondent entered twice, and the weights' scale changes no bit.
CREATE TABLE answers AS SELECT * FROM draw_answers(60, 12) WHERE respondent IS NOT NULL;
CREATE TABLE people AS
SELECT DISTINCT respondent, CASE WHEN respondent % 4 = 0 THEN 2 WHEN respondent = 7 THEN 0 ELSE 1 END AS weight
FROM answers;
CREATE TABLE copies AS
SELECT id, respondent + 1000 * copy AS respondent, ranked, shown, outcome, ratings, times
FROM answers JOIN people USING (respondent), generate_series(1, weight) copy;
CREATE FUNCTION weighted(summary mmnl_summary, scale float8) RETURNS mmnl_summary LANGUAGE sql
  RETURN (SELECT mmnl_survey_weights(summary, array_agg(respondent), array_agg(weight * scale)) FROM people);
INSERT INTO forms VALUES ('ratings',
                          'mmnl_ratings(respondent, ranked[1 + id / 60 % 4], floor(4 * noise(id)) - id / 60 % 4)');
SELECT form, bool_and(model_gap(quiet_fit(weighted(s, 1), k, 1e-8), quiet_fit(twice, k, 1e-8)) < 1e-4)
       AS as_entered_twice,
       bool_and(weighted(s, 1)::text = weighted(s, 1000)::text AND weighted(s, 1)::text = weighted(s, 1e-300)::text)
         AS at_any_scale
FROM forms, LATERAL (SELECT outcome(call || ' FROM answers')::mmnl_summary,
                     outcome(call || ' FROM copies')::mmnl_summary) made (s, twice),
     generate_series(1, 2) k
GROUP BY 1 ORDER BY 1;

-- They average 1, survive a merge, and are replaced by later ones.
CREATE TABLE plain AS SELECT mmnl_rankings(respondent, ranked) AS s FROM answers;
SELECT (mmnl_info(weighted(s, 5))).respondents,
       abs(mmnl_log_likelihood(m, weighted(s, 5)) - (SELECT mmnl_log_likelihood(m, twice)
           FROM (SELECT mmnl_rankings(respondent, ranked) FROM copies) c (twice))
           / (SELECT avg(weight) FROM people WHERE weight > 0)) < 1e-9 AS scaled,
       (SELECT mmnl_merge(w)::text FROM weighted(s, 5) w) = weighted(s, 5)::text AS merged,
       (SELECT mmnl_survey_weights(weighted(s, 5), array_agg(respondent::text), array_agg(3))::text
        FROM people) = s::text AS replaced
FROM plain, quiet_fit(s, 2) m;
