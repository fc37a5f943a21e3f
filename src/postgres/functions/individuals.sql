CREATE FUNCTION mmnl_individuals(model mmnl_model, summary mmnl_summary)
  RETURNS TABLE (respondent text, item text, name text, level text, utility float8, std_error float8)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 10000;
CREATE FUNCTION mmnl_individuals(model mmnl_model, summary mmnl_summary, id_type anyelement)
  RETURNS TABLE (respondent anyelement, item text, name text, level text, utility float8, std_error float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 10000 ROWS 10000 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_individuals(mmnl_model, mmnl_summary)
  IS 'each named respondent''s own utilities and coefficients';

CREATE FUNCTION mmnl_evaluate(model mmnl_model, held_out mmnl_summary, known mmnl_summary DEFAULT NULL,
                              OUT answers float8, OUT log_likelihood float8, OUT hit_rate float8,
                              OUT chance_log_likelihood float8, OUT chance_hit_rate float8)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION mmnl_evaluate(mmnl_model, mmnl_summary, mmnl_summary)
  IS 'how well a model predicts held-out answers, given what is known of each respondent';
