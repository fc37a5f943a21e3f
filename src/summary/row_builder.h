#pragma once

#include <optional>
#include <span>
#include <vector>

#include "summary/id_table.h"
#include "summary/row.h"
#include "summary/tally.h"

namespace mmnl {

// Throws unless `times` is a finite count from 0 to kMaxTimes.
void check_times(double times);

// Throws if an array has more entries than a row may.
void check_row_size(size_t entries);

// Throws the error again, with the respondent whose row caused it.
[[noreturn]] void blame_respondent(const Error& error, std::optional<std::string_view> respondent);

// Runs work() on a row. Only an error calls respondent(), for an id or nothing.
template <class Work, class Respondent>
auto naming_respondent(const Work& work, const Respondent& respondent) {
  try {
    return work();
  } catch (const Error& error) {
    blame_respondent(error, respondent());
  }
}

// Turns what a table row says into a Row, in the simplest form that says it. It mends what has one evident
// meaning and throws for what has none. kNullCode stands for NULL. One builder serves any number of rows.
class RowBuilder {
 public:
  using Codes = std::span<const Code>;

  void ranking(Codes ranked);
  void ballot(Codes ranked);
  void top_k(Codes ranked, Codes shown, const IdTable& ids);
  void best_worst(Code best, Code worst, Codes shown, const IdTable& ids);
  void match(Code a, Code b, double outcome);
  void rated_list(Codes items, std::span<const double> ratings);
  void rating(Code item, double rating);

  void pair(Code winner, Code loser) {
    start(2);
    const bool has_null = winner == kNullCode || loser == kNullCode;
    if (has_null || winner == loser) {
      skipped_ = has_null ? &Tally::skipped_null : &Tally::skipped_self_pair;
      return;
    }
    words_[0] = Row::kPairHeader;
    words_[1] = winner;
    words_[2] = loser;
  }

  // Counts the last row built, and says whether it can be used.
  bool count(Tally& tally) const {
    if (skipped_ != nullptr) {
      ++(tally.*skipped_);
      return false;
    }
    tally.count_used(dropped_null_, !repeated_.empty());
    return true;
  }
  // The same, and counts the items that a used row repeated.
  bool count(Tally& tally, IdTable& items) const {
    if (!count(tally)) return false;
    for (const Code item : repeated_) items.count_repeats(item, 1);
    return true;
  }

  [[nodiscard]] Row row() const { return Row(words_.data()); }

 private:
  // Which lists of the current row hold an item: a hash table that a new stamp empties.
  class Sightings {
   public:
    static constexpr uint32_t kPicked = 1;
    static constexpr uint32_t kShown = 2;
    static constexpr uint32_t kRepeated = 4;
    void clear(size_t room);
    uint32_t& of(Code item);

   private:
    struct Slot {
      uint64_t stamp = 0;
      Code item = 0;
      uint32_t lists = 0;
    };
    std::vector<Slot> slots_;
    size_t mask_ = 0;
    uint64_t stamp_ = 0;
  };

  void start(size_t entries) {
    if (words_.size() < 2 * entries + 4) words_.resize(2 * entries + 4);
    size_ = 0;
    skipped_ = nullptr;
    dropped_null_ = false;
    repeated_.clear();
  }
  void skip_for_null() {
    start(0);
    skipped_ = &Tally::skipped_null;
  }
  void start_lists(size_t entries);
  bool admit(Code item, uint32_t list);
  void append(Codes items, uint32_t list);
  void append_shown(Codes shown, const IdTable& ids);
  void finish_picks(size_t picks);
  void finish_with_value(Form form, double value);

  std::vector<Word> words_;
  size_t size_ = 0;
  Sightings sightings_;
  std::vector<std::pair<double, Code>> rated_;
  uint64_t Tally::*skipped_ = nullptr;
  bool dropped_null_ = false;
  std::vector<Code> repeated_;
};

}  // namespace mmnl
