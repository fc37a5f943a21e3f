-- Every release's stored samples still open, as text and as bytes. scripts/store-samples writes them.
CREATE TEMPORARY TABLE stored (type text, name text, bytes text, text text);
\copy stored FROM PROGRAM 'cat test/formats/*.tsv'

-- A bytea's binary COPY form is its bytes, so these go through each type's binary input.
CREATE TEMPORARY TABLE summaries (name text, text text, value mmnl_summary);
\copy (SELECT name, bytes, decode(bytes, 'base64') FROM stored WHERE type = 'mmnl_summary') TO 'results/formats.copy' BINARY
\copy summaries FROM 'results/formats.copy' BINARY
CREATE TEMPORARY TABLE models (name text, text text, value mmnl_model);
\copy (SELECT name, text, decode(bytes, 'base64') FROM stored WHERE type = 'mmnl_model') TO 'results/formats.copy' BINARY
\copy models FROM 'results/formats.copy' BINARY
CREATE TEMPORARY TABLE moments (name text, text text, value mmnl_moments);
\copy (SELECT name, bytes, decode(bytes, 'base64') FROM stored WHERE type = 'mmnl_moments') TO 'results/formats.copy' BINARY
\copy moments FROM 'results/formats.copy' BINARY

\set ECHO none
\i test/formats/samples.sql
\set ECHO all

-- Version 1 did not say which items were repeated, so its merge ends in an empty list where today's rows may have one.
CREATE FUNCTION pg_temp.same_rows(merged bytea, today bytea, version int) RETURNS boolean LANGUAGE sql
  RETURN merged = today OR (version = 1 AND position(substr(merged, 25, length(merged) - 32) IN today) = 25);

-- Each holds what its rows give today. A merge writes the current format.
SELECT name, bool_and(pg_temp.same_rows((SELECT mmnl_summary_send(mmnl_merge(f)) FROM (VALUES (form)) v (f)),
                                        mmnl_summary_send(today.value), get_byte(mmnl_summary_send(form), 4))) AS same_summary
FROM summaries s JOIN sample_summaries today USING (name), LATERAL (VALUES (s.value), (s.text::mmnl_summary)) forms (form)
GROUP BY name ORDER BY name;

SELECT name, bool_and(form::text = today.value::text) AS same_model
FROM models m JOIN sample_models today USING (name), LATERAL (VALUES (m.value), (m.text::mmnl_model)) forms (form)
GROUP BY name ORDER BY name;

SELECT name, bool_and((SELECT mmnl_merge(f)::text FROM (VALUES (form)) v (f)) = today.value::text) AS same_moments
FROM moments m JOIN sample_moments today USING (name), LATERAL (VALUES (m.value), (m.text::mmnl_moments)) forms (form)
GROUP BY name ORDER BY name;

SELECT DISTINCT item_a, item_b, wins_a, wins_b FROM summaries, mmnl_wins(value) WHERE name = 'matches' ORDER BY 1, 2;
SELECT DISTINCT component, share, item, utility, island FROM models, mmnl_scores(value) WHERE name = 'fitted' ORDER BY 1, 3;

-- A row here means that a format has changed: see docs/reference/formats.md.
SELECT type, name FROM samples
WHERE (type, name, bytes) NOT IN (SELECT type, name, decode(bytes, 'base64') FROM stored);
