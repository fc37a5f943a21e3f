CREATE FUNCTION mmnl_coefficients(model mmnl_model, summary mmnl_summary DEFAULT NULL, per text DEFAULT NULL)
  RETURNS TABLE (component integer, kind text, name text, level text, coefficient float8, std_error float8,
                 low float8, high float8, spread float8)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 100;
COMMENT ON FUNCTION mmnl_coefficients(mmnl_model, mmnl_summary, text)
  IS 'each component''s coefficients of attributes and traits, in their own units';

