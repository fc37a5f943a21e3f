\i test/support/helpers.sql
SET client_min_messages = error;

-- Along a chain the links are independent, and one with counts m and n has the variance 1/m + 1/n.
CREATE TABLE chain AS
SELECT s, mmnl_fit(s, 1, prior => 0) AS model
FROM (SELECT mmnl_pairs(NULL, w, l, n) AS s
      FROM (VALUES (1, 2, 30), (2, 1, 10), (2, 3, 200), (3, 2, 100), (8, 9, 5), (9, 8, 5)) v(w, l, n)) q;
SELECT item_a, item_b, pg_typeof(item_a), round(exp(difference)::numeric, 4) AS odds,
       round((std_error ^ 2)::numeric, 5) AS variance, round(((high - low) / 2 / std_error)::numeric, 4) AS reach
FROM chain, mmnl_differences(model, s, ARRAY[3, 1, NULL, 2, 1]::bigint[], 0.9);
-- Nothing is known between islands.
SELECT item_a, item_b, std_error, low, high FROM chain, mmnl_differences(model, s, ARRAY['1', '9']);
SELECT (SELECT count(*) FROM mmnl_differences(model, s, ARRAY[1])), (SELECT count(*) FROM mmnl_differences(model, s, '{}'::int[])),
       (SELECT count(*) FROM mmnl_differences(model, s, NULL::int[])), (SELECT count(*) FROM mmnl_differences(model, NULL, ARRAY[1, 2]))
FROM chain;
SELECT d.* FROM chain, mmnl_differences(model, s, ARRAY[1, 7]) d;
SELECT d.* FROM chain, mmnl_differences(model, s, ARRAY[1, 2], 95) d;
SELECT d.* FROM chain, mmnl_differences(model, s, ARRAY[1, 2], NULL) d;
SELECT d.* FROM chain, mmnl_differences(model, s, array_fill(1, ARRAY[2001])) d;
SELECT item, rank, appearances FROM chain, mmnl_intervals(model, s);

-- Two pairs of near equals, tied to each other by a few votes. Every interval overlaps, but the errors are
-- shared within a pair, so its order is sure.
SELECT item, best_rank, worst_rank, max(low) OVER () < min(high) OVER () AS all_overlap
FROM (SELECT mmnl_pairs(NULL, w, l, n) AS s
      FROM (VALUES ('a', 'b', 5200), ('b', 'a', 4800), ('c', 'd', 5200), ('d', 'c', 4800), ('a', 'c', 3), ('c', 'a', 2))
           v(w, l, n)) q,
     mmnl_intervals(mmnl_fit(s, 1, prior => 0), s);

-- Draws vary less than wins do. With 400 of each outcome from one judge, the mean outcome has the variance 1/6 / 1200,
-- and the log odds 16 times that. Rounds of one vote each agree, by the sandwich.
SELECT judges, round((std_error ^ 2 / (16 / 6.0 / 1200))::numeric, 2) AS of_the_variance
FROM (SELECT judges, mmnl_matches(vote % judges, 1, 2, vote % 3 / 2.0) AS s
      FROM generate_series(1, 1200) vote, unnest('{1, 1200}'::int[]) judges GROUP BY judges) q,
     mmnl_differences(mmnl_fit(s, 1), s, ARRAY[1, 2])
ORDER BY 1;

-- Two clear blocs of 240 and 160 people, whose votes are half draws, or half faded. A share has a proportion's error.
-- Within a bloc each person's mean outcome is 0.6 or 0.8, so those people, not their votes, set the error
-- of its log odds.
CREATE TABLE blocs AS
SELECT kind, s, mmnl_fit(s, 2, prior => 0) AS model
FROM (SELECT kind, mmnl_matches(person, 1 + (person > 240)::int, 2 - (person > 240)::int,
                                CASE WHEN kind = 'drawn' AND vote > 100 + 200 * (person % 2) THEN 0.5
                                     WHEN kind = 'drawn' THEN (vote % 10 > 0)::int
                                     ELSE (vote % 10 < 6 + 2 * (person % 2))::int END,
                                CASE WHEN kind = 'faded' AND vote > 200 THEN 0.25 ELSE 1 END) AS s
      FROM generate_series(1, 400) person, generate_series(1, 400) vote, unnest('{drawn, faded}'::text[]) kind
      GROUP BY kind) q;
SELECT kind, component, round(abs(difference)::numeric, 2) AS log_odds,
       round((std_error / (0.1 / sqrt(400 * share) / (0.7 * 0.3)))::numeric, 1) AS of_the_error,
       round((share_std_error / sqrt(0.6 * 0.4 / 400))::numeric, 1) AS of_the_shares
FROM (SELECT kind, d.* FROM blocs, mmnl_differences(model, s, ARRAY[1, 2]) d) d
JOIN (SELECT DISTINCT kind, component, share, share_std_error FROM blocs, mmnl_intervals(model, s)) i USING (kind, component)
ORDER BY 1, 2;

-- Under Davidson's model, the probabilities of a win, a draw and a loss are as s : 1.5 sqrt(s) : 1 for odds s. Between
-- equals a draw has 3/7. The counts here are exact.
CREATE TABLE matches AS
SELECT a, b, outcome, chance
FROM (VALUES ('a', 'b', 1.0), ('a', 'c', 4), ('b', 'c', 4), ('c', 'd', 9)) v(a, b, s),
     LATERAL (VALUES (1, s), (0.5, 1.5 * sqrt(s)), (0, 1)) o(outcome, weight),
     LATERAL (SELECT weight / (s + 1.5 * sqrt(s) + 1)) c(chance);
CREATE TABLE league AS SELECT mmnl_fit(mmnl_matches(NULL, a, b, outcome, 1000 * chance), 1, prior => 0) AS model FROM matches;
SELECT round((model::jsonb -> 'draw_rate')::numeric, 2) AS draw_rate, model::text::mmnl_model::text = model::text AS kept
FROM league;
SELECT max(abs(chance - CASE outcome WHEN 1 THEN win WHEN 0 THEN loss ELSE draw END)) < 1e-3 AS as_drawn,
       max(abs(win + draw / 2 - mmnl_probability(model, a, b))) < 1e-12 AS splits_the_probability,
       max(abs(win + draw + loss - 1)) < 1e-12 AS sums_to_one
FROM league, matches, mmnl_outcomes(model, a, b);

-- No draws, only draws, a hopeless match, an unseen item and a missing one.
SELECT label, round(win::numeric, 3) AS win, round(draw::numeric, 3) AS draw, round(loss::numeric, 3) AS loss
FROM (SELECT 'none', model, '1', '2' FROM chain
      UNION ALL SELECT 'only', mmnl_fit(mmnl_matches(NULL, 1, 2, 0.5, 10), 1), '1', '2'
      UNION ALL SELECT 'hopeless', '{"items": [1, 2], "shares": [1], "utilities": [[900, -900]], "draw_rate": 1}', '1', '2'
      UNION ALL SELECT 'unseen', '{"items": [1], "shares": [1], "utilities": [[0]], "draw_rate": 0.2}', '1', 'new'
      UNION ALL SELECT 'blank', model, '1', '' FROM chain
      UNION ALL SELECT 'NULL', model, NULL, '2' FROM chain) v(label, model, a, b),
     mmnl_outcomes(model, a, b);
SELECT '{"items": [1], "shares": [1], "utilities": [[0]], "draw_rate": 1.5}'::mmnl_model;

-- Each component has its own gap, and attributes add to it.
CREATE TABLE sides AS
SELECT jsonb_build_object('items', '["a", "b"]'::jsonb, 'shares', ARRAY[0.5, 0.5], 'utilities', ARRAY[[0, 0], [0, ln(3)]],
                          'attributes', jsonb_build_array(jsonb_build_object('name', 'home', 'coefficients', ARRAY[0, ln(3)])),
                          'draw_rate', 0.5)::mmnl_model AS model;
SELECT membership, home, round(win::numeric, 5) AS win, round(draw::numeric, 5) AS draw, round(loss::numeric, 5) AS loss
FROM sides, (VALUES (NULL::float8[]), ('{0, 1}')) m(membership), (VALUES (false), (true)) h(home),
     mmnl_outcomes(model, 'a'::text, 'b', membership, 'home', home)
ORDER BY 1, 2;
SELECT mmnl_outcomes(model, 'a'::text, 'b', NULL, 'away', true) FROM sides;
SELECT mmnl_outcomes(model, 'a'::text, 'b', NULL, 'home') FROM sides;

-- The picture, read back as XML.
CREATE FUNCTION words(svg text) RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(words, ' | ' ORDER BY place)
  FROM XMLTABLE(XMLNAMESPACES('http://www.w3.org/2000/svg' AS s), '//s:text' PASSING XMLPARSE(DOCUMENT svg)
                COLUMNS place FOR ORDINALITY, words text PATH '.') $$;
\pset format unaligned
\pset tuples_only on
SELECT words(mmnl_plot_intervals(model, s, 2, '{"1": "<One> & only"}', 'A "title"')) FROM chain;
SELECT words(mmnl_plot_intervals(model, s, 0)), mmnl_plot_intervals(model, NULL) IS NULL FROM chain;
SELECT words(mmnl_plot_intervals(mmnl_fit(s, 1, prior => 0), s))
FROM (SELECT mmnl_matches(NULL, a, b, outcome, n, 'home', true) AS s
      FROM (VALUES (1, 2, 1, 900), (1, 2, 0, 100), (2, 1, 1, 500), (2, 1, 0, 500)) v(a, b, outcome, n)) q;
SELECT words(mmnl_plot_intervals(mmnl_fit(s, 2), s)) ~ 'Component 1 \| \d+% ± \d\.\d% of people.*Component 2'
FROM (SELECT mmnl_rankings(draw_ranking(person, 5, 5, CASE WHEN person % 3 = 0 THEN -1 ELSE 1 END)) AS s
      FROM generate_series(1, 600) person) q;

