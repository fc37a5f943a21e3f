SET client_min_messages = warning;

-- A beats B 30 to 10. Their difference has the variance 1/30 + 1/10, and each utility is half of it.
CREATE TABLE duel AS
SELECT s, mmnl_fit(s, 1, prior => 0) AS model
FROM (SELECT mmnl_pairs(NULL, w, l, n) AS s FROM (VALUES (1, 2, 30), (2, 1, 10)) v(w, l, n)) q;
SELECT component, item, abs(std_error - sqrt(1 / 30.0 + 1 / 10.0) / 2) < 1e-8 AS error_matches,
       round(((high - utility) / std_error)::numeric, 6) AS above, round(((utility - low) / std_error)::numeric, 6) AS below,
       best_rank, worst_rank, share, share_std_error
FROM duel, mmnl_intervals(model, s);
SELECT pg_typeof(item), item, round(((high - utility) / std_error)::numeric, 6) AS above, best_rank, worst_rank
FROM duel, mmnl_intervals(model, s, 0.9999, NULL::bigint);

SELECT * FROM duel, mmnl_intervals(model, s, NULL::bigint);
SELECT * FROM duel, mmnl_intervals(model, s, 95);
SELECT * FROM duel, mmnl_intervals(model, s, 'NaN');
SELECT count(*) FROM duel, mmnl_intervals(NULL, s);
SELECT count(*) FROM duel, mmnl_intervals(model, NULL);

-- Ten people who each repeat one vote 100 times know no more than ten votes do.
SELECT item, abs(std_error - sqrt(1 / 7.0 + 1 / 3.0) / 2) < 1e-8 AS as_ten_votes
FROM (SELECT mmnl_matches(p, 'a'::text, 'b', (p <= 7)::int, 100) AS s FROM generate_series(1, 10) p) q,
     mmnl_intervals(mmnl_fit(s, 1, prior => 0), s);

-- One judge's votes have no scatter between people, so the curvature decides.
SELECT item, abs(std_error - sqrt(1 / 120.0 + 1 / 80.0) / 2) < 1e-8 AS as_200_votes
FROM (SELECT mmnl_matches(1, 'a'::text, 'b', (p <= 120)::int) AS s FROM generate_series(1, 200) p) q,
     mmnl_intervals(mmnl_fit(s, 1, prior => 0), s);

-- A 5-0 record does not settle the order.
SELECT item, std_error BETWEEN 0.5 AND 2 AS wide, best_rank, worst_rank
FROM (SELECT mmnl_pairs(NULL, 'a'::text, 'b', 5) AS s) q, mmnl_intervals(mmnl_fit(s, 1), s);

-- Nothing places an item against those of another island.
SET client_min_messages = error;
SELECT item, round(std_error::numeric, 4) AS std_error, best_rank, worst_rank
FROM (SELECT mmnl_pairs(NULL, w, l, n) AS s
      FROM (VALUES ('a', 'b', 30), ('b', 'a', 10), ('c', 'd', 400), ('d', 'c', 100)) v(w, l, n)) q,
     mmnl_intervals(mmnl_fit(s, 1, prior => 0), s);
SET client_min_messages = warning;

-- Only the prior knows an item that the summary lacks. A model without a report has the default prior.
SELECT item, abs(std_error ^ -2 - (mmnl_info(mmnl_fit(s, 1))).prior) < 1e-9 AS prior_alone, best_rank, worst_rank
FROM duel, mmnl_intervals('{"items": ["1", "2", "3"], "shares": [1], "utilities": [[0.5, -0.5, 0]]}', s);

CREATE TABLE answers AS
SELECT * FROM mmnl_simulate('{"items": ["a", "b", "c", "d", "e"], "shares": [0.7, 0.3],
                              "utilities": [[2, 1, 0, -1, -2], [-2, 0, 2, -1, 1]]}', 1000, 1, 5, 1);
CREATE TABLE blocs AS SELECT s, mmnl_fit(s, 2) AS model FROM (SELECT mmnl_rankings(ranked) AS s FROM answers) q;
CREATE TABLE errors AS SELECT i.* FROM blocs, mmnl_intervals(model, s) i;

-- Doubt about who belongs where makes a share less certain than a plain proportion.
SELECT DISTINCT component, share_std_error / sqrt(share * (1 - share) / 1000) BETWEEN 1.01 AND 1.5 AS wider
FROM errors ORDER BY 1;

-- A thousand rankings settle the order.
SELECT bool_and(best_rank = worst_rank) FROM errors;

-- One vote on a newcomer widens every interval, but the others' ranks by only its own place.
SELECT item, best_rank, worst_rank
FROM (SELECT mmnl_pairs(NULL, w, l, n) AS s
      FROM (VALUES ('a', 'b', 5500), ('b', 'a', 4500), ('b', 'c', 5500), ('c', 'b', 4500), ('b', 'new', 1)) v(w, l, n)) q,
     mmnl_intervals(mmnl_fit(s, 1), s);

-- Counted rows, named respondents and equal survey weights are the same people.
SELECT form, count(*), max(abs(i.std_error / e.std_error - 1)) < 1e-8 AS same
FROM (SELECT 'counted', mmnl_rankings(NULL, ranked, n) FROM (SELECT ranked, count(*) AS n FROM answers GROUP BY 1) q
      UNION ALL
      SELECT 'named', mmnl_rankings(respondent, ranked) FROM answers
      UNION ALL
      SELECT 'weighted', mmnl_survey_weights(mmnl_rankings(respondent, ranked), array_agg(respondent),
                                             array_agg(1000::float8)) FROM answers) forms(form, summary),
     blocs, mmnl_intervals(model, summary) i JOIN errors e USING (component, item)
GROUP BY form ORDER BY form;

-- Twin components, and one with no share, are not an optimum.
SELECT count(*), bool_and(std_error > 0 AND std_error < 'Infinity' AND share_std_error <= 0.5) AS finite
FROM blocs, mmnl_intervals('{"items": ["a", "b"], "shares": [0.5, 0.5, 0], "utilities": [[1, 0], [1, 0], [0, 1]]}', s);

-- Huge counts, and utilities too far apart for a double's exp().
SELECT item, abs(std_error / (sqrt(1 / 3e24 + 1 / 1e24) / 2) - 1) < 1e-6 AS error_matches
FROM (SELECT mmnl_pairs(NULL, w, l, n) AS s FROM (VALUES (1, 2, 3e24), (2, 1, 1e24)) v(w, l, n)) q,
     mmnl_intervals(mmnl_fit(s, 1), s);
SELECT item, abs(std_error ^ -2 / 2 - (mmnl_info(mmnl_fit(s, 1))).prior) < 1e-6 AS prior_alone
FROM (SELECT mmnl_pairs(NULL, 1, 2) AS s) q,
     mmnl_intervals('{"items": ["1", "2"], "shares": [1], "utilities": [[1000, -1000]]}', s);

DROP TABLE duel, answers, blocs, errors;
