-- What the functions return, against the same figures worked out in plain SQL.
\i test/support/helpers.sql
CREATE TABLE answers AS SELECT * FROM draw_answers(40, 4);
UPDATE answers SET times = 0.5 * (1 + id % 4);
ALTER TABLE forms ADD summary mmnl_summary;
UPDATE forms SET summary = outcome(call || ' FROM answers')::mmnl_summary;

-- Each form as the level at which a row places each item that it speaks of.
CREATE TABLE levels AS
SELECT form, id, coalesce(respondent, -id) AS person, item, level, outcome,
       CASE WHEN respondent IS NULL THEN times ELSE 1 END AS people,
       CASE WHEN respondent IS NULL THEN 1 ELSE times END AS power
FROM answers, generate_series(1, 6) item, array_position(ranked, item) place,
     LATERAL (VALUES ('rankings', -place), ('ballots', -least(place, 3)),
                     ('top_k', CASE WHEN place > 0 THEN -least(place, 3) END),
                     ('choices', CASE WHEN place > 0 THEN -least(place, 2) END),
                     ('pairs', (ARRAY[1, NULL, 0])[place]), ('matches', (ARRAY[1, NULL, 0])[place]),
                     ('best_worst', (ARRAY[1, 0, 0, -1])[place]), ('rated_lists', ratings[place])) f (form, level)
WHERE level IS NOT NULL;

-- mmnl_wins
WITH wanted AS (
  SELECT form, a.item AS item_a, b.item AS item_b, sum(a.people * a.power * won) AS wins_a,
         sum(a.people * a.power * (1 - won)) AS wins_b
  FROM levels a JOIN levels b USING (form, id),
       abs((a.level > b.level)::int - CASE WHEN form = 'matches' THEN a.outcome ELSE 0 END) won
  WHERE a.item < b.item AND a.level <> b.level GROUP BY 1, 2, 3),
found AS (SELECT form, w.* FROM forms, mmnl_wins(summary, NULL::int) w)
SELECT form, count(*) AS pairs, bool_and((f.wins_a, f.wins_b) IS NOT DISTINCT FROM (w.wins_a, w.wins_b)) AS same
FROM found f FULL JOIN wanted w USING (form, item_a, item_b) GROUP BY 1 ORDER BY 1;

-- mmnl_log_likelihood. The chance that `tied` all come before anything of weight `below` sums their orderings.
CREATE FUNCTION chance(tied float8[], below float8) RETURNS float8 LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT coalesce(sum(w * chance(tied[:i - 1] || tied[i + 1:], below)) / (below + sum(w)), 1)
          FROM unnest(tied) WITH ORDINALITY t (w, i));
END $$;
CREATE FUNCTION by_definition(model mmnl_model, of_form text) RETURNS float8 LANGUAGE sql AS $$
  WITH tiers AS (
    SELECT component, share, person, people, power, outcome, id, level, array_agg(exp(utility)) AS tied,
           sum(sum(exp(utility))) OVER lower AS below, sum(sum(exp(-utility))) OVER higher AS negated_above
    FROM levels JOIN mmnl_scores(model, NULL::int) USING (item) WHERE form = of_form GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
    WINDOW lower AS (PARTITION BY component, id ORDER BY level ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
           higher AS (PARTITION BY component, id ORDER BY level ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING)),
  persons AS (
    SELECT share, person, people, sum(power * CASE
             WHEN of_form = 'matches'
               THEN (1 - outcome) * ln(chance(tied, below)) + outcome * ln(1 - chance(tied, below))
             WHEN of_form = 'best_worst' AND level = -1 THEN ln(chance(ARRAY[1 / tied[1]], negated_above))
             WHEN below > 0 AND (of_form <> 'best_worst' OR level = 1) THEN ln(chance(tied, below)) END) AS own
    FROM tiers WHERE of_form <> 'matches' OR below > 0 GROUP BY component, 1, 2, 3)
  SELECT sum(weighted)
  FROM (SELECT people * ln(sum(share * exp(own))) AS weighted FROM persons GROUP BY person, people) p
$$;
SELECT quote_literal('{"items": [6, 5, 4, 3, 2, 1], "shares": [0.3, 0.7],
  "utilities": [[1, 0, 2, -1, 0.5, 0], [-2, 1, 1, 0, 3, 1]]}') || '::mmnl_model' AS model \gset
SELECT form, round(found::numeric, 3) AS log_likelihood, abs(found - by_definition(:model, form)) < 1e-9 AS same
FROM forms, mmnl_log_likelihood(:model, summary) found ORDER BY 1;

-- An item that the model has not seen has utility 0, and a ballot outranks the model's items too.
\set small '''{"items": ["a", "b", "c"], "shares": [1], "utilities": [[1, 0, -1]]}''::mmnl_model'
SELECT abs(mmnl_log_likelihood(:small, mmnl_pairs(1, 'new', 'a')) - ln(1 / (1 + exp(1)))) < 1e-12 AS unseen,
       abs(mmnl_log_likelihood(:small, mmnl_top_k(1, ARRAY['new'])) - ln(1 / (2 + exp(1) + exp(-1)))) < 1e-12 AS ballot,
       mmnl_log_likelihood(:small, mmnl_pairs(1, 'a', 'a')) AS no_usable_row;

-- mmnl_scores
SELECT component, share, item, round(score::numeric, 4) AS score, round(utility::numeric, 4) AS utility, rank,
       appearances, island
FROM mmnl_scores(:model);
CREATE TABLE fits AS SELECT form, summary, quiet_fit(summary, 2) AS model FROM forms;
SELECT form, bool_and(abs(score - wanted_score) < 1e-12 AND abs(mean) < 1e-12 AND rank = wanted_rank) AS scores,
       bool_and(appearances = (SELECT sum(people * power) FROM levels l WHERE (l.form, l.item) = (s.form, s.item)))
         AS appearances,
       bool_and((component = 1) = (share > 0.5)) AS by_falling_share
FROM (SELECT form, s.*, exp(utility) / sum(exp(utility)) OVER own AS wanted_score, avg(utility) OVER own AS mean,
             rank() OVER (own ORDER BY utility DESC) AS wanted_rank
      FROM fits, mmnl_scores(model, NULL::int) s WINDOW own AS (PARTITION BY form, component)) s
GROUP BY 1 ORDER BY 1;

-- mmnl_info
SELECT count(DISTINCT respondent) + sum(times) FILTER (WHERE respondent IS NULL) AS people, count(*) FROM answers;
SELECT DISTINCT i.* FROM fits, mmnl_info(summary) i;
SELECT DISTINCT components, items, respondents, rows_used, rows_skipped, converged, islands, method, prior,
       abs(log_likelihood - by_definition(model, form)) < 1e-9 AS log_likelihood,
       abs(bic - (2 * (6 - 1) + 1) * ln(respondents) + 2 * log_likelihood) < 1e-9 AS bic,
       iterations > 0 AND start <> '' AS has_history
FROM fits, mmnl_info(model);
SELECT * FROM mmnl_info(:model);

-- mmnl_fit: no step in a utility or a share improves the log-likelihood less the prior, in any form or in a mix.
-- That is a mixture's objective where times are whole and there are no draws.
UPDATE answers SET times = 2 * times, outcome = round(outcome);
UPDATE forms SET summary = outcome(call || ' FROM answers')::mmnl_summary;
UPDATE fits SET (summary, model) = (SELECT summary, quiet_fit(summary, 2) FROM forms WHERE form = fits.form);
INSERT INTO fits SELECT 'mixed', mmnl_merge(summary), quiet_fit(mmnl_merge(summary), 2) FROM forms;
CREATE FUNCTION objective(model jsonb, summary mmnl_summary) RETURNS float8 LANGUAGE sql
  RETURN mmnl_log_likelihood(model::mmnl_model, summary)
         - 0.5 / 2 * (SELECT sum(utility ^ 2) FROM mmnl_scores(model::mmnl_model));
CREATE FUNCTION nudged(model jsonb, path text[], step float8) RETURNS jsonb LANGUAGE sql
  RETURN jsonb_set(model, path, to_jsonb((model #>> path)::float8 + step));
SELECT form, bool_and(objective(nudged(model::jsonb, path, step), summary) < objective(model::jsonb, summary) + 1e-8)
       AS at_the_top
FROM fits, unnest(ARRAY[-0.003, 0.003]) step,
     (SELECT ARRAY['utilities', k::text, i::text] FROM generate_series(0, 1) k, generate_series(0, 5) i
      UNION ALL SELECT '{shares,0}') paths (path)
GROUP BY 1 ORDER BY 1;

-- mmnl_simulate: each component has its share of respondents, and each ordering its probability.
CREATE TABLE drawn AS SELECT * FROM mmnl_simulate(:model, 4000, 3, 3, 7);
SELECT count(*), count(DISTINCT (respondent, component)) AS respondents, min(respondent), max(respondent),
       abs(avg((component = 1)::int) - 0.3) < 0.03 AS share,
       bool_and(cardinality(ranked) = 3 AND ranked[1] <> ALL (ranked[2:]) AND ranked[2] <> ranked[3]) AS distinct_items
FROM drawn;
WITH weights AS MATERIALIZED (SELECT component, item, score FROM mmnl_scores(:model)),
orderings AS (
  SELECT component, ARRAY[a.item, b.item, c.item] AS ranked,
         a.score / (a.score + b.score + c.score) * b.score / (b.score + c.score) / 20 AS chance
  FROM weights a JOIN weights b USING (component) JOIN weights c USING (component)
  WHERE a.item NOT IN (b.item, c.item) AND b.item <> c.item),
cells AS (
  SELECT count(respondent) AS seen, chance * sum(count(respondent)) OVER (PARTITION BY component) AS expected
  FROM orderings LEFT JOIN drawn USING (component, ranked) GROUP BY component, ranked, chance)
SELECT count(*) AS cells, sum((seen - expected) ^ 2 / expected) < 340 AS passes_chi_squared FROM cells;
SELECT (SELECT count(*) FROM (TABLE drawn EXCEPT SELECT * FROM mmnl_simulate(:model, 4000, 3, 3, 7)) d) AS same_seed,
       (SELECT count(*) > 0
        FROM (TABLE drawn EXCEPT SELECT * FROM mmnl_simulate(:model, 4000, 3, 3, 8)) d) AS other_seed;
SELECT model_gap(quiet_fit(mmnl_rankings(respondent, ranked), 2),
                 '{"items": [6, 5, 4, 3, 2, 1], "shares": [0.7, 0.3],
                   "utilities": [[-2, 1, 1, 0, 3, 1], [1, 0, 2, -1, 0.5, 0]]}')
       < 0.2 AS recovers_the_model
FROM drawn;
