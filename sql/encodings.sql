-- Stored ids are UTF-8 in any database, so that summaries and models move between databases.
\set home :DBNAME
SELECT mmnl_rankings('René', ARRAY['crème', 'thé', 'ñ']) AS summary, mmnl_pairs(1, '日本', 'x') AS untranslatable \gset
SET client_min_messages = warning;
DROP DATABASE IF EXISTS mmnl_latin1;
CREATE DATABASE mmnl_latin1 ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0;
\connect mmnl_latin1
SET client_encoding = 'UTF8';
CREATE EXTENSION mmnl;
CREATE TYPE drink AS ENUM ('crème', 'thé', 'ñ');
SELECT octet_length('é') AS bytes,
       mmnl_rankings('René', ranked)::text = :'summary' AS text,
       mmnl_rankings('René'::name, ranked::char(9)[])::text = :'summary' AS padded,
       mmnl_rankings('René'::varchar, ranked::drink[])::text = :'summary' AS enum
FROM (SELECT ARRAY['crème', 'thé', 'ñ']) v (ranked);
CREATE TABLE taste AS SELECT mmnl_fit(mmnl_survey_weights(:'summary', ARRAY['René'], ARRAY[2]), 1) AS model;
SELECT item, length(item::text), rank FROM taste, mmnl_scores(model, NULL::drink);
SELECT item_a, item_b, wins_a FROM mmnl_wins(:'summary');
SELECT model::jsonb -> 'items' AS items, model::jsonb::mmnl_model::text = model::text AS round_trip,
       (SELECT ranked @> '{crème,thé,ñ}' FROM mmnl_simulate(model, 1, 1, 3, 0)) AS simulated
FROM taste;
SELECT mmnl_choices(1, 'é', ARRAY['à', 'ü']);
-- An id that the encoding lacks is escaped, so the model can still be dumped.
SELECT model, model::text::mmnl_model::text = model::text AS round_trip
FROM CAST('{"items": ["\u4e2d", "é"], "shares": [1], "utilities": [[1, -1]]}' AS mmnl_model) model \gset escaped_
SELECT substring(:'escaped_model', '"items":[^]]*]') AS items, :'escaped_round_trip' AS round_trip;
\set VERBOSITY sqlstate
SELECT * FROM mmnl_wins(:'untranslatable');
SELECT model FROM taste \gset
\connect :home
SELECT item, rank FROM mmnl_scores(:'model');
DROP DATABASE mmnl_latin1;
