CREATE FUNCTION mmnl_info(
  moments mmnl_moments,
  OUT items integer, OUT respondents float8, OUT rows_used bigint, OUT rows_skipped bigint, OUT rows_mended bigint,
  OUT islands integer, OUT skipped_null bigint, OUT skipped_zero_times bigint, OUT skipped_self_pair bigint,
  OUT skipped_nothing_to_compare bigint, OUT mended_null_entries bigint, OUT mended_repeated_items bigint)
  AS 'MODULE_PATHNAME', 'mmnl_moments_info' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION mmnl_info(mmnl_moments) IS 'what these moments hold, and what became of their rows';

CREATE FUNCTION mmnl_fit(
  moments mmnl_moments, components integer DEFAULT NULL, method text DEFAULT 'spectral',
  prior float8 DEFAULT NULL, previous mmnl_model DEFAULT NULL, seed integer DEFAULT 0)
  RETURNS mmnl_model
  AS 'MODULE_PATHNAME', 'mmnl_moments_fit' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION mmnl_fit(mmnl_moments, integer, text, float8, mmnl_model, integer)
  IS 'find the components of taste behind fixed-size moments';

