#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include "moments/moment_summary.h"
#include "moments/ranking_sums.h"
#include "summary/id_table.h"

namespace mmnl {

// The working state of the mmnl_moments aggregates. All memory comes from one resource.
class MomentAccumulator {
 public:
  explicit MomentAccumulator(std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : items(memory), sums_(memory), rankings_(sums_, memory), numbers_(memory), row_(memory) {}

  IdTable items;
  Tally tally;

  // Takes two or more distinct codes of `items`, best first, with positive `times`.
  void add_ranking(std::span<const Code> ranked, double times);

  // Takes one respondent's pairs, and counts the row in the tally. A pair with a kNullCode, or with one item
  // twice, is dropped.
  void add_pairs(std::span<const Code> winners, std::span<const Code> losers, double times);

  // Takes all the rows behind these moments, each `times` as often.
  void merge(const MomentSummary& moments, double times);

  // The state as it passes between parallel workers.
  void write(ByteWriter& out);
  void absorb(Bytes state);

  // Puts the items in canonical order. More rows may be added afterwards.
  [[nodiscard]] MomentSummary finish();

 private:
  // Replaces the codes in row_ by numbers in the sums. Only items of rows that are used get one.
  void number_row();
  // By number in the sums.
  [[nodiscard]] std::vector<Code> codes() const;
  [[nodiscard]] Names names() const;

  MomentSums sums_;
  RankingSums rankings_;
  std::pmr::vector<Item> numbers_;  // by code
  std::pmr::vector<Word> row_;
};

}  // namespace mmnl
