-- Every function with a polymorphic result column needs this as its SUPPORT.
CREATE FUNCTION mmnl_check_argument_order(internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

