-- The shop of docs/guides/examples.md. Its customers are drawn from two tastes, for coffee and for tea.
CREATE TABLE products (id bigint PRIMARY KEY, name text, in_stock boolean);
INSERT INTO products VALUES
  (1, 'Espresso beans', true), (2, 'Burr grinder', true), (3, 'Moka pot', false), (4, 'Milk frother', true),
  (5, 'Sencha', true), (6, 'Teapot', true), (7, 'Tea strainer', true), (8, 'Mug', true);

CREATE TABLE impressions AS
SELECT respondent AS customer_id, ranked[1]::bigint AS bought,
       ARRAY(SELECT unnest(ranked::bigint[]) ORDER BY 1) AS shown
FROM mmnl_simulate('{"items": [1, 2, 3, 4, 5, 6, 7, 8], "shares": [0.65, 0.35],
                     "utilities": [[2, 1.4, 0.9, 0.3, -1.5, -1.5, -2, 0], [-1.5, -2, -1.5, -1, 2, 1.4, 0.8, 0.2]]}',
                   2000, 6, 4, 1);
