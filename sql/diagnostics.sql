-- What a fit says of its data, and that it says nothing of ordinary data.
\i test/support/helpers.sql
CREATE TABLE answers AS SELECT * FROM draw_answers(150, 8);
SELECT count(mmnl_fit(outcome(call || ' FROM answers')::mmnl_summary, k)) AS silent_fits
FROM forms, generate_series(1, 2) k;
SELECT count(mmnl_fit(s, 2)) AS silent_fits
FROM (SELECT mmnl_ratings(coalesce(respondent, 0), item, -place)
      FROM answers, unnest(ranked) WITH ORDINALITY r (item, place)) q (s);

-- Islands are numbered by falling size.
SELECT item, island FROM mmnl_scores((
  SELECT mmnl_fit(mmnl_matches(NULL, a, b, 0.5), 1) FROM (VALUES ('A', 'B'), ('X', 'Y'), ('Y', 'Z')) v (a, b)))
  ORDER BY 1;
SELECT (mmnl_info(mmnl_fit(mmnl_matches(NULL, i, i % 40 + 1000, 0.5), 1))).islands FROM generate_series(1, 400) i;

-- Items that never lost or never won. A draw counts as both, and a ballot beats what it leaves out.
SELECT mmnl_fit(mmnl_rankings(ARRAY['top', 'middle', 'bottom']), 1) IS NOT NULL AS fitted;
SELECT mmnl_fit(mmnl_choices(1, 1, ARRAY[1, 2, 3, 4, 5, 6, 7, 8]), 1) IS NOT NULL AS fitted;
SELECT mmnl_fit(mmnl_top_k(NULL, ARRAY[1, i]), 1) IS NOT NULL AS fitted FROM generate_series(2, 3) i;
SELECT mmnl_fit(mmnl_matches(NULL, 1, 2, outcome), 1) IS NOT NULL AS fitted FROM unnest(ARRAY[1, 0.5]) outcome;

-- Everyone answers alike, so a second component is empty or a duplicate; which of them is the search's choice.
SET client_min_messages = warning;
SELECT max(utility) FILTER (WHERE item = '1') - min(utility) FILTER (WHERE item = '1') < 0.05
       OR min(share) < 0.005 AS spare
FROM mmnl_scores((SELECT mmnl_fit(mmnl_matches(r, 1, 2, 0.75, 10), 2, prior => 0.5) FROM generate_series(1, 50) r));
RESET client_min_messages;
\set VERBOSITY sqlstate
SELECT mmnl_fit(mmnl_matches(r, 1, 2, 0.75, 10), 2, prior => 0.5) IS NOT NULL AS fitted FROM generate_series(1, 50) r;
