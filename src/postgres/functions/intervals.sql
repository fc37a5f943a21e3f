CREATE FUNCTION mmnl_intervals(model mmnl_model, summary mmnl_summary, level float8 DEFAULT 0.95)
  RETURNS TABLE (component integer, item text, utility float8, std_error float8, low float8, high float8,
                 best_rank integer, worst_rank integer, share float8, share_std_error float8)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
CREATE FUNCTION mmnl_intervals(model mmnl_model, summary mmnl_summary, level float8, id_type anyelement)
  RETURNS TABLE (component integer, item anyelement, utility float8, std_error float8, low float8, high float8,
                 best_rank integer, worst_rank integer, share float8, share_std_error float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 10000 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_intervals(mmnl_model, mmnl_summary, float8)
  IS 'standard errors, confidence intervals and ranges of ranks, clustered by respondent';

