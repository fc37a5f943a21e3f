CREATE FUNCTION mmnl_traits(summary mmnl_summary, respondents anycompatiblearray, VARIADIC traits "any")
  RETURNS mmnl_summary
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION mmnl_traits(mmnl_summary, anycompatiblearray, "any")
  IS 'the summary with facts about its respondents, as names and arrays of values';

CREATE FUNCTION mmnl_membership(model mmnl_model, VARIADIC traits "any") RETURNS float8[]
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION mmnl_membership(mmnl_model, "any")
  IS 'the membership of somebody known only by their traits, as names and values';

