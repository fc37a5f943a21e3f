-- Rows with one evident meaning are mended or skipped, and counted.
\i test/support/helpers.sql

-- Each row is merged with a sound one, and must leave the same wins as the row that it means.
CREATE TABLE rows (given text, meant text);
INSERT INTO rows (given) VALUES
  ('mmnl_rankings(NULL::int[])'), ('mmnl_rankings(1, ARRAY[3, 4], NULL)'), ('mmnl_top_k(1, NULL::int[])'),
  ('mmnl_top_k(1, ARRAY[3], NULL::int[])'), ('mmnl_choices(1, NULL, ARRAY[3, 4])'), ('mmnl_choices(1, 3, NULL)'),
  ('mmnl_pairs(1, NULL, 4)'), ('mmnl_pairs(1, 3, NULL)'), ('mmnl_matches(1, 3, 4, NULL)'),
  ('mmnl_best_worst(1, NULL, NULL, ARRAY[3, 4])'), ('mmnl_best_worst(1, 3, 4, NULL)'),
  ('mmnl_best_worst(1, NULL, 4, ARRAY[3, 4], NULL)'), ('mmnl_rated_lists(1, ARRAY[3, 4], NULL)'),
  ('mmnl_ratings(1, NULL::int, 5)'), ('mmnl_ratings(1, 3, NULL)'),
  ('mmnl_merge(s, NULL) FROM (SELECT mmnl_pairs(1, 3, 4)) p (s)'),
  ('mmnl_pairs(1, 3, 4, 0)'), ('mmnl_top_k(1, ARRAY[3], 0)'), ($$mmnl_rankings(NULL, ARRAY[3, 4], '-0')$$),
  ('mmnl_merge(s, 0) FROM (SELECT mmnl_rankings(1, ARRAY[3, 4, 4])) p (s)'),
  ('mmnl_pairs(1, 3, 3)'), ('mmnl_matches(1, 3, 3, 0.5)'),
  ('mmnl_rankings(ARRAY[]::int[])'), ('mmnl_rankings(ARRAY[3])'), ('mmnl_rankings(ARRAY[3, 3, NULL])'),
  ('mmnl_top_k(1, ARRAY[NULL]::int[])'), ('mmnl_top_k(1, ARRAY[]::int[], ARRAY[3, 4])'),
  ('mmnl_choices(1, 3, ARRAY[3])'),
  ('mmnl_best_worst(1, NULL, 3, ARRAY[3])'), ('mmnl_rated_lists(1, ARRAY[3, 4], ARRAY[5, 5])'),
  ('mmnl_rated_lists(1, ARRAY[]::int[], ARRAY[]::int[])'), ('mmnl_rated_lists(1, ARRAY[3, 4], ARRAY[5, NULL])'),
  ('mmnl_ratings(1, 3, 5)');
INSERT INTO rows VALUES
  ('mmnl_rankings(ARRAY[3, NULL, 4])', 'mmnl_rankings(ARRAY[3, 4])'),
  ('mmnl_rankings(ARRAY[3, 4, 3, 5])', 'mmnl_rankings(ARRAY[3, 4, 5])'),
  ($$mmnl_rankings(ARRAY[NULL, 'c', 'c', 'd'])$$, $$mmnl_rankings(ARRAY['c', 'd'])$$),
  ('mmnl_top_k(1, ARRAY[3, NULL, 4, 3])', 'mmnl_top_k(1, ARRAY[3, 4])'),
  ('mmnl_top_k(1, ARRAY[3, 3], ARRAY[5, 4, 3])', 'mmnl_choices(1, 3, ARRAY[3, 4, 5])'),
  ('mmnl_choices(1, 3, ARRAY[3, 4, 3])', 'mmnl_pairs(1, 3, 4)'),
  ('mmnl_choices(1, 3, ARRAY[NULL, 4, 3])', 'mmnl_pairs(1, 3, 4)'),
  ('mmnl_best_worst(1, 3, 5, ARRAY[5, 4, 4, 3])', 'mmnl_rankings(1, ARRAY[3, 4, 5])'),
  ('mmnl_best_worst(1, NULL, 5, ARRAY[5, 4, 3])', 'mmnl_rated_lists(1, ARRAY[3, 4, 5], ARRAY[2, 2, 1])'),
  ('mmnl_rated_lists(1, ARRAY[3, 4, 3], ARRAY[1, 2, 9])', 'mmnl_pairs(1, 4, 3)'),
  ('mmnl_rated_lists(1, ARRAY[3, NULL, 5, 4], ARRAY[1, 7, NULL, 2])', 'mmnl_pairs(1, 4, 3)');
CREATE FUNCTION beside_a_ballot(call text) RETURNS mmnl_summary LANGUAGE sql
  RETURN (SELECT mmnl_merge(s)
      FROM (SELECT mmnl_top_k(9, ARRAY[1, 2]) UNION ALL SELECT outcome(coalesce(call, 'NULL'))::mmnl_summary) p (s));
CREATE FUNCTION contents(summary mmnl_summary) RETURNS text LANGUAGE sql
  RETURN (SELECT format('%s %s %s', items, respondents, ARRAY(SELECT mmnl_wins(summary))) FROM mmnl_info(summary));
SELECT given, rows_used AS used, rows_skipped AS skipped, rows_mended AS mended,
       (SELECT string_agg(key, ', ' ORDER BY key)
        FROM jsonb_each_text(to_jsonb(i)) WHERE key ~ '^(skipped|mended)_' AND value = '1') AS reason,
       contents(beside_a_ballot(given)) = contents(beside_a_ballot(meant)) AS as_meant
FROM rows, mmnl_info(outcome(given)::mmnl_summary) i;

-- The counts add up through merges, and the fit reports them in one NOTICE.
CREATE TABLE merged AS
SELECT mmnl_merge(s) AS summary, count(*) AS given
FROM (SELECT outcome(given)::mmnl_summary FROM rows WHERE given !~ '''c'''
      UNION ALL SELECT mmnl_matches(NULL, i, i + 1, 0.5) FROM generate_series(3, 4) i GROUP BY i) parts (s);
SELECT rows_used + rows_skipped = given AS all_counted, i.* FROM merged, mmnl_info(summary) i \gx
SELECT rows_used, rows_skipped FROM merged, mmnl_info(mmnl_fit(summary, 1));

-- Dirt scattered over every form.
CREATE TABLE dirty AS
SELECT respondent, CASE id % 7 WHEN 0 THEN NULL WHEN 1 THEN '{NULL,NULL,NULL,NULL}' ELSE ranked END AS ranked,
       CASE id % 11 WHEN 0 THEN NULL WHEN 1 THEN shown || shown || NULL::int ELSE shown END AS shown,
       nullif(outcome, 0.25) AS outcome, ratings, nullif(id % 13, 1) AS times
FROM draw_answers(50, 4);
SELECT form, rows_used, rows_skipped, rows_used + rows_skipped AS given
FROM forms, mmnl_info(outcome(call || ' FROM dirty')::mmnl_summary) ORDER BY 1;
