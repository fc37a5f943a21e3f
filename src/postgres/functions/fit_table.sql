-- One pass of mmnl_fit_table is SELECT mmnl_pass(mmnl_chunk(summary), request) FROM chunks GROUP BY bucket.
-- mmnl_chunk has no combine function on purpose: a whole bucket is then summed, and passed over, where it lies.
CREATE FUNCTION mmnl_chunk_step(internal, summary mmnl_summary) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION mmnl_chunk_finish(internal) RETURNS mmnl_summary
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE AGGREGATE mmnl_chunk(summary mmnl_summary) (
  SFUNC = mmnl_chunk_step, STYPE = internal, SSPACE = 256, FINALFUNC = mmnl_chunk_finish, PARALLEL = SAFE);
COMMENT ON AGGREGATE mmnl_chunk(mmnl_summary)
  IS 'internal to mmnl_fit_table: mmnl_merge that reads one group at a time, and leaves a lone summary as it is';

CREATE FUNCTION mmnl_pass(chunk mmnl_summary, request bytea) RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION mmnl_pass(mmnl_summary, bytea)
  IS 'internal to mmnl_fit_table: one chunk''s part in a pass';

-- VOLATILE keeps the planner from copying the fit out of a WITH clause, to run on every row of a join.
-- Compiling the query again for every pass would cost more than it saves.
CREATE FUNCTION mmnl_fit_table(
  chunks regclass, components integer DEFAULT NULL, method text DEFAULT 'likelihood',
  prior float8 DEFAULT NULL, previous mmnl_model DEFAULT NULL, seed integer DEFAULT 0)
  RETURNS mmnl_model
  AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE COST 10000
  SET enable_partitionwise_aggregate = on SET jit = off;
COMMENT ON FUNCTION mmnl_fit_table(regclass, integer, text, float8, mmnl_model, integer)
  IS 'mmnl_fit over a table of summaries, one bucket of respondents at a time';

