\set echo :ECHO \set ECHO none
-- A fresh schema for one SQL test, with the functions that several of them use.
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS scratch CASCADE;
CREATE SCHEMA scratch;
SET search_path = scratch, public;
RESET client_min_messages;
\pset null NULL

-- A draw from (0, 1) that is the same on every server and in any row order.
CREATE FUNCTION noise(VARIADIC keys bigint[]) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
  RETURN (('x' || left(md5(keys::text), 12))::bit(48)::bigint + 0.5)::float8 / 2 ^ 48;

-- A ranking of `shown` of the items 1 to `items`, by someone whose utility for item i is slope * i.
CREATE FUNCTION draw_ranking(key bigint, items int, shown int, slope float8) RETURNS int[] LANGUAGE sql IMMUTABLE
  RETURN (SELECT array_agg(item ORDER BY slope * item - ln(-ln(noise(key, item, 1))) DESC)
          FROM (SELECT item FROM generate_series(1, items) item ORDER BY noise(key, item) LIMIT shown) offered);

-- What `SELECT expression` gives, or its error.
CREATE FUNCTION outcome(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
  hint text;
BEGIN
  EXECUTE 'SELECT ' || expression INTO result;
  RETURN result;
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
  RETURN concat(SQLSTATE, ' ', SQLERRM, E'\n', 'HINT: ' || nullif(hint, ''));
END $$;

-- A fit with no diagnostics, and a prior that does not follow the default.
CREATE FUNCTION quiet_fit(summary mmnl_summary, components int DEFAULT 1, prior float8 DEFAULT 0.5)
  RETURNS mmnl_model LANGUAGE sql SET client_min_messages = error
  RETURN mmnl_fit(summary, components, prior => prior);

-- Such as 'A > B = C'.
CREATE FUNCTION standings(model mmnl_model, k int DEFAULT 1) RETURNS text LANGUAGE sql
  RETURN (SELECT string_agg(tied, ' > ' ORDER BY rank)
          FROM (SELECT rank, string_agg(item, ' = ' ORDER BY item COLLATE "C") AS tied
                FROM mmnl_scores(model) WHERE component = k GROUP BY rank) places);

CREATE FUNCTION utility_of(model mmnl_model, id text) RETURNS float8 LANGUAGE sql
  RETURN (SELECT utility FROM mmnl_scores(model) WHERE item = id AND component = 1);

-- The largest difference in a utility or a share; infinite if the items or the components differ.
CREATE FUNCTION model_gap(a mmnl_model, b mmnl_model) RETURNS float8 LANGUAGE sql
  RETURN (SELECT max(coalesce(greatest(abs(x.utility - y.utility), abs(x.share - y.share)), 'Infinity'))
          FROM mmnl_scores(a) x FULL JOIN mmnl_scores(b) y USING (component, item));

-- A query of (respondent, winner, loser, times), summarised through each aggregate that can state a pair.
CREATE FUNCTION in_every_form(votes text) RETURNS TABLE (form text, summary mmnl_summary) LANGUAGE plpgsql AS $$
BEGIN
  FOREACH form IN ARRAY ARRAY[
    'mmnl_pairs(r, w, l, n)', 'mmnl_rankings(r, ARRAY[w, l], n)', 'mmnl_top_k(r, ARRAY[w], ARRAY[l, w], n)',
    'mmnl_choices(r, w, ARRAY[l, w], n)', 'mmnl_matches(r, w, l, 1, n)', 'mmnl_matches(r, l, w, 0, n)',
    'mmnl_best_worst(r, w, l, ARRAY[l, w], n)', 'mmnl_best_worst(r, w, NULL, ARRAY[l, w], n)',
    'mmnl_best_worst(r, NULL, l, ARRAY[l, w], n)', 'mmnl_rated_lists(r, ARRAY[l, w], ARRAY[1, 5], n)']
  LOOP
    EXECUTE format('SELECT %s FROM (%s) votes (r, w, l, n)', form, votes) INTO summary;
    RETURN NEXT;
  END LOOP;
END $$;

-- Each of the contract's calls, over the columns of draw_answers.
CREATE TABLE forms (form text, call text);
INSERT INTO forms VALUES
  ('rankings', 'mmnl_rankings(respondent, ranked, times)'),
  ('ballots', 'mmnl_top_k(respondent, ranked[1:2], times)'),
  ('top_k', 'mmnl_top_k(respondent, ranked[1:2], shown, times)'),
  ('choices', 'mmnl_choices(respondent, ranked[1], shown, times)'),
  ('pairs', 'mmnl_pairs(respondent, ranked[1], ranked[3], times)'),
  ('matches', 'mmnl_matches(respondent, ranked[3], ranked[1], outcome, times)'),
  ('best_worst', 'mmnl_best_worst(respondent, ranked[1], ranked[4], shown, times)'),
  ('rated_lists', 'mmnl_rated_lists(respondent, ranked, ratings, times)');

-- Rankings of 4 of 6 items. One person in three has the opposite taste, and one in ten is anonymous.
CREATE FUNCTION draw_answers(people int, rows_each int)
  RETURNS TABLE (id int, respondent int, ranked int[], shown int[], outcome float8, ratings float8[], times float8)
  LANGUAGE sql AS $$
  SELECT id, CASE WHEN person % 10 > 0 THEN person END, ranked, ARRAY(SELECT unnest(ranked) ORDER BY 1),
         (ARRAY[0, 0, 0.5, 0.25])[1 + id % 4],
         (ARRAY['{4,3,2,1}', '{2,2,1,1}', '{3,2,2,1}', '{2,2,2,1}', '{2,1,1,1}'])[1 + id % 5]::float8[], 1
  FROM generate_series(1, people * rows_each) id, LATERAL (SELECT 1 + id % people) p (person),
       draw_ranking(id, 6, 4, CASE WHEN person % 3 = 0 THEN -0.6 ELSE 0.6 END) ranked
$$;
\set ECHO :echo
