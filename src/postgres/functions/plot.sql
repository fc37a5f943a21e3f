CREATE FUNCTION mmnl_plot(model mmnl_model, top bigint DEFAULT NULL, labels jsonb DEFAULT NULL,
                          title text DEFAULT NULL, names text[] DEFAULT NULL)
  RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION mmnl_plot(mmnl_model, bigint, jsonb, text, text[])
  IS 'an SVG picture of each component''s share, top items and what sets it apart';

