CREATE FUNCTION mmnl_outcomes(model mmnl_model, a anycompatible, b anycompatible, membership float8[] DEFAULT NULL,
                              OUT win float8, OUT draw float8, OUT loss float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 20;
CREATE FUNCTION mmnl_outcomes(model mmnl_model, a anycompatible, b anycompatible, membership float8[],
                              VARIADIC attributes "any", OUT win float8, OUT draw float8, OUT loss float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION mmnl_outcomes(mmnl_model, anycompatible, anycompatible, float8[])
  IS 'the probabilities that a wins, draws and loses against b';

