-- The rows behind coxph.csv. Each orders 2 to 6 of 8 items, of which the first `picks` count.
CREATE TABLE coxph_rows AS
SELECT form, id, ranked, least(picks, cardinality(ranked)) AS picks, 1 + id % 3 AS times
FROM generate_series(1, 300) id, draw_ranking(id, 8, 2 + id % 5, 0.3) ranked,
     (VALUES ('rankings', 6), ('choices', 1), ('top_k', 2)) forms (form, picks);
