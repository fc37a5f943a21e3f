-- One component with a negligible prior is a stratified Cox model. test/reference/coxph.sh made the reference.
\i test/support/helpers.sql
\i test/reference/coxph_rows.sql
CREATE TABLE reference (form text, item int, utility float8);
\copy reference FROM 'test/reference/coxph.csv' CSV HEADER
WITH summaries (form, summary) AS (
  SELECT form, mmnl_rankings(NULL, ranked, times) FROM coxph_rows WHERE form = 'rankings' GROUP BY form UNION ALL
  SELECT form, mmnl_choices(id % 20, ranked[1], ranked, times) FROM coxph_rows WHERE form = 'choices' GROUP BY form
  UNION ALL
  SELECT form, mmnl_top_k(id, ranked[:picks], ranked, times) FROM coxph_rows WHERE form = 'top_k' GROUP BY form)
SELECT form, count(*) AS items, max(abs(s.utility - r.utility)) < 1e-6 AS agrees
FROM summaries JOIN reference r USING (form), mmnl_scores(mmnl_fit(summary, 1, prior => 1e-9), NULL::int) s
WHERE s.item = r.item GROUP BY form ORDER BY form;
