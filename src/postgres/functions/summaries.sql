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
  AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION mmnl_survey_weights(mmnl_summary, anycompatiblearray, float8[])
  IS 'the summary with each respondent''s log-likelihood weighted';

