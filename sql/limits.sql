-- Input past a limit is refused with the limit's name, and as soon as that is known.
\set SHOW_CONTEXT never

SELECT mmnl_fit(mmnl_pairs(1, 1, 2), 65);
SELECT mmnl_rankings(array_fill(1, ARRAY[1000001]));

-- Sizes in messages depend on the allocator, so they are masked.
CREATE FUNCTION pg_temp.refusal(statement text, OUT state text, OUT message text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE statement;
EXCEPTION WHEN OTHERS THEN
  SELECT SQLSTATE, regexp_replace(SQLERRM, '^.* needs \d+ MB', '... needs N MB') INTO state, message;
END
$$;

CREATE TEMP TABLE stored AS
SELECT mmnl_pairs(n / 10, n % 5000, n % 4999 + 5000) AS summary FROM generate_series(1, 20000) n;
SET mmnl.max_memory = '4MB';

-- These rows never end.
SELECT * FROM pg_temp.refusal($$
  SELECT mmnl_pairs(n / 10, n % 50, 50) FROM (SELECT generate_series(1, 1e18::bigint) AS n) endless $$);
SELECT * FROM pg_temp.refusal($$
  SELECT mmnl_pairs(NULL, n, 0) FROM (SELECT generate_series(1, 1e18::bigint) AS n) endless $$);
SELECT * FROM pg_temp.refusal($$
  SELECT mmnl_merge((TABLE stored)) FROM (SELECT generate_series(1, 1e18::bigint)) endless $$);
SET enable_sort = off;
SELECT * FROM pg_temp.refusal($$
  SELECT mmnl_pairs(1, n % 50, 50) FROM (SELECT generate_series(1, 1e18::bigint) AS n) endless GROUP BY n % 100 $$);
RESET enable_sort;

SELECT * FROM pg_temp.refusal($$ SELECT mmnl_fit(summary, 16) FROM stored $$);
SELECT * FROM pg_temp.refusal($$
  SELECT count(*) FROM mmnl_wins((SELECT mmnl_rankings(ARRAY(SELECT generate_series(1, 20000))))) $$);
SELECT * FROM pg_temp.refusal($$ SELECT ('[' || repeat('0,', 1000000) || '0]')::mmnl_model $$);

-- What fits still runs.
SELECT rows_used FROM stored, mmnl_info(summary);
