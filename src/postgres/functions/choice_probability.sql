CREATE FUNCTION mmnl_choice_probability(model mmnl_model, membership float8[], item "any") RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE c WINDOW STABLE PARALLEL SAFE COST 20;
CREATE FUNCTION mmnl_choice_probability(model mmnl_model, membership float8[], item "any", VARIADIC attributes "any")
  RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE c WINDOW STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION mmnl_choice_probability(mmnl_model, float8[], "any", "any")
  IS 'each row''s chance of being picked from its partition, at these names and values';

