-- How often 95% intervals cover coefficients, trait effects and willingness to pay, with three components.
-- Usage: scripts/with-server psql -f test/studies/coefficient_coverage.sql [-v simulations=200]
\if :{?simulations} \else \set simulations 200 \endif
SET client_min_messages = error;
SET jit = off;

CREATE TEMP TABLE tastes (k, price, size, red, age, constant) AS
VALUES (1, -1.0, 1.5, 0.8, 0.6, 0.4), (2, -2.5, 0.3, -0.2, 0.0, 0.0), (3, -0.8, -1.0, -1.0, -0.6, -0.4);
CREATE TEMP TABLE truth AS
SELECT k, name, value FROM tastes, LATERAL (VALUES
  ('price', price), ('size', size), ('colour', red / 2), ('age', age), ('size per price', -size / price),
  ('colour per price', -red / 2 / price)) v (name, value);

CREATE FUNCTION pg_temp.simulate(seed float8) RETURNS mmnl_summary LANGUAGE sql AS $$
  SELECT setseed(seed);
  WITH aged AS MATERIALIZED (SELECT person, 3 * random() - 1.5 AS years FROM generate_series(1, 1000) person),
  people AS MATERIALIZED (
    SELECT DISTINCT ON (person) * FROM aged, tastes ORDER BY person, constant + age * years - ln(-ln(random())) DESC),
  offers AS MATERIALIZED (
    SELECT people, task, 2 * random() AS cost, 2 * random() AS bulk, random() < 0.5 AS is_red, -ln(-ln(random())) AS noise
    FROM people, generate_series(1, 10) task, generate_series(1, 3)),
  picks AS (
    SELECT (people).person, task, cost, bulk, CASE WHEN is_red THEN 'red' ELSE 'blue' END AS colour,
           1 = rank() OVER (PARTITION BY (people).person, task ORDER BY
             (people).price * cost + (people).size * bulk + (people).red * is_red::int + noise DESC) AS bought
    FROM offers)
  SELECT mmnl_traits((SELECT mmnl_alternatives(person, task, NULL, bought, 'price', cost, 'size', bulk, 'colour', colour) FROM picks),
                     array_agg(person), 'age', array_agg(years))
  FROM aged
$$;

CREATE TEMP TABLE summaries AS SELECT run, pg_temp.simulate(run / 1e5) AS summary FROM generate_series(1, :simulations) run;
CREATE TEMP TABLE fits AS SELECT *, mmnl_fit(summary, 3) AS model FROM summaries;
CREATE TEMP TABLE estimates AS
SELECT run, e.*
FROM fits, LATERAL (
  SELECT component, kind, name, coefficient, low, high FROM mmnl_coefficients(model, summary)
  WHERE level IS DISTINCT FROM 'blue'
  UNION ALL
  SELECT component, 'willingness to pay', name || ' per price', coefficient, low, high
  FROM mmnl_coefficients(model, summary, 'price') WHERE name = 'size' OR level = 'red') e;

-- The components are known by their order in size.
SELECT kind, count(*), round(100 * avg((value BETWEEN low AND high)::int), 1) AS covered
FROM estimates
JOIN (SELECT run, component, rank() OVER (PARTITION BY run ORDER BY coefficient DESC) AS k
      FROM estimates WHERE name = 'size') twins USING (run, component)
JOIN truth USING (k, name)
GROUP BY kind ORDER BY kind;
