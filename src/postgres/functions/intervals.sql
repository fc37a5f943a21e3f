CREATE FUNCTION mmnl_intervals(model mmnl_model, summary mmnl_summary, level float8 DEFAULT 0.95)
  RETURNS TABLE (component integer, item text, utility float8, std_error float8, low float8, high float8,
                 best_rank integer, worst_rank integer, share float8, share_std_error float8, rank integer,
                 appearances float8)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
CREATE FUNCTION mmnl_intervals(model mmnl_model, summary mmnl_summary, level float8, id_type anyelement)
  RETURNS TABLE (component integer, item anyelement, utility float8, std_error float8, low float8, high float8,
                 best_rank integer, worst_rank integer, share float8, share_std_error float8, rank integer,
                 appearances float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 10000 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_intervals(mmnl_model, mmnl_summary, float8)
  IS 'standard errors, confidence intervals and ranges of ranks, clustered by respondent';

CREATE FUNCTION mmnl_differences(model mmnl_model, summary mmnl_summary, items anycompatiblearray,
                                 level float8 DEFAULT 0.95)
  RETURNS TABLE (component integer, item_a anycompatible, item_b anycompatible, difference float8, std_error float8,
                 low float8, high float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 10000 ROWS 100 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_differences(mmnl_model, mmnl_summary, anycompatiblearray, float8)
  IS 'the difference in utility within each pair of these items, with its confidence interval';

CREATE FUNCTION mmnl_plot_intervals(model mmnl_model, summary mmnl_summary, top bigint DEFAULT NULL,
                                    labels jsonb DEFAULT NULL, title text DEFAULT NULL)
  RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION mmnl_plot_intervals(mmnl_model, mmnl_summary, bigint, jsonb, text)
  IS 'an SVG picture of the leading items, and of any coefficients, with their intervals';

