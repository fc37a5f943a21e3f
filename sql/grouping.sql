-- The aggregates under window frames, grouping sets and FILTER give what a plain aggregate gives for the same rows.
SET client_min_messages = warning;
CREATE TEMP TABLE ranks AS
SELECT row_number() OVER () AS id, respondent, respondent % 3 AS region, respondent % 2 AS shift, ranked
FROM mmnl_simulate(
  '{"items": ["a", "b", "c", "d"], "shares": [0.6, 0.4], "utilities": [[2, 1, 0, -1], [-1, 2, -2, 1]]}', 40, 3, 3);

CREATE FUNCTION pg_temp.summary_of(ids bigint[]) RETURNS text LANGUAGE sql
  AS $$ SELECT mmnl_rankings(nullif(respondent, 7), ranked)::text FROM ranks WHERE id = ANY (ids) $$;

-- A growing frame finishes one state again and again, and a moving one restarts it. Some frames are empty.
SELECT count(*) AS frames, bool_and(growing) AS growing, bool_and(moving) AS moving, bool_and(peers) AS peers
FROM (SELECT (mmnl_rankings(nullif(respondent, 7), ranked) OVER growing)::text
               = pg_temp.summary_of(array_agg(id) OVER growing) AS growing,
             (mmnl_rankings(nullif(respondent, 7), ranked) OVER moving)::text
               IS NOT DISTINCT FROM pg_temp.summary_of(array_agg(id) OVER moving) AS moving,
             (mmnl_rankings(nullif(respondent, 7), ranked) OVER peers)::text
               = pg_temp.summary_of(array_agg(id) OVER peers) AS peers
      FROM ranks
      WINDOW growing AS (ORDER BY id),
             moving AS (PARTITION BY region ORDER BY id ROWS BETWEEN 9 PRECEDING AND 2 PRECEDING),
             peers AS (ORDER BY respondent GROUPS BETWEEN 2 PRECEDING AND 2 FOLLOWING EXCLUDE GROUP)) windows;

-- Merging over a frame of summaries.
SELECT count(*) AS frames, bool_and(merged::text = pg_temp.summary_of(ARRAY(
         SELECT id FROM ranks WHERE id / 10 BETWEEN day - 2 AND day))) AS same
FROM (SELECT day, mmnl_merge(summary) OVER (ORDER BY day ROWS 2 PRECEDING) AS merged
      FROM (SELECT id / 10 AS day, mmnl_rankings(nullif(respondent, 7), ranked) AS summary
            FROM ranks GROUP BY 1) days) windows;

-- Grouping sets, hashed and then sorted, with a FILTER that leaves some groups empty.
CREATE TEMP VIEW cube_check AS
SELECT count(*) AS groups, bool_and(whole) AS whole, bool_and(filtered) AS filtered
FROM (SELECT mmnl_rankings(nullif(respondent, 7), ranked)::text = pg_temp.summary_of(array_agg(id)) AS whole,
             (mmnl_rankings(nullif(respondent, 7), ranked) FILTER (WHERE shift = 1))::text
               IS NOT DISTINCT FROM pg_temp.summary_of(array_agg(id) FILTER (WHERE shift = 1)) AS filtered
      FROM ranks GROUP BY CUBE (region, shift)) sets;
SET enable_sort = off;
TABLE cube_check;
RESET enable_sort;
SET enable_hashagg = off;
TABLE cube_check;
RESET enable_hashagg;

-- One aggregate feeds two fits, and neither disturbs the other.
SELECT mmnl_fit(mmnl_rankings(respondent, ranked), 1)::text
         = (SELECT mmnl_fit(mmnl_rankings(respondent, ranked), 1)::text FROM ranks) AS first,
       mmnl_fit(mmnl_rankings(respondent, ranked), 2)::text
         = (SELECT mmnl_fit(mmnl_rankings(respondent, ranked), 2)::text FROM ranks) AS second
FROM ranks;
