CREATE FUNCTION mmnl_fit(
  summary mmnl_summary, components integer DEFAULT NULL, method text DEFAULT 'likelihood',
  prior float8 DEFAULT NULL, previous mmnl_model DEFAULT NULL, seed integer DEFAULT 0)
  RETURNS mmnl_model
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION mmnl_fit(mmnl_summary, integer, text, float8, mmnl_model, integer)
  IS 'find the components of taste behind a summary';

