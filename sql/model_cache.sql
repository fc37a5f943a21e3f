-- However a model arrives, a call sees that model and no other.
CREATE SCHEMA model_cache;
SET search_path = model_cache, public;
SET jit = off;

-- Item 1 scores `mark` times as much as any other. With 300 items, a model is stored out of line.
CREATE FUNCTION marked(mark int, items int) RETURNS mmnl_model LANGUAGE sql STRICT AS $$
  SELECT jsonb_build_object('items', jsonb_agg(i), 'shares', '[1]'::jsonb, 'utilities',
                            jsonb_build_array(jsonb_agg(CASE i WHEN 1 THEN ln(mark::float8) ELSE 0 END)))::mmnl_model
  FROM generate_series(1, items) i $$;
-- In PL/pgSQL, one call site serves a whole transaction.
CREATE FUNCTION mark_of(model mmnl_model) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  RETURN round(mmnl_score(model, 1) / mmnl_score(model, 2));
END $$;

CREATE TABLE live AS SELECT marked(2, 300) AS model;
SELECT pg_relation_size(reltoastrelid) > 0 AS out_of_line FROM pg_class WHERE oid = 'live'::regclass;
PREPARE ask AS SELECT mark_of(model), round(1 / mmnl_probability(model, 2, 1)) - 1 AS by_odds FROM live;
SET plan_cache_mode = force_generic_plan;
EXECUTE ask;
UPDATE live SET model = marked(3, 300);
EXECUTE ask;
BEGIN;
TRUNCATE live;
INSERT INTO live VALUES (marked(4, 300));
EXECUTE ask;
SAVEPOINT before;
UPDATE live SET model = marked(5, 300);
EXECUTE ask;
SELECT mmnl_score(model, 1, '{0.5,0.5}') FROM live;
ROLLBACK TO before;
EXECUTE ask;
ROLLBACK;
VACUUM FULL live;
EXECUTE ask;

-- Replaced within one statement, across commits and caught errors, inline and out of line by turns.
DO $$
DECLARE
  held mmnl_model;
BEGIN
  FOR mark IN 1..40 LOOP
    UPDATE live SET model = marked(mark, CASE WHEN mark % 4 = 0 THEN 3 ELSE 300 END);
    SELECT model INTO held FROM live;
    BEGIN
      PERFORM mmnl_recommend(held, 1, '{2}');
      RAISE 'the membership was accepted';
    EXCEPTION WHEN data_exception THEN
    END;
    ASSERT mark_of(held) = mark AND (SELECT mark_of(model) FROM live) = mark;
    IF mark % 3 = 0 THEN COMMIT; END IF;
  END LOOP;
END $$;

-- Many models take turns at one call site: tiny, inline, compressed and out of line.
CREATE TABLE many (mark int, model mmnl_model);
INSERT INTO many SELECT mark, marked(mark, (ARRAY[2, 30, 300])[mark % 3 + 1]) FROM generate_series(1, 90) mark;
ALTER TABLE many ALTER model SET STORAGE extended;
INSERT INTO many SELECT mark, marked(mark, (ARRAY[200, 3000])[mark % 2 + 1]) FROM generate_series(91, 100) mark;
SELECT count(*) FILTER (WHERE pg_column_compression(model) IS NOT NULL) AS compressed FROM many;
CREATE VIEW turns AS
SELECT count(*), bool_and(mark_of(a.model) = a.mark
                          AND round(b.mark * mmnl_probability(b.model, 2, 1) / mmnl_probability(b.model, 1, 2)) = 1) AS right
FROM many a JOIN many b ON (a.mark + b.mark) % 10 = 0;
TABLE turns;

-- The same when they don't all fit. One that cannot fit alone is refused, and leaves the cache sound.
INSERT INTO many SELECT mark, marked(mark, 3000) FROM generate_series(101, 104) mark;
UPDATE many SET mark = mark + 200, model = marked(mark + 200, (mmnl_info(model)).items);
UPDATE live SET model = marked(7, 12000);
SET mmnl.max_memory = '1MB';
TABLE turns;
\set VERBOSITY sqlstate
EXECUTE ask;
RESET mmnl.max_memory;
EXECUTE ask;

-- A model stays whole while its ids are converted, even if that pushes it out of the cache.
CREATE FUNCTION crowd_cache() RETURNS boolean LANGUAGE sql AS 'SELECT bool_and(mark_of(model) = mark) FROM many';
CREATE DOMAIN crowding AS int CHECK (crowd_cache());
SET mmnl.max_memory = '1MB';
SELECT item, rank FROM mmnl_recommend(marked(999, 3000), 3, NULL, NULL::crowding[]);
RESET mmnl.max_memory;

SET client_min_messages = warning;
DROP SCHEMA model_cache CASCADE;
