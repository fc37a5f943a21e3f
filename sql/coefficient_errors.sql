SET client_min_messages = error;
\pset null NULL

-- Each of three products is offered against a plain one. The model is saturated, so a coefficient is a log odds,
-- and m wins to n give it the variance 1/m + 1/n.
CREATE TABLE offers AS
SELECT row_number() OVER () AS task, big, price, colour, copy <= wins AS bought
FROM (VALUES (1, 0, 'red', 80, 20), (0, 50, 'red', 10, 40), (0, 0, 'blue', 30, 10)) v(big, price, colour, wins, losses),
     generate_series(1, wins + losses) copy;
CREATE TABLE conjoint AS
SELECT s, mmnl_fit(s, 1, prior => 0) AS model
FROM (SELECT mmnl_alternatives(NULL, task, NULL, bought, 'big', big, 'price', price, 'colour', colour, 'fixed', 1) AS s
      FROM (TABLE offers UNION ALL SELECT task, 0, 0, 'red', NOT bought FROM offers) alternatives) q;
SELECT name, level, round(coefficient::numeric, 4) AS coefficient, round((std_error ^ 2)::numeric, 6) AS variance,
       round(((high - low) / 2 / std_error)::numeric, 4) AS reach
FROM conjoint, mmnl_coefficients(model, s);

-- big is worth 50 in price, and the ratio's relative variance is the sum of the two.
SELECT name, round(coefficient::numeric, 2) AS worth,
       abs(std_error - CASE name WHEN 'big' THEN 50 * sqrt(1 / 80.0 + 1 / 20.0 + 1 / 10.0 + 1 / 40.0) / ln(4) ELSE 0 END) < 0.01
         AS error_matches
FROM conjoint, mmnl_coefficients(model, s, per => 'price') WHERE name IN ('big', 'price');

SELECT count(*), count(std_error) FROM conjoint, mmnl_coefficients(model);
SELECT count(*) FROM conjoint, mmnl_intervals(model, s);
-- A summary without an attribute says nothing of it.
SELECT name, std_error IS NOT NULL AS measured
FROM conjoint, mmnl_coefficients(model, (SELECT mmnl_alternatives(NULL, 1, NULL, n = 1, 'big', n) FROM generate_series(1, 2) n));

-- Named items count from a NULL one, so each has its own link's variance, 1/30 + 1/10 and 1/20 + 1/20.
SELECT item, round(utility::numeric, 4) AS utility, round((std_error ^ 2)::numeric, 5) AS variance
FROM (SELECT mmnl_alternatives(NULL, own || copy, item, (copy <= wins) = (item IS NOT NULL), 'fixed', 1) AS s
      FROM (VALUES ('a', 30), ('b', 20)) v(own, wins), generate_series(1, 40) copy, unnest(ARRAY[own, NULL]) item) q,
     mmnl_intervals(mmnl_fit(s, 1, prior => 0), s);

-- An item's own attribute counts in its utility. The data cannot part the two, but knows their sum as without it.
SELECT item, abs(std_error - sqrt(1 / 300.0 + 1 / 100.0) / 2) < 1e-4 AS error_matches
FROM (SELECT mmnl_alternatives(NULL, task, item, (task <= 300) = (item = 1), 'genre', 'genre ' || item) AS s
      FROM generate_series(1, 400) task, generate_series(1, 2) item) q,
     mmnl_intervals(mmnl_fit(s, 1, prior => 0.001), s);

-- Forty votes each leave no doubt who is in which bloc: 150 of 200 young people are in the first, and 90 of 200
-- others. So the errors are those of a two-by-two table, and of a proportion.
CREATE TABLE people AS SELECT person, person <= 200 AS young, person <= 150 OR person > 310 AS first FROM generate_series(1, 400) person;
CREATE TABLE blocs AS
SELECT s, mmnl_fit(s, 2, prior => 0) AS model
FROM (SELECT mmnl_traits(mmnl_matches(person, 1, 2, ((vote <= 36) = first)::int), (SELECT array_agg(person ORDER BY person) FROM people),
                         'young', (SELECT array_agg(young ORDER BY person) FROM people)) AS s
      FROM people, generate_series(1, 40) vote) q;
SELECT component, abs(std_error - sqrt(1 / 150.0 + 1 / 50.0 + 1 / 90.0 + 1 / 110.0) / 2) < 1e-4 AS error_matches
FROM blocs, mmnl_coefficients(model, s);
SELECT DISTINCT component, abs(share_std_error - sqrt(0.6 * 0.4 / 400)) < 1e-4 AS error_matches
FROM blocs, mmnl_intervals(model, s) ORDER BY 1;

DROP TABLE offers, conjoint, people, blocs;
