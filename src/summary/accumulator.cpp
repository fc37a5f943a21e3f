#include "summary/accumulator.h"

#include <cmath>
#include <limits>

#include "base/host.h"
#include "base/limits.h"
#include "summary/row_builder.h"
#include "summary/row_order.h"
#include "summary/stored_attributes.h"

namespace mmnl {
namespace {

constexpr double kNoWeight = -1;

// Decay must not round a row down to nothing: it is counted as used.
double scaled_times(double times, double factor) {
  const double product = std::max(times * factor, std::numeric_limits<double>::min());
  check_times(product);
  return product;
}

}  // namespace

void Accumulator::check_so_far() {
  unchecked_entries_ = 0;
  check_size(arrivals());
  if (pair_counts_.should_grow(items.size())) {
    settle();
    pair_counts_.grow(items.size());
  }
  poll();
}

Arrivals Accumulator::arrivals() const {
  return {items,
          respondents,
          features,
          traits,
          named_rows_,
          survey_weights_,
          patterns_,
          pattern_counts_,
          pattern_words_,
          /*may_have_unused_items=*/has_left_out_rows || tally.skipped() + tally.mended > 0};
}

void Accumulator::add_pattern(Row row, double times, uint32_t copies) {
  const size_t length = row.pattern_length();
  if (scratch_.size() <= length) scratch_.resize(length + 1);
  write_row(row, 1, scratch_.data());
  scratch_[length] = ExactSum::band_of(times);
  count_pattern(length + 1, ExactSum(times, copies));
}

void Accumulator::count_pattern(size_t length, const ExactSum& count) {
  sort_unordered_items(scratch_.data());
  pattern_queue_.push(patterns_, {reinterpret_cast<const char*>(scratch_.data()), length * sizeof(Word)},
                      count, [this](const auto&... result) { add_count(result...); });
}

inline void Accumulator::add_count(size_t number, std::string_view pattern, const ExactSum& count) {
  if (number >= pattern_counts_.size()) {
    pattern_counts_.resize(number + 1);
    pattern_words_ += pattern.size() / sizeof(Word) - 1;
  }
  pattern_counts_[number] += count;
}

void Accumulator::settle() {
  respondents.settle();
  pair_counts_.empty_into([this](Row row, uint32_t count) { add_pattern(row, 1, count); });
  pattern_queue_.drain(patterns_, [this](const auto&... result) { add_count(result...); });
}

void Accumulator::set_survey_weight(Code respondent, double weight) {
  if (survey_weights_.size() <= respondent) survey_weights_.resize(respondent + 1, kNoWeight);
  double& known = survey_weights_[respondent];
  if (known != kNoWeight && known != weight) {
    throw Error(
        Fault::invalid_value,
        concat("respondent ", quoted_id(respondents.text(respondent)), " has conflicting survey weights ",
               number_text(std::min(known, weight)), " and ", number_text(std::max(known, weight))),
        "Merge the summaries first, then apply mmnl_survey_weights to the result.");
  }
  known = weight;
}

void Accumulator::merge(const Summary& summary, double times) {
  tally += summary.tally;
  null_values += summary.null_values;
  const std::vector<Code> codes = items.merge(summary.items, summary.repeats);
  const Panel& panel = summary.panel;
  Importer importer(summary, *this);
  for (size_t person = 0; person < panel.persons(); ++person) {
    const bool named = person < panel.named;
    const Code respondent = importer.add_person(person, panel.weights[person]);
    for (const Row row : panel.rows_of(person)) {
      const double scaled = named ? naming_respondent([&] { return scaled_times(row.times(), times); },
                                                      [&] { return summary.respondents[person]; })
                                  : scaled_times(panel.weights[person], times);
      // Equal answers must stay apart to have a weight each.
      constexpr double kMostCopies = 32;
      const bool splits = named && times != std::floor(times) && !row.has_weight();
      const double copies = splits ? std::min(row.times(), kMostCopies) : 1;
      for (int copy = 0; copy < copies; ++copy)
        importer.add_row(respondent, row, codes.data(),
                         splits && copies == row.times() ? scaled_times(1, times) : scaled / copies);
    }
  }
}

void Accumulator::write(ByteWriter& out) {
  settle();
  out.put(tally);
  out.put(has_ratings_);
  items.write(out);
  respondents.write(out);
  features.write(out);
  traits.write(out);
  null_values.write(out);
  out.put_array(survey_weights_);
  out.put_array(pattern_counts_);
  patterns_.write(out);
  named_rows_.write(out);
}

void Accumulator::absorb(Bytes state) {
  // The bytes as they came, and their copy here.
  require_memory(2.0 * static_cast<double>(state.size()), "combining the workers' rows");
  ByteReader in(state, "aggregate state");
  const auto rows = in.get<Tally>();
  tally += rows;
  has_ratings_ |= in.get<bool>();
  const std::vector<Code> item_codes = items.absorb(in);
  const std::vector<Code> respondent_codes = respondents.absorb(in);
  const std::vector<Code> feature_codes = features.absorb(in);
  traits.absorb(in, respondent_codes);
  null_values.absorb(in);

  Buffer<double> weights;
  in.get_array(weights);
  for (size_t index = 0; index < weights.size(); ++index)
    set_survey_weight(respondent_codes[index], weights[index]);

  ByteReader counts(in.take(in.get<uint64_t>(), sizeof(ExactSum)), "aggregate state");
  const auto patterns = in.get<uint64_t>();
  // Where answers hardly repeat, looking them up would save little. finish() adds up the equal ones anyway.
  const bool are_distinct = patterns > rows.used / 2;
  for (auto left = patterns; left > 0; --left) {
    const Bytes key = in.take(in.get<uint32_t>());
    const size_t length = key.size() / sizeof(Word);
    pace(length);
    if (scratch_.size() < length) scratch_.resize(length);
    std::memcpy(scratch_.data(), key.data(), key.size());
    renumber_row(Row(scratch_.data()), item_codes.data(), scratch_.data());
    renumber_features(scratch_.data(), feature_codes);
    if (are_distinct) {
      const std::string_view pattern(reinterpret_cast<const char*>(scratch_.data()), key.size());
      add_count(patterns_.append(pattern), pattern, counts.get<ExactSum>());
    } else {
      count_pattern(length, counts.get<ExactSum>());
    }
  }

  named_rows_.absorb(in, respondent_codes, item_codes, feature_codes);
  check_so_far();
}

Summary Accumulator::finish() {
  settle();
  Summary summary = canonical_summary(arrivals());
  summary.tally = tally;
  summary.null_values += null_values;
  summary.has_ratings = has_ratings_;
  return summary;
}

Code Importer::add_person(size_t person, double weight) {
  if (person >= source_.panel.named) return kNullCode;
  const Code respondent = rows_.respondents.code_of(source_.respondents[person]);
  rows_.set_survey_weight(respondent, weight);
  for (size_t index = 0; index < traits_.size(); ++index) {
    rows_.traits.add_stored(respondent, source_.design.traits, traits_[index],
                            source_.trait_values[person * traits_.size() + index]);
  }
  return respondent;
}

void Importer::add_row(Code respondent, Row row, const Code* items, double times) {
  if (words_.size() < row.length() + 2) words_.resize(row.length() + 2);
  items == nullptr ? write_row(row, 1, words_.data()) : renumber_row(row, items, words_.data());
  renumber_features(words_.data(), [&](Word feature) {
    Code& code = features_[feature];
    return code != kNullCode ? code : code = rows_.features.code_of(source_.design.features[feature]);
  });
  rows_.add(respondent, Row(words_.data()), times);
}

}  // namespace mmnl
