\echo Use "CREATE EXTENSION mmnl" to load this file. \quit

-- The types are stored uncompressed: compression would take longer than a fit, and gain little.
-- PREFERRED makes an untyped literal, parameter or NULL a summary in mmnl_fit and mmnl_merge, which also take
-- moments. mmnl_info takes models too, so there it still needs a cast.

CREATE TYPE mmnl_summary;
CREATE FUNCTION mmnl_summary_in(cstring) RETURNS mmnl_summary
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_summary_out(mmnl_summary) RETURNS cstring
  AS 'MODULE_PATHNAME', 'mmnl_base64_out' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_summary_recv(internal) RETURNS mmnl_summary
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_summary_send(mmnl_summary) RETURNS bytea
  AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE mmnl_summary (
  INPUT = mmnl_summary_in, OUTPUT = mmnl_summary_out, RECEIVE = mmnl_summary_recv, SEND = mmnl_summary_send,
  STORAGE = external, PREFERRED = true);
COMMENT ON TYPE mmnl_summary IS 'every distinct answer behind some rows, with its weight';

CREATE TYPE mmnl_moments;
CREATE FUNCTION mmnl_moments_in(cstring) RETURNS mmnl_moments
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_moments_out(mmnl_moments) RETURNS cstring
  AS 'MODULE_PATHNAME', 'mmnl_base64_out' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_moments_recv(internal) RETURNS mmnl_moments
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_moments_send(mmnl_moments) RETURNS bytea
  AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE mmnl_moments (
  INPUT = mmnl_moments_in, OUTPUT = mmnl_moments_out, RECEIVE = mmnl_moments_recv, SEND = mmnl_moments_send,
  STORAGE = external);
COMMENT ON TYPE mmnl_moments IS 'running sums of the first three moments, of a size that the rows do not change';

CREATE TYPE mmnl_model;
CREATE FUNCTION mmnl_model_in(cstring) RETURNS mmnl_model
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_model_out(mmnl_model) RETURNS cstring
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_model_recv(internal) RETURNS mmnl_model
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_model_send(mmnl_model) RETURNS bytea
  AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE mmnl_model (
  INPUT = mmnl_model_in, OUTPUT = mmnl_model_out, RECEIVE = mmnl_model_recv, SEND = mmnl_model_send,
  STORAGE = external, PREFERRED = true);
COMMENT ON TYPE mmnl_model IS 'components of taste, each with a share and a utility for every item';

CREATE CAST (mmnl_model AS jsonb) WITH INOUT AS ASSIGNMENT;
CREATE CAST (jsonb AS mmnl_model) WITH INOUT AS ASSIGNMENT;
-- to_json and to_jsonb use this cast only if it has a function.
CREATE FUNCTION mmnl_model_json(mmnl_model) RETURNS json
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE CAST (mmnl_model AS json) WITH FUNCTION mmnl_model_json(mmnl_model) AS ASSIGNMENT;
CREATE CAST (json AS mmnl_model) WITH INOUT AS ASSIGNMENT;

