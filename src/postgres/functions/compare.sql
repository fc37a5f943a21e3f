CREATE FUNCTION mmnl_compare(
  summary mmnl_summary, max_components integer, prior float8 DEFAULT NULL, seed integer DEFAULT 0)
  RETURNS TABLE (components integer, log_likelihood float8, bic float8, held_out_log_likelihood float8,
                 entropy float8, smallest_share float8, recommended boolean, model mmnl_model, stability float8)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000 ROWS 8;
COMMENT ON FUNCTION mmnl_compare(mmnl_summary, integer, float8, integer)
  IS 'fit 1 to max_components components, and score each on people held out';

