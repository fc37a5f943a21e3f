-- The shop that the README assumes: customers 1 to 300 favour low ids, and the others high ones.
DO 'BEGIN PERFORM setseed(0.1); END';
CREATE TABLE products AS SELECT id::bigint, 'product ' || id AS name FROM generate_series(1, 12) id;
CREATE TABLE impressions AS
SELECT customer_id, shown,
       (SELECT id FROM unnest(shown) id ORDER BY id * sign(customer_id - 300.5) / 3 - ln(-ln(random())) DESC LIMIT 1) AS bought
FROM (SELECT customer_id, ARRAY(SELECT id FROM products ORDER BY random() + 0 * visit * customer_id LIMIT 4) AS shown
      FROM generate_series(1, 500) customer_id, generate_series(1, 8) visit) visits;
