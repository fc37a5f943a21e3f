\set echo :ECHO \set ECHO none
-- A simulated conjoint study, for the tests of attributes and traits. Include it after helpers.sql.

\if :{?people} \else \set people 300 \endif

-- Older people, and those in the north, are more often thrifty.
CREATE TABLE people AS
SELECT person, age, region, noise(person, 3) < 1 / (1 + exp(-(age - 45) / 10.0 - (region = 'north')::int)) AS thrifty
FROM generate_series(1, :people) person,
     LATERAL (SELECT 20 + floor(50 * noise(person, 1))::int, (ARRAY['north', 'south', 'west'])[1 + person % 3]) t (age, region);

CREATE TYPE colour AS ENUM ('red', 'green', 'blue');

-- Three of six brands on each screen, and "none of these". A brand has one maker and one weight.
CREATE TABLE offers WITH (parallel_workers = 2) AS
SELECT *, utility = max(utility) OVER (PARTITION BY person, screen) AS bought,
       rank() OVER (PARTITION BY person, screen ORDER BY utility DESC) AS place
FROM (
  SELECT person, screen, slot, brand, price, colour, boxed, 'maker ' || brand % 2 AS maker, 0.1 * brand ^ 2 AS weight,
         coalesce(CASE WHEN thrifty THEN 3 - 0.9 * price + boxed::int ELSE 0.4 * brand - 0.2 * price + (colour = 'red')::int END, 0)
           - ln(-ln(noise(person, screen, slot))) AS utility
  FROM people, generate_series(1, 6) screen, generate_series(1, 4) slot
  LEFT JOIN LATERAL (
    SELECT 1 + floor(6 * noise(person, screen, slot, 1))::int, 1 + 5 * noise(person, screen, slot, 2),
           (enum_range(NULL::colour))[1 + floor(3 * noise(person, screen, slot, 3))::int], noise(person, screen, slot, 4) < 0.5
    WHERE slot < 4) offered (brand, price, colour, boxed) ON true) drawn;
ANALYZE offers;

CREATE FUNCTION summary_of(call text, source text DEFAULT 'offers') RETURNS mmnl_summary LANGUAGE plpgsql AS $$
DECLARE
  summary mmnl_summary;
BEGIN
  EXECUTE format('SELECT %s FROM %s', call, source) INTO summary;
  RETURN summary;
END $$;

CREATE FUNCTION coefficient_of(model mmnl_model, k int, attribute text, its_level text DEFAULT NULL) RETURNS float8
  LANGUAGE sql RETURN (SELECT coefficient FROM mmnl_coefficients(model)
                       WHERE (component, name, level) IS NOT DISTINCT FROM (k, attribute, its_level));
\set ECHO :echo
