-- A shop whose customers have three kinds of taste. The fit sees only what each was shown and what they bought.
CREATE EXTENSION mmnl;
\pset footer off

CREATE TABLE products (id bigint PRIMARY KEY, name text, price numeric, outdoor int, kitchen int);
INSERT INTO products VALUES
  (1, 'tent', 240, 3, 0),          (2, 'hiking boots', 130, 2, 0), (3, 'head torch', 25, 1, 0),
  (4, 'camping stove', 60, 2, 1),  (5, 'chef''s knife', 110, 0, 3), (6, 'cast-iron pan', 45, 0, 2),
  (7, 'espresso maker', 320, 0, 2), (8, 'tea towel', 4, 0, 0),      (9, 'water bottle', 9, 1, 0),
  (10, 'wooden spoon', 3, 0, 1),   (11, 'headphones', 180, 0, 0),  (12, 'notebook', 6, 0, 0);

CREATE TABLE segments (component int, segment text, share float8, outdoor float8, kitchen float8, thrift float8);
INSERT INTO segments VALUES
  (1, 'hikers', 0.5, 1, 0, 0.1), (2, 'cooks', 0.3, -0.2, 1, 0.1), (3, 'bargain hunters', 0.2, 0, 0, 0.9);

CREATE TABLE truth AS
SELECT jsonb_build_object('items', (SELECT jsonb_agg(id::text ORDER BY id) FROM products),
                          'shares', jsonb_agg(share ORDER BY component),
                          'utilities', jsonb_agg(utilities ORDER BY component))::mmnl_model AS model
FROM segments s,
     LATERAL (SELECT jsonb_agg(s.outdoor * p.outdoor + s.kitchen * p.kitchen - s.thrift * ln(p.price) ORDER BY p.id)
              FROM products p) u (utilities);

CREATE TABLE impressions AS
SELECT respondent AS customer_id, ranked[1]::bigint AS bought,
       ARRAY(SELECT unnest(ranked)::bigint ORDER BY 1) AS shown
FROM truth, mmnl_simulate(model, respondents => 10000, rows_each => 10, shown => 4, seed => 1);

\echo
\echo '10,000 simulated customers each bought one of 4 products shown, 10 times:'
SELECT * FROM impressions LIMIT 3;

\echo 'One statement learns their tastes:'
\set ECHO queries
\timing on
CREATE TABLE taste AS
SELECT mmnl_fit(mmnl_choices(customer_id, bought, shown), components => 3) AS model FROM impressions;
\timing off
\set ECHO none

\echo
\echo 'Each component''s favourite products, beside the truth that the customers were drawn from:'
SELECT s.component, g.segment AS true_segment,
       round(s.share::numeric, 3) AS share, round(t.share::numeric, 3) AS true_share,
       s.rank, p.name AS product,
       round(s.score::numeric, 3) AS score, round(t.score::numeric, 3) AS true_score
FROM mmnl_scores((SELECT model FROM taste), NULL::bigint) s
JOIN products p ON p.id = s.item
-- Both models number their components by falling share.
JOIN mmnl_scores((SELECT model FROM truth), NULL::bigint) t USING (component, item)
JOIN segments g USING (component)
WHERE s.rank <= 3
ORDER BY s.component, s.rank;
