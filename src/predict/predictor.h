#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/interner.h"
#include "model/model.h"
#include "predict/membership.h"

namespace mmnl {

// A model made ready for many small questions: each costs a lookup and a step per component.
class Predictor {
 public:
  // An item that the model has not seen. It has utility 0 and score 0.
  static constexpr Item kUnseen = Interner::kAbsent;

  explicit Predictor(Model model);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] size_t components() const { return model_.mixture.components(); }
  [[nodiscard]] Membership population() const { return model_.mixture.shares; }
  // An upper bound on the memory that it holds.
  [[nodiscard]] size_t bytes() const { return bytes_; }

  [[nodiscard]] Item find(std::string_view id) const { return numbers_.find(id); }

  // The item's utility in each component.
  [[nodiscard]] const double* utilities_of(Item item) const;

  [[nodiscard]] double score(Item item, Membership membership) const {
    return item == kUnseen ? 0 : mean_over_components(&scores_[item * membership.size()], membership);
  }

  // The probability that `a` is picked over `b`.
  [[nodiscard]] double beats(Item a, Item b, Membership membership) const;

  // The probability that each is picked from them all.
  [[nodiscard]] std::vector<double> picks(std::span<const Item> shown, Membership membership) const;

  // Person by person, the probability of each component given their rows.
  [[nodiscard]] Buffer<double> memberships(const Summary& summary) const;

 private:
  Model model_;
  size_t bytes_;
  Interner numbers_;
  std::vector<double> scores_;
};

}  // namespace mmnl
