-- Summaries of rows with attributes: what they hold, and that no plan or merge changes a bit.
\i test/support/helpers.sql
\i test/support/offers.sql
CREATE TABLE shuffled WITH (parallel_workers = 2) AS SELECT * FROM offers ORDER BY md5(ctid::text);
CREATE TABLE calls (form text, call text);
INSERT INTO calls VALUES
  ('choices', $$mmnl_alternatives(person, screen, brand, bought, 'price', price, 'colour', colour, 'boxed', boxed)$$),
  ('ranks', $$mmnl_alternatives('p' || person, 's' || screen, 'b' || brand, -place, 'maker', maker, 'price', price)$$),
  ('ties', $$mmnl_alternatives(person, date '2020-01-01' + screen, NULL, round(utility / 2), 'colour', colour)$$),
  ('anonymous', $$mmnl_alternatives(nullif(person % 2, 0) * person, person * 10 + screen, NULL, bought, 'boxed', boxed)$$),
  ('gaps', $$mmnl_alternatives(person, nullif(screen, 1), person % 40 * 6 + brand, bought, 'price', price,
                               'colour', CASE WHEN person % 40 > 0 THEN colour END)$$),
  ('plain', $$mmnl_alternatives(person, screen, brand, place < 3)$$),
  ('matches', $$mmnl_matches(nullif(person % 3, 0), slot, brand, (place - 1) / 4.0, screen, 'price', price, 'home', boxed)$$);
SET max_parallel_workers_per_gather = 0;
CREATE TABLE serial AS SELECT form, call, summary_of(call) AS summary FROM calls;
SELECT form, i.items, i.respondents, i.rows_used, i.skipped_null, i.skipped_nothing_to_compare, i.rows_mended,
       i.rows_used + i.rows_skipped AS all_rows
FROM serial, mmnl_info(summary) i;

SELECT form, summary::text = summary_of(call, 'shuffled')::text AS shuffled,
       summary::text = summary_of('mmnl_merge(s)', format('(SELECT %s AS s FROM shuffled GROUP BY screen, person %% 2) p', call))::text AS merged,
       summary::text = summary::text::mmnl_summary::text AS restored
FROM serial;

-- In the shuffled table, each task's rows go through different workers.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT mmnl_alternatives(person, screen, brand, bought, 'price', price) FROM shuffled;
CREATE TABLE parts WITH (parallel_workers = 2) AS
SELECT mmnl_alternatives(person, screen, brand, bought, 'price', price, 'colour', colour, 'boxed', boxed) AS s
FROM offers GROUP BY person, screen;
SELECT form, summary::text = summary_of(call, 'shuffled')::text AS parallel FROM serial;
SELECT summary::text = summary_of('mmnl_merge(s)', 'parts')::text AS merged_in_parallel FROM serial WHERE form = 'choices';
SET max_parallel_workers_per_gather = 0;

-- Neither the order of the attributes nor the type of a number matters, and a name may come from a column.
SELECT count(DISTINCT summary_of(format('mmnl_alternatives(person, screen, brand, bought, %s)', arguments),
                                 '(SELECT *, round(price::numeric - 3, 2) AS cost, ''cost''::text AS label FROM offers) o')::text)
FROM unnest(ARRAY[$$'cost', cost, 'boxed', boxed, 'colour', colour$$,
                  $$'colour', colour::text, 'boxed', boxed::int::int2, 'cost', cost::float8$$,
                  $$label, cost::numeric(40, 20), 'boxed', boxed::int::real, 'colour', colour::char(9)$$]) arguments;
SELECT bool_and(a::text = b::text) AS numerics_as_floats
FROM generate_series(-24, 24) power, unnest('{0,1,-7,9999,12345678,-9007199254740993,1234567890123456789}'::numeric[]) digits,
     LATERAL (SELECT digits * ('1e' || power)::numeric) n (x),
     LATERAL (SELECT mmnl_matches(1, 1, 2, 1, 'x', x), mmnl_matches(1, 1, 2, 1, 'x', x::float8)
              FROM (SELECT x) own (x)) s (a, b)
WHERE abs(x) < 1e30;

-- Without attributes, the fit is that of the array aggregates.
CREATE VIEW lists AS
SELECT person, array_agg(slot ORDER BY place) AS ranked, array_agg(round(utility) ORDER BY place) AS stars
FROM offers GROUP BY person, screen;
SELECT long, quiet_fit(summary_of(long), 2)::jsonb #- '{fit,rows_used}' #- '{fit,rows_skipped}'
             = quiet_fit(summary_of(wide, 'lists'), 2)::jsonb #- '{fit,rows_used}' #- '{fit,rows_skipped}' AS same_model
FROM (VALUES ('mmnl_alternatives(person, screen, slot, bought)', 'mmnl_choices(person, ranked[1], ranked)'),
             ('mmnl_alternatives(person, screen, slot, -place)', 'mmnl_rankings(person, ranked)'),
             ('mmnl_alternatives(person, screen, slot, round(utility))', 'mmnl_rated_lists(person, ranked, stars)'),
             ('mmnl_alternatives(NULL, person * 9 + screen, slot, -place)', 'mmnl_rankings(ranked)')) pairs (long, wide);

-- A match is a task of two, with b's values 0.
SELECT mmnl_matches(person, brand, 0, bought::int, 'price', price)::text::mmnl_summary IS NOT NULL AS restored,
       quiet_fit(mmnl_matches(person, brand, 0, bought::int, 'price', price))::jsonb - 'fit'
       = (SELECT quiet_fit(mmnl_alternatives(person, screen, side * brand, bought = (side = 1), 'price', side * price))::jsonb - 'fit'
          FROM offers, generate_series(0, 1) side WHERE slot = 1) AS same_model
FROM offers WHERE slot = 1;

-- A task with a NULL value is skipped whole, and the notice names the attribute.
SELECT (mmnl_info(mmnl_fit(mmnl_alternatives(person, screen, NULL, bought, 'price', price,
                                             'colour', CASE WHEN person > 2 OR slot > 1 THEN colour END), 1))).rows_skipped
FROM offers;

-- Levels that look alike are named.
SELECT mmnl_fit(mmnl_alternatives(person, screen, NULL, bought, 'colour', CASE WHEN person = 1 THEN initcap(colour::text) ELSE colour::text END), 1) IS NULL
FROM offers;

-- A NULL item is not listed.
SELECT * FROM mmnl_wins((SELECT mmnl_alternatives(1, 1, item, outcome, 'x', outcome)
                         FROM (VALUES ('a', 4), (NULL, 3), ('a', 2), ('b', 1)) v (item, outcome)));

-- Bad input names its cause.
\a \t
SELECT outcome(call || ' IS NULL FROM offers WHERE person = 7') FROM unnest(ARRAY[
  $$mmnl_alternatives(person, screen, brand, bought, 'price', 'NaN'::numeric)$$,
  $$mmnl_alternatives(person, screen, brand, bought, 'price', '-Infinity'::float8)$$,
  $$mmnl_alternatives(person, screen, brand, bought, 'price', price, 'colour')$$,
  $$mmnl_alternatives(person, screen, brand, bought, 'colour', 'price', price)$$,
  $$mmnl_alternatives(person, screen, brand, bought, price, 'price')$$,
  $$mmnl_alternatives(person, screen, brand, bought, 'price', price, 'price', weight)$$,
  $$mmnl_alternatives(person, screen, brand, bought, NULL, price)$$,
  $$mmnl_alternatives(person, screen, brand, bought, '(none)', price)$$,
  $$mmnl_alternatives(person, screen, brand, bought, 'slot ' || slot % 2, price)$$,
  $$mmnl_alternatives(person, screen, brand, bought, 'day', date '2020-01-01')$$,
  $$mmnl_alternatives(person, screen, brand, bought, VARIADIC ARRAY['price', '1'])$$,
  $$mmnl_alternatives(person, screen, brand, 'yes'::text)$$,
  $$mmnl_alternatives(person, screen, brand, 'NaN'::float8)$$,
  $$mmnl_matches(person, slot, brand, 1, 'home', 'yes'::text)$$,
  $$mmnl_matches(person, slot, brand, 1, 'home', boxed, 'price')$$,
  $$mmnl_matches(person, slot, brand, 1, -1, 'home', boxed)$$,
  $$mmnl_fit(mmnl_alternatives(person, screen, brand, bought, 'price', price, 'size', NULL::int))$$,
  $$mmnl_fit(mmnl_alternatives(person, screen, brand, bought, 'price', price), 2, 'spectral')$$]) call;
SELECT outcome($$mmnl_merge(s) FROM (VALUES (summary_of('mmnl_alternatives(person, screen, brand, bought, ''x'', price)')),
                                            (summary_of('mmnl_alternatives(person, screen, brand, bought, ''x'', maker)'))) v (s)$$);

-- The limits.
SELECT outcome($$mmnl_alternatives(1, n / 2, NULL, n % 2, 'colour', 'red', 'code', n::text) FROM generate_series(1, 6000) n$$);
SELECT outcome(format($$(mmnl_info(mmnl_merge(s))).rows_used
                        FROM (SELECT mmnl_matches(1, 1, 2, 1, 'x' || n, 1) AS s FROM generate_series(1, %s) n GROUP BY n) p$$, most))
FROM unnest('{500,501}'::int[]) most;
