#include "summary/resolve.h"

#include <numeric>

#include "base/host.h"
#include "summary/accumulator.h"
#include "summary/row_builder.h"
#include "summary/survey_weights.h"

namespace mmnl {
namespace {

// One respondent's mean rating of each item. Canonical order puts an item's ratings side by side.
class MeanRatings {
 public:
  void clear() {
    items_.clear();
    means_.clear();
    repeated_.clear();
    rows_ = 0;
    heaviest_ = 0;
  }

  void add(Row row) {
    ++rows_;
    heaviest_ = std::max(heaviest_, row.times());
    if (items_.empty() || items_.back() != row.items()[0]) {
      items_.push_back(row.items()[0]);
      means_.push_back(0);
      sum_ = weight_ = 0;
    } else {
      repeated_.push_back(items_.back());
    }
    // The spare bits of a long double let a mean of equal ratings tie with them exactly.
    sum_ += static_cast<long double>(row.times()) * row.value();
    weight_ += row.times();
    means_.back() = static_cast<double>(sum_ / weight_);
  }

  void build(RowBuilder& builder) const {
    check_row_size(items_.size());
    builder.rated_list(items_, means_);
  }
  // Each further rating of an item is a mended row.
  void count_repeats(Accumulator& resolved) const {
    if (repeated_.empty()) return;
    resolved.tally += {.mended = repeated_.size(), .mended_repeated_items = repeated_.size()};
    for (const Code item : repeated_) resolved.items.count_repeats(item, 1);
  }
  [[nodiscard]] uint64_t rows() const { return rows_; }
  [[nodiscard]] double heaviest() const { return heaviest_; }

 private:
  std::vector<Code> items_;
  std::vector<double> means_;
  std::vector<Code> repeated_;
  long double sum_ = 0;
  long double weight_ = 0;
  uint64_t rows_ = 0;
  double heaviest_ = 0;
};

}  // namespace

Summary resolve_summary(Summary summary) {
  const Panel& panel = summary.panel;
  const bool leaves_people_out = has_zero_weights(panel);
  if (!summary.has_ratings && !leaves_people_out) return summary;
  Accumulator resolved;
  resolved.has_left_out_rows = leaves_people_out;
  resolved.tally = summary.tally;
  resolved.null_values += summary.null_values;
  resolved.items.merge(summary.items, summary.repeats);

  Importer importer(summary, resolved);
  RowBuilder builder;
  MeanRatings ratings;
  size_t rows = 0;
  size_t weighted = 0;
  for (size_t person = 0; person < panel.persons(); ++person) {
    poll_at(rows++);
    if (panel.weights[person] == 0) continue;
    weighted += person < panel.named ? 1 : 0;
    std::optional<Code> respondent;  // only if they keep some row
    const auto keep = [&](Row row, double times) {
      if (!respondent) respondent = importer.add_person(person, panel.weights[person]);
      importer.add_row(*respondent, row, nullptr, person < panel.named ? times : panel.weights[person]);
    };
    ratings.clear();
    for (const Row row : panel.rows_of(person)) {
      poll_at(rows++);
      row.form() == Form::rating ? ratings.add(row) : keep(row, row.times());
    }
    if (ratings.rows() == 0) continue;
    naming_respondent([&] { ratings.build(builder); }, [&] { return summary.respondents[person]; });
    if (Tally unused; builder.count(unused)) {
      keep(builder.row(), ratings.heaviest());
      ratings.count_repeats(resolved);
    } else {
      resolved.tally.used -= ratings.rows();
      resolved.tally.skipped_nothing_to_compare += ratings.rows();
    }
  }
  Summary result = resolved.finish();
  // Respondents whose ratings order nothing have left, and taken their share of the survey weights with them.
  if (result.panel.named < weighted) scale_survey_weights(result.panel);
  return result;
}

}  // namespace mmnl
