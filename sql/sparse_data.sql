-- Very little data, very long chains, ties, and very large rows.
\i test/support/helpers.sql

-- An unbeaten item is first and finite, in every form, under any prior and however often it won.
SELECT count(*) AS fits, standings(m), bool_and(utility_of(m, 'A') BETWEEN 0.1 AND 1000) AS finite,
       bool_and((mmnl_info(m)).converged) AS converged
FROM (VALUES ('SELECT 1, ''A'', ''B'', 5'), ('SELECT NULL::int, ''A'', ''B'', 1 FROM generate_series(1, 5)'),
             ('SELECT i, ''A'', ''B'', 1e9 FROM generate_series(1, 5) i')) v (votes),
     in_every_form(votes), unnest(ARRAY[NULL, 1, 1e-4, 0]) prior, quiet_fit(summary, 1, prior) m
GROUP BY 2;
-- At the optimum the prior's pull on A equals the five expected losses.
SELECT abs(0.5 * u - 5 / (1 + exp(2 * u))) < 1e-8 AS balanced
FROM (SELECT utility_of(quiet_fit(mmnl_pairs(1, 'A', 'B', 5)), 'A') AS u) fit;

-- Another island changes nothing on this one.
\set votes 'VALUES (1, ''A'', ''B'', 3), (2, ''B'', ''A'', 1)'
SELECT DISTINCT (mmnl_info(alone)).islands AS before, (mmnl_info(joined)).islands AS after,
       (mmnl_info(b.summary)).islands AS of_summary,
       abs(utility_of(alone, 'A') - utility_of(alone, 'B') - utility_of(joined, 'A') + utility_of(joined, 'B')) < 1e-8
         AS unchanged
FROM in_every_form(:'votes') a JOIN in_every_form(:'votes' || ', (3, ''C'', ''D'', 1)') b USING (form),
     unnest(ARRAY[NULL, 1, 1e-4]) prior, quiet_fit(a.summary, 1, prior) alone, quiet_fit(b.summary, 1, prior) joined;
SELECT item, island, round(utility::numeric, 4) AS utility, round(ln(3.0) / 2, 4) AS half_log_odds
FROM mmnl_scores((SELECT quiet_fit(mmnl_pairs(r, w, l, n), 1, 1e-9) FROM (:votes, (3, 'C', 'D', 1)) v (r, w, l, n)))
WHERE item < 'C';

-- Utilities fall along a chain, symmetrically.
SELECT count(*) AS fits, standings(m),
       bool_and(abs(utility_of(m, 'A') + utility_of(m, 'D')) + abs(utility_of(m, 'B') + utility_of(m, 'C')) < 1e-7)
         AS symmetric
FROM in_every_form($$VALUES (1, 'A', 'B', 1), (1, 'B', 'C', 1), (2, 'C', 'D', 1)$$),
     unnest(ARRAY[NULL, 1, 1e-4]) prior, quiet_fit(summary, 1, prior) m
GROUP BY 2;
-- In a long one too, whether or not the ids follow it.
SELECT items, prior, stride, converged, bool_and(utility <= before) AS falls,
       max(abs(utility + mirror)) < 1e-4 AS symmetric
FROM (VALUES (2000, NULL, 1), (2000, NULL, 773), (2000, 1, 1), (2000, 0.1, 1), (2000, 0.01, 773), (2000, 1e-4, 1),
             (201, 1e-4, 1)) v (items, prior, stride),
     LATERAL (SELECT quiet_fit(mmnl_pairs(NULL, i * stride % 2003, (i + 1) * stride % 2003), 1, prior)
              FROM generate_series(1, items - 1) i) fit (m),
     LATERAL (SELECT converged FROM mmnl_info(m)) info,
     LATERAL (SELECT utility, lag(utility) OVER chain AS before,
                     nth_value(utility, items + 1 - i) OVER (chain ROWS BETWEEN UNBOUNDED PRECEDING
                                                             AND UNBOUNDED FOLLOWING) AS mirror
              FROM generate_series(1, items) i JOIN mmnl_scores(m, NULL::int) ON item = i * stride % 2003
              WINDOW chain AS (ORDER BY i)) links
GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3;

-- A top-k ballot puts the rest below; a ranking says nothing of them.
SELECT standings(quiet_fit(mmnl_top_k(1, ARRAY['A', 'B'], ARRAY['A', 'B', 'C', 'D']))) AS top_k,
       standings(quiet_fit(mmnl_rankings(1, ARRAY['A', 'B']))) AS ranking;
CREATE TABLE lists (ranked text[], times int);
INSERT INTO lists VALUES ('{A,B}', 9), ('{C}', 1), ('{D}', 1), ('{C,D}', 1), ('{D,C}', 1);
SELECT standings(ballots), model_gap(ballots, spelt_out) < 1e-8 AS as_if_all_were_shown,
       (SELECT string_agg(item || ' on ' || island, ', ' ORDER BY item) FROM mmnl_scores(rankings)) AS as_rankings
FROM (SELECT quiet_fit(mmnl_top_k(NULL, ranked, times)) AS ballots,
             quiet_fit(mmnl_top_k(NULL, ranked, ARRAY['A', 'B', 'C', 'D'], times)) AS spelt_out,
             quiet_fit(mmnl_rankings(NULL, ranked, times)) AS rankings FROM lists) fits;
-- A merge brings a ballot more items to outrank.
SELECT standings(quiet_fit(mmnl_merge(s)))
FROM (SELECT mmnl_top_k(1, ARRAY['A', 'B']) UNION ALL SELECT mmnl_matches(2, 'C', 'D', 0.5)) parts (s);

-- Ties, as lists and in long form. Item i of a row with these tier sizes is rated by its tier.
SELECT standings(quiet_fit(mmnl_rated_lists(1, ARRAY['D', 'B', 'C', 'A'], ARRAY[1, 3, 2, 3])));
SELECT sizes, converged, same_in_long_form,
       array_agg(size ORDER BY rank) = sizes AND bool_and(first = rank) AS ranks_follow_tiers
FROM (VALUES ('{2,1,1}'::int[]), ('{2,5}'), ('{5,2}'), ('{5,2,5,2}'), ('{7,8,9}'), ('{500,1}'), ('{1,500,3}'),
      ('{500,500}')) v (sizes),
     LATERAL (SELECT quiet_fit(mmnl_ratings(1, item, -tier)) AS long_form, array_agg(item) AS items,
              array_agg(-tier) AS ratings
              FROM (SELECT tier, row_number() OVER (ORDER BY tier) AS item
                    FROM unnest(sizes) WITH ORDINALITY t (size, tier), generate_series(1, size)) rated) given,
     LATERAL (SELECT quiet_fit(mmnl_rated_lists(1, i, r)) FROM (SELECT items, ratings) list (i, r)) fit (m),
     LATERAL (SELECT converged, model_gap(m, long_form) = 0 AS same_in_long_form FROM mmnl_info(m)) info,
     LATERAL (SELECT rank, count(*)::int AS size, min(item) AS first FROM mmnl_scores(m, NULL::int) GROUP BY rank) tiers
GROUP BY 1, 2, 3 ORDER BY 1;
-- When all utilities are equal, every ordering is as likely: 2 of 7 on top is 1 in 21, and 500 of 501 is 1 in 501.
SELECT tied, items,
       round(exp(-mmnl_log_likelihood('{"items": [1], "shares": [1], "utilities": [[0]]}', s))::numeric, 6) AS one_in
FROM (VALUES (2, 7), (5, 7), (10, 12), (500, 501)) v (tied, items),
     LATERAL (SELECT mmnl_ratings(1, i, (i <= tied)::int) FROM generate_series(1, items) i) rated (s);

-- Shown sets of 2, 3 and 5,000 in one summary: each item is expected to be picked as often as it was, less the prior.
CREATE TABLE picks AS
SELECT id, 1 + floor(size * noise(id) ^ 3)::int AS chosen, ARRAY(SELECT generate_series(1, size)) AS shown
FROM generate_series(1, 60) id, LATERAL (SELECT CASE WHEN id % 10 = 0 THEN 5000 ELSE 2 + id % 2 END) s (size);
CREATE TABLE wide AS
SELECT * FROM mmnl_scores((SELECT quiet_fit(mmnl_choices(id % 7, chosen, shown)) FROM picks), NULL::int);
SELECT count(*) AS items, max(abs(slope)) < 1e-6 AS at_the_top
FROM (SELECT sum(surprise) - 0.5 * utility AS slope
      FROM (SELECT item, utility, (item = chosen)::int - score / sum(score) OVER (PARTITION BY id) AS surprise
            FROM picks, unnest(shown) item JOIN wide USING (item)) offers
      GROUP BY item, utility) slopes;
SELECT form, items, converged, log_likelihood BETWEEN -1e6 AND 0 AS finite
FROM (VALUES ('rankings', 'mmnl_rankings(id % 7, chosen || array_remove(shown, chosen))'),
             ('best_worst', 'mmnl_best_worst(id % 7, chosen, chosen % cardinality(shown) + 1, shown)'),
             ('top_k', 'mmnl_top_k(id % 7, ARRAY[chosen, chosen % cardinality(shown) + 1], shown)')) v (form, call),
     mmnl_info(quiet_fit(outcome(call || ' FROM picks')::mmnl_summary, 1));

-- One respondent with 100,000 rows, nearly all different, beside one with the opposite taste.
CREATE TABLE history AS
SELECT (i <= 100000)::int AS respondent,
       CASE WHEN (i <= 100000) = (i % 5 > 0) THEN greatest(a, b) ELSE least(a, b) END AS winner,
       CASE WHEN (i <= 100000) = (i % 5 > 0) THEN least(a, b) ELSE greatest(a, b) END AS loser
FROM generate_series(1, 105000) i, LATERAL (SELECT i % 499, (i % 499 + 1 + i / 499) % 499) pair (a, b);
CREATE TABLE long_fit AS SELECT quiet_fit(mmnl_pairs(respondent, winner, loser), 2) AS model FROM history;
WITH scores AS MATERIALIZED (SELECT s.* FROM long_fit, mmnl_scores(model, NULL::int) s),
own AS (
  SELECT respondent, ln(w.share) + sum(ln(w.score / (w.score + l.score))) AS value
  FROM history JOIN scores w ON w.item = winner JOIN scores l ON (l.item, l.component) = (loser, w.component)
  GROUP BY respondent, w.component, w.share)
SELECT converged, log_likelihood < -50000 AS far_below_underflow,
       abs(log_likelihood - (SELECT sum(best) FROM (SELECT max(value) AS best FROM own GROUP BY respondent) b)) < 1e-6
         AS same,
       (SELECT array_agg(DISTINCT round(share::numeric, 3)) FROM scores) AS shares
FROM long_fit, mmnl_info(model);
