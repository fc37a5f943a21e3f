#pragma once

#include "attributes/named_value.h"
#include "predict/predictor.h"
#include "tastes/offer.h"
#include "tastes/personal.h"

namespace mmnl {

// A hierarchical model made ready for questions about one person. The model must outlast it.
class Tastes {
 public:
  explicit Tastes(const Model& model);

  // An upper bound on the memory that it holds, with the model's spread.
  static size_t bytes_for(const Model& model);

  // It tells this model's personal parts from any other's.
  [[nodiscard]] double mark() const { return mark_; }
  [[nodiscard]] const Model& directions() const { return directions_; }
  // For Belief. Predictions among a few alternatives get more.
  [[nodiscard]] const Draws& draws(bool is_small) const { return is_small ? fine_ : coarse_; }

  // Each item's chance of being picked first by each component's people, laid out as the utilities are.
  [[nodiscard]] std::vector<double> average_scores() const;

  // These two take somebody with a personal part. The score is the first-pick chance at their expected
  // utilities, so that what is merely unknown about an item does not raise it.
  [[nodiscard]] double score(Item item, const Person& person) const;
  // For each item, a little more than its score.
  [[nodiscard]] std::vector<float> ceilings(const Person& person) const;

  // Adds to the last alternative how people differ on it: with this item and these values, or in what a
  // match's values add to its lead.
  void add_variation(Item item, NamedValues values, Offer& offer) const;
  void add_match_variation(NamedValues values, Offer& offer) const;

  // Each person's membership, with its personal part.
  [[nodiscard]] std::vector<std::vector<double>> place(const Panel& panel, const Aligned& aligned) const;

 private:
  [[nodiscard]] Personal personal_of(std::span<const double> values) const {
    return {values, model_.mixture.components(), spread_.directions};
  }
  void add_own_parts(NamedValues values, bool is_match, Offer& offer) const;
  // Of every item, in blocks. The last block is filled up with utilities too low to count.
  DrawBlock* expected_utilities(const Personal& personal, size_t k, LaneMemory& memory) const;
  [[nodiscard]] double log_total(const Personal& personal, size_t k, LaneMemory& memory) const;

  const Model& model_;
  const Spread& spread_;
  Model directions_;
  double mark_;
  Draws fine_;
  Draws coarse_;
  size_t blocks_;
  mutable LaneMemory table_;  // for each block of items, their loadings and then their components' utilities
};

}  // namespace mmnl
