CREATE FUNCTION mmnl_memberships(model mmnl_model, summary mmnl_summary)
  RETURNS TABLE (respondent text, component integer, probability float8, membership float8[])
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
CREATE FUNCTION mmnl_memberships(model mmnl_model, summary mmnl_summary, id_type anyelement)
  RETURNS TABLE (respondent anyelement, component integer, probability float8, membership float8[])
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 1000 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_memberships(mmnl_model, mmnl_summary)
  IS 'the probability that each named respondent is in each component';

-- A function that takes ids is only stable: it reads an enum's labels, which can be renamed.
CREATE FUNCTION mmnl_score(model mmnl_model, item anycompatible, membership float8[] DEFAULT NULL)
  RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION mmnl_score(mmnl_model, anycompatible, float8[])
  IS 'an item''s score for a membership, to order by; 0 for an unknown item';

CREATE FUNCTION mmnl_probability(model mmnl_model, a anycompatible, b anycompatible,
                                 membership float8[] DEFAULT NULL)
  RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION mmnl_probability(mmnl_model, anycompatible, anycompatible, float8[])
  IS 'the probability that a beats b';

CREATE FUNCTION mmnl_predict(model mmnl_model, shown anycompatiblearray, membership float8[] DEFAULT NULL)
  RETURNS TABLE (item anycompatible, probability float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100 ROWS 10 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_predict(mmnl_model, anycompatiblearray, float8[])
  IS 'the probability that each shown item is picked';

CREATE FUNCTION mmnl_recommend(model mmnl_model, n bigint, membership float8[] DEFAULT NULL)
  RETURNS TABLE (item text, score float8, rank integer)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100 ROWS 10;
-- No defaults here: PostgreSQL cannot tell the result's type in a call that leaves an argument out.
CREATE FUNCTION mmnl_recommend(model mmnl_model, n bigint, membership float8[], exclude anycompatiblearray)
  RETURNS TABLE (item anycompatible, score float8, rank integer)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100 ROWS 10 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_recommend(mmnl_model, bigint, float8[])
  IS 'the n items with the highest scores for a membership';

