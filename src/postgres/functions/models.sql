-- The typed forms are only stable, because they call the type's input function.

CREATE FUNCTION mmnl_scores(model mmnl_model)
  RETURNS TABLE (component integer, share float8, item text, score float8, utility float8, rank integer,
                 appearances float8, island integer)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION mmnl_scores(model mmnl_model, id_type anyelement)
  RETURNS TABLE (component integer, share float8, item anyelement, score float8, utility float8, rank integer,
                 appearances float8, island integer)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_scores(mmnl_model) IS 'each component''s share, and its score and rank of every item';

CREATE FUNCTION mmnl_info(
  model mmnl_model,
  OUT components integer, OUT items integer, OUT respondents float8, OUT rows_used bigint, OUT rows_skipped bigint,
  OUT log_likelihood float8, OUT bic float8, OUT converged boolean, OUT iterations bigint, OUT islands integer,
  OUT method text, OUT start text, OUT prior float8)
  AS 'MODULE_PATHNAME', 'mmnl_model_info' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION mmnl_info(mmnl_model) IS 'a model''s size, and how it was fitted';

CREATE FUNCTION mmnl_log_likelihood(model mmnl_model, summary mmnl_summary) RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION mmnl_log_likelihood(mmnl_model, mmnl_summary)
  IS 'the log-likelihood of a summary''s rows, without the prior';

CREATE FUNCTION mmnl_simulate(model mmnl_model, respondents bigint, rows_each integer, shown integer,
                              seed integer DEFAULT 0)
  RETURNS TABLE (respondent bigint, component integer, ranked text[])
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION mmnl_simulate(mmnl_model, bigint, integer, integer, integer)
  IS 'rankings of items shown at random to respondents drawn from a model';

