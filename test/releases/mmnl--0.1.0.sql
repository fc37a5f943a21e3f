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
CREATE CAST (mmnl_model AS json) WITH INOUT AS ASSIGNMENT;
CREATE CAST (json AS mmnl_model) WITH INOUT AS ASSIGNMENT;

CREATE FUNCTION mmnl_deserialize(bytea, internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

-- The aggregates differ only in their result, their arguments and their step, and most come with and without `times`.
DO $$
DECLARE
  result record;
  form record;
  arguments text;
BEGIN
  -- The moments' SSPACE is the state of about 12 items.
  FOR result IN
    SELECT * FROM (VALUES ('summary', 4, 4096), ('moments', 20, 1000000)) AS results (type, step_cost, space)
  LOOP
    EXECUTE pg_catalog.format(
      $sql$
        CREATE FUNCTION mmnl_%1$s_serialize(internal) RETURNS bytea
          AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
        CREATE FUNCTION mmnl_%1$s_combine(internal, internal) RETURNS internal
          AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
        CREATE FUNCTION mmnl_%1$s_finish(internal) RETURNS mmnl_%1$s
          AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
      $sql$, result.type);

    FOR form IN
      SELECT * FROM (VALUES
        ('summary', 'rankings', 'rankings', 'ranked anycompatiblearray', false,
         'these items, best first; nothing about other items'),
        ('summary', 'rankings', 'rankings', 'respondent "any", ranked anycompatiblearray', true,
         'these items, best first; nothing about other items'),
        ('summary', 'top_k', 'ballots', 'respondent "any", ranked anycompatiblearray', true,
         'these items, best first, above every other item'),
        ('summary', 'top_k', 'top_k', 'respondent "any", ranked anycompatiblearray, shown anycompatiblearray', true,
         'these items, best first, above the rest of shown'),
        ('summary', 'choices', 'choices', 'respondent "any", chosen anycompatible, shown anycompatiblearray', true,
         'this item was picked from shown'),
        ('summary', 'pairs', 'pairs', 'respondent "any", winner anycompatible, loser anycompatible', true,
         'this item beat that one'),
        ('summary', 'matches', 'matches', 'respondent "any", a anycompatible, b anycompatible, outcome float8', true,
         'outcome 1: a won; 0: b won; 0.5: a draw'),
        ('summary', 'best_worst', 'best_worst',
         'respondent "any", best anycompatible, worst anycompatible, shown anycompatiblearray', true,
         'the best and the worst of shown'),
        ('summary', 'rated_lists', 'rated_lists', 'respondent "any", items anycompatiblearray, ratings float8[]', true,
         'one ranking with ties; higher is better'),
        ('summary', 'ratings', 'ratings', 'respondent "any", item anycompatible, rating float8', false,
         'all of a respondent''s ratings make one ranking'),
        ('summary', 'merge', 'merge', 'summary mmnl_summary', true,
         'all the rows behind these summaries'),
        ('moments', 'moments', 'moments_rankings', 'ranked anycompatiblearray', true,
         'the moments of rankings, one respondent to a row'),
        ('moments', 'moments', 'moments_pairs', 'winners anycompatiblearray, losers anycompatiblearray', true,
         'the moments of pairs, one respondent to a row'),
        ('moments', 'merge', 'moments_merge', 'moments mmnl_moments', true,
         'all the rows behind these moments')
      ) AS forms (type, name, step, arguments, takes_times, meaning)
      WHERE type = result.type
    LOOP
      FOREACH arguments IN ARRAY
        ARRAY[form.arguments, CASE WHEN form.takes_times THEN form.arguments || ', times float8' END]
      LOOP
        CONTINUE WHEN arguments IS NULL;
        EXECUTE pg_catalog.format(
          $sql$
            CREATE FUNCTION mmnl_%2$s_step(internal, %3$s) RETURNS internal
              AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST %6$s;
            CREATE AGGREGATE mmnl_%1$s(%3$s) (
              SFUNC = mmnl_%2$s_step, STYPE = internal, SSPACE = %7$s, FINALFUNC = mmnl_%5$s_finish,
              COMBINEFUNC = mmnl_%5$s_combine, SERIALFUNC = mmnl_%5$s_serialize,
              DESERIALFUNC = mmnl_deserialize, PARALLEL = SAFE);
            COMMENT ON AGGREGATE mmnl_%1$s(%3$s) IS %4$L;
          $sql$, form.name, form.step, arguments, form.meaning, result.type, result.step_cost, result.space);
      END LOOP;
    END LOOP;
  END LOOP;
END
$$;

-- Every function with a polymorphic result column needs this as its SUPPORT.
CREATE FUNCTION mmnl_check_argument_order(internal) RETURNS internal
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

CREATE FUNCTION mmnl_compare(
  summary mmnl_summary, max_components integer, prior float8 DEFAULT NULL, seed integer DEFAULT 0)
  RETURNS TABLE (components integer, log_likelihood float8, bic float8, held_out_log_likelihood float8,
                 entropy float8, smallest_share float8, recommended boolean, model mmnl_model)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100000 ROWS 8;
COMMENT ON FUNCTION mmnl_compare IS 'fit 1 to max_components components, and score each on people held out';

CREATE FUNCTION mmnl_fit(
  summary mmnl_summary, components integer DEFAULT NULL, method text DEFAULT 'likelihood',
  prior float8 DEFAULT NULL, previous mmnl_model DEFAULT NULL, seed integer DEFAULT 0)
  RETURNS mmnl_model
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION mmnl_fit(mmnl_summary, integer, text, float8, mmnl_model, integer)
  IS 'find the components of taste behind a summary';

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
COMMENT ON FUNCTION mmnl_pass IS 'internal to mmnl_fit_table: one chunk''s part in a pass';

-- VOLATILE keeps the planner from copying the fit out of a WITH clause, to run on every row of a join.
-- Compiling the query again for every pass would cost more than it saves.
CREATE FUNCTION mmnl_fit_table(
  chunks regclass, components integer DEFAULT NULL, method text DEFAULT 'likelihood',
  prior float8 DEFAULT NULL, previous mmnl_model DEFAULT NULL, seed integer DEFAULT 0)
  RETURNS mmnl_model
  AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE COST 10000
  SET enable_partitionwise_aggregate = on SET jit = off;
COMMENT ON FUNCTION mmnl_fit_table IS 'mmnl_fit over a table of summaries, one bucket of respondents at a time';

CREATE FUNCTION mmnl_intervals(model mmnl_model, summary mmnl_summary, level float8 DEFAULT 0.95)
  RETURNS TABLE (component integer, item text, utility float8, std_error float8, low float8, high float8,
                 best_rank integer, worst_rank integer, share float8, share_std_error float8)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
CREATE FUNCTION mmnl_intervals(model mmnl_model, summary mmnl_summary, level float8, id_type anyelement)
  RETURNS TABLE (component integer, item anyelement, utility float8, std_error float8, low float8, high float8,
                 best_rank integer, worst_rank integer, share float8, share_std_error float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 10000 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_intervals(mmnl_model, mmnl_summary, float8)
  IS 'standard errors, confidence intervals and ranges of ranks, clustered by respondent';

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
COMMENT ON FUNCTION mmnl_log_likelihood IS 'the log-likelihood of a summary''s rows, without the prior';

CREATE FUNCTION mmnl_simulate(model mmnl_model, respondents bigint, rows_each integer, shown integer,
                              seed integer DEFAULT 0)
  RETURNS TABLE (respondent bigint, component integer, ranked text[])
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION mmnl_simulate IS 'rankings of items shown at random to respondents drawn from a model';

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

CREATE FUNCTION mmnl_plot(model mmnl_model, top bigint DEFAULT NULL, labels jsonb DEFAULT NULL,
                          title text DEFAULT NULL, names text[] DEFAULT NULL)
  RETURNS text
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION mmnl_plot IS 'an SVG picture of each component''s share, top items and what sets it apart';

CREATE FUNCTION mmnl_memberships(model mmnl_model, summary mmnl_summary)
  RETURNS TABLE (respondent text, component integer, probability float8, membership float8[])
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
CREATE FUNCTION mmnl_memberships(model mmnl_model, summary mmnl_summary, id_type anyelement)
  RETURNS TABLE (respondent anyelement, component integer, probability float8, membership float8[])
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 1000 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_memberships(mmnl_model, mmnl_summary)
  IS 'the probability that each named respondent is in each component';

CREATE FUNCTION mmnl_score(model mmnl_model, item anycompatible, membership float8[] DEFAULT NULL)
  RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION mmnl_score IS 'an item''s score for a membership, to order by; 0 for an unknown item';

CREATE FUNCTION mmnl_probability(model mmnl_model, a anycompatible, b anycompatible,
                                 membership float8[] DEFAULT NULL)
  RETURNS float8
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION mmnl_probability IS 'the probability that a beats b';

CREATE FUNCTION mmnl_predict(model mmnl_model, shown anycompatiblearray, membership float8[] DEFAULT NULL)
  RETURNS TABLE (item anycompatible, probability float8)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100 ROWS 10 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_predict IS 'the probability that each shown item is picked';

CREATE FUNCTION mmnl_recommend(model mmnl_model, n bigint, membership float8[] DEFAULT NULL)
  RETURNS TABLE (item text, score float8, rank integer)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100 ROWS 10;
-- No defaults here: PostgreSQL cannot tell the result's type in a call that leaves an argument out.
CREATE FUNCTION mmnl_recommend(model mmnl_model, n bigint, membership float8[], exclude anycompatiblearray)
  RETURNS TABLE (item anycompatible, score float8, rank integer)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100 ROWS 10 SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_recommend(mmnl_model, bigint, float8[])
  IS 'the n items with the highest scores for a membership';

CREATE FUNCTION mmnl_info(
  summary mmnl_summary,
  OUT items integer, OUT respondents float8, OUT rows_used bigint, OUT rows_skipped bigint, OUT rows_mended bigint,
  OUT islands integer, OUT skipped_null bigint, OUT skipped_zero_times bigint, OUT skipped_self_pair bigint,
  OUT skipped_nothing_to_compare bigint, OUT mended_null_entries bigint, OUT mended_repeated_items bigint)
  AS 'MODULE_PATHNAME', 'mmnl_summary_info' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION mmnl_info(mmnl_summary) IS 'what a summary holds, and what became of its rows';

CREATE FUNCTION mmnl_wins(summary mmnl_summary)
  RETURNS TABLE (item_a text, item_b text, wins_a float8, wins_b float8)
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION mmnl_wins(summary mmnl_summary, id_type anyelement)
  RETURNS TABLE (item_a anyelement, item_b anyelement, wins_a float8, wins_b float8)
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE SUPPORT mmnl_check_argument_order;
COMMENT ON FUNCTION mmnl_wins(mmnl_summary) IS 'how often each item was placed above each other';

CREATE FUNCTION mmnl_survey_weights(summary mmnl_summary, respondents anycompatiblearray, weights float8[])
  RETURNS mmnl_summary
  AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION mmnl_survey_weights IS 'the summary with each respondent''s log-likelihood weighted';

