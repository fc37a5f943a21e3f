-- The picture is read back as XML, so every query also checks that it is well formed.
CREATE SCHEMA plot;
SET search_path = plot, public;
SET jit = off;

CREATE FUNCTION nodes(svg text, path text) RETURNS TABLE (place int, words text) LANGUAGE sql AS $$
  SELECT * FROM XMLTABLE(XMLNAMESPACES('http://www.w3.org/2000/svg' AS s), path PASSING XMLPARSE(DOCUMENT svg)
                         COLUMNS place FOR ORDINALITY, words text PATH '.') $$;
CREATE FUNCTION words(svg text) RETURNS text LANGUAGE sql AS $$
  SELECT regexp_replace(string_agg(words, ' | ' ORDER BY place), ' \| (TOP|SETS|Score:|Sets it|The items)', E'\n\\1', 'g')
  FROM nodes(svg, '//s:text') $$;
\pset format unaligned
\pset tuples_only on

-- The scores are 50, 25, 12.75 and 12.25%, and 10, 10, 20 and 60%.
CREATE TABLE taste AS
SELECT jsonb_build_object('items', '["a", "b", "c", "d"]'::jsonb, 'shares', ARRAY[0.75, 0.25],
                          'utilities', ARRAY[[ln(8), ln(4), ln(2.04), ln(1.96)], [0, 0, ln(2), ln(6)]])::mmnl_model AS model;
SELECT words(mmnl_plot(model)) FROM taste;
SELECT words(mmnl_plot(model, 1, '{"a": "Apple", "d": 4.50, "x": "unused"}', 'Fruit', ARRAY[NULL, 'Few'])) FROM taste;
SELECT words(mmnl_plot(model, top => 0)) FROM taste;
SELECT mmnl_plot(model) = mmnl_plot(model, NULL, NULL, NULL, NULL), mmnl_plot(model) = mmnl_plot(model, 1000000000000),
       mmnl_plot(model) = mmnl_plot(model, labels => '{"a": null}'), mmnl_plot(NULL) IS NULL
FROM taste;

-- Bars are in proportion to the scores, on one scale.
SELECT string_agg(round(words::numeric / 348 * 60)::text, ' ' ORDER BY place)
FROM taste, nodes(mmnl_plot(model, 2), '//s:rect[@height = 6][following-sibling::*[1]/@height = 11]/@width');

-- One component, equal components, islands, and figures at their limits.
SELECT words(mmnl_plot('{"items": [1], "shares": [1], "utilities": [[0]]}'));
SELECT words(mmnl_plot('{"items": [1, 2], "shares": [0.5, 0.5], "utilities": [[0, 0], [0, 0]], "islands": [1, 2]}'));
SELECT words(svg), svg !~* '"-?(nan|inf)' FROM mmnl_plot(
  '{"items": [1, 2], "shares": [1, 0], "utilities": [[5000, -5000], [-5000, 5000]]}') svg;

-- Labels, titles and names stay text. What XML forbids becomes a replacement character.
CREATE TABLE awkward (label text);
INSERT INTO awkward VALUES ('<b>bold</b>'), ('</text></svg>'), ('a & b &amp; &#60;'), ('"double" ''single'''), (']]> <!-- <?'),
  (E'bell\007 escape\033 delete\177'), (E'two\nlines\tand\ra tab'), (U&'\FFFE\FFFF\0085'), ('日本語 한국어 🙂'), ('שלום'), (' ');
SELECT (SELECT array_agg(words) FROM nodes(svg, '//s:svg/s:svg/s:text')),
       (SELECT count(*) FROM nodes(svg, '//*')) AS elements
FROM awkward, mmnl_plot(jsonb_build_object('items', ARRAY[label], 'shares', '[1]'::jsonb, 'utilities', '[[0]]'::jsonb)::mmnl_model,
                        title => label, names => ARRAY[label]) svg;

-- A long label is cut in the middle, sooner in a wide script, and never between a letter and its accent. Its
-- tooltip has more.
SELECT shown.words, length(tip.words)
FROM taste, unnest(ARRAY['i', 'n', 'W', '語', '🙂', U&'e\0301']) letter,
     mmnl_plot(model, 1, jsonb_build_object('a', 'A' || repeat(letter, 140) || 'Z')) svg,
     nodes(svg, '//s:svg/s:svg[3]/s:text') shown, nodes(svg, '//s:svg/s:svg[3]/s:title') tip;
SELECT length(words) FROM taste, nodes(mmnl_plot(model, title => repeat('n', 100000)), '/s:svg/s:title');

-- The most components.
SELECT count(*) FROM nodes(mmnl_plot((
  SELECT jsonb_build_object('items', ARRAY[1, 2, 3], 'shares', array_agg(1 / 64.0),
                            'utilities', array_agg(ARRAY[sin(k), cos(k), 0]))::mmnl_model
  FROM generate_series(1, 64) k)), '//s:text[starts-with(., "Component ")]');

SELECT mmnl_plot(model, -1) FROM taste;
SELECT mmnl_plot(model, labels => '["Apple"]') FROM taste;
SELECT mmnl_plot(model, labels => '"Apple"') FROM taste;
SELECT mmnl_plot(model, names => '{one,two,three}') FROM taste;

SET client_min_messages = warning;
DROP SCHEMA plot CASCADE;
