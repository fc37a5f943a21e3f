#include "summary/resolve.h"

#include <algorithm>
#include <numeric>

#include "base/host.h"
#include "summary/accumulator.h"
#include "summary/layers.h"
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
    weights_.clear();
  }

  void add(Row row) {
    ++rows_;
    if (items_.empty() || items_.back() != row.items()[0]) {
      items_.push_back(row.items()[0]);
      means_.push_back(0);
      weights_.push_back(0);
      sum_ = weight_ = 0;
    } else {
      repeated_.push_back(items_.back());
    }
    weights_.back() = std::max(weights_.back(), row.times());
    // The extra bits of a long double let a mean of equal ratings tie with them exactly.
    sum_ += static_cast<long double>(row.times()) * row.value();
    weight_ += row.times();
    means_.back() = static_cast<double>(sum_ / weight_);
  }

  // Calls keep(row, times) with the list of the ratings, and says whether they order anything. Ratings of
  // different weights make a nested list for each layer, so that old ones fade beside new ones.
  template <class Keep>
  bool build(RowBuilder& builder, const Keep& keep) {
    check_row_size(items_.size());
    const Layers layers(weights_);
    const bool is_nested =
        std::ranges::any_of(weights_, [&](double own) { return layers.first_with(own) > 0; });
    bool orders = false;
    for (size_t layer = 0; layer < Layers::kCount; ++layer) {
      if (layers.thickness(layer) <= 0) continue;
      listed_ = items_;
      for (size_t place = 0; place < listed_.size(); ++place) {
        if (layers.first_with(weights_[place]) > layer) listed_[place] = kNullCode;
      }
      builder.rated_list(listed_, means_);
      if (Tally unused; !builder.count(unused)) continue;
      orders = true;
      listed_.assign(builder.row().words(), builder.row().words() + builder.row().length());
      listed_[0] |= is_nested ? Row::kIsNested : 0;
      keep(Row(listed_.data()), layers.thickness(layer));
    }
    return orders;
  }
  // Each further rating of an item is a mended row.
  void count_repeats(Accumulator& resolved) const {
    if (repeated_.empty()) return;
    resolved.tally += {.mended = repeated_.size(), .mended_repeated_items = repeated_.size()};
    for (const Code item : repeated_) resolved.items.count_repeats(item, 1);
  }
  [[nodiscard]] uint64_t rows() const { return rows_; }

 private:
  std::vector<Code> items_;
  std::vector<double> means_;
  std::vector<double> weights_;  // of each item's heaviest rating
  std::vector<Word> listed_;
  std::vector<Code> repeated_;
  long double sum_ = 0;
  long double weight_ = 0;
  uint64_t rows_ = 0;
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
    if (naming_respondent([&] { return ratings.build(builder, keep); },
                          [&] { return summary.respondents[person]; })) {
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
