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

CREATE FUNCTION mmnl_moments_serialize(internal) RETURNS bytea
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION mmnl_moments_combine(internal, internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION mmnl_moments_finish(internal) RETURNS mmnl_moments
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

-- Each aggregate comes with and without `times`. SSPACE is the state of about 12 items.
DO $$
DECLARE
  form record;
  arguments text;
BEGIN
  FOR form IN
    SELECT * FROM (VALUES
      ('moments', 'rankings', 'ranked anycompatiblearray', 'the moments of rankings, one respondent to a row'),
      ('moments', 'pairs', 'winners anycompatiblearray, losers anycompatiblearray',
       'the moments of pairs, one respondent to a row'),
      ('merge', 'merge', 'moments mmnl_moments', 'all the rows behind these moments')
    ) AS forms (name, step, arguments, meaning)
  LOOP
    FOREACH arguments IN ARRAY ARRAY[form.arguments, form.arguments || ', times float8']
    LOOP
      EXECUTE pg_catalog.format(
        $sql$
          CREATE FUNCTION mmnl_moments_%2$s_step(internal, %3$s) RETURNS internal
            AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
          CREATE AGGREGATE mmnl_%1$s(%3$s) (
            SFUNC = mmnl_moments_%2$s_step, STYPE = internal, SSPACE = 1000000, FINALFUNC = mmnl_moments_finish,
            COMBINEFUNC = mmnl_moments_combine, SERIALFUNC = mmnl_moments_serialize,
            DESERIALFUNC = mmnl_deserialize, PARALLEL = SAFE);
          COMMENT ON AGGREGATE mmnl_%1$s(%3$s) IS %4$L;
        $sql$, form.name, form.step, arguments, form.meaning);
    END LOOP;
  END LOOP;
END
$$;

CREATE FUNCTION mmnl_info(
  moments mmnl_moments,
  OUT items integer, OUT respondents float8, OUT rows_used bigint, OUT rows_skipped bigint, OUT rows_mended bigint,
  OUT islands integer, OUT skipped_null bigint, OUT skipped_zero_times bigint, OUT skipped_self_pair bigint,
  OUT skipped_nothing_to_compare bigint, OUT mended_null_entries bigint, OUT mended_repeated_items bigint)
  AS 'MODULE_PATHNAME', 'mmnl_moments_info' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION mmnl_info(mmnl_moments) IS 'what these moments hold, and what became of their rows';

CREATE FUNCTION mmnl_fit(
  moments mmnl_moments, components integer DEFAULT NULL, method text DEFAULT 'spectral',
  prior float8 DEFAULT NULL, previous mmnl_model DEFAULT NULL, seed integer DEFAULT 0)
  RETURNS mmnl_model
  AS 'MODULE_PATHNAME', 'mmnl_moments_fit' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION mmnl_fit(mmnl_moments, integer, text, float8, mmnl_model, integer)
  IS 'find the components of taste behind fixed-size moments';

