#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/model.h"
#include "predict/item_index.h"
#include "predict/membership.h"

namespace mmnl {

// A model made ready for many small questions: each costs a lookup and a step per component.
class Predictor {
 public:
  explicit Predictor(Model model);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const ItemIndex& index() const { return index_; }
  [[nodiscard]] size_t components() const { return model_.mixture.components(); }
  // The membership of somebody unknown.
  [[nodiscard]] Membership population() const { return model_.mixture.shares; }
  // An upper bound on the memory that it holds.
  [[nodiscard]] size_t bytes() const { return bytes_; }

  // The item's utility in each component.
  [[nodiscard]] const double* utilities_of(Item item) const;

  [[nodiscard]] double population_score(Item item) const { return population_scores_[item]; }
  [[nodiscard]] double score(Item item, Membership membership) const {
    if (item == kUnseenItem) return 0;
    if (membership.data() == population().data()) return population_score(item);
    return mean_over_components(scores_of_item(item), membership);
  }

  // The probability that `a` is picked over `b`.
  [[nodiscard]] double beats(Item a, Item b, Membership membership) const;

  // The probability that each is picked from them all.
  [[nodiscard]] std::vector<double> picks(std::span<const Item> shown, Membership membership) const;

  // Person by person, the probability of each component given their rows.
  [[nodiscard]] Buffer<double> memberships(const Summary& summary) const;

  [[nodiscard]] double log_likelihood(const Summary& summary) const;

 private:
  [[nodiscard]] const double* scores_of_item(Item item) const { return &scores_[item * components()]; }

  Model model_;
  size_t bytes_;
  ItemIndex index_;
  std::unique_ptr<const Predictor> decisive_;  // places people, if the model has that scale
  Buffer<double> scores_;
  Buffer<double> population_scores_;
  bool has_faint_scores_ = false;  // too near 0 for their ratios to be exact
};

}  // namespace mmnl
