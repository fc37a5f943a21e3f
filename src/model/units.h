#pragma once

#include <utility>
#include <vector>

#include "model/model.h"

// A fit works on a Mixture over one summary's panel, with standardised attributes and traits. A Model has
// ids, names and the user's units. These go between the two, and each takes a standardised summary.
namespace mmnl {

// The model's mixture over the summary's items, features and traits, with 0 for what it has not seen. What
// the summary lacks is held at its centre. Throws if a name is a number in one and text in the other.
Mixture mixture_over(const Model& model, const Summary& summary);
// The same, given the model's number of each item, or kUnseenItem. Any past the summary's own follow them.
Mixture mixture_over(const Model& model, const Summary& summary, std::span<const Item> sources);

// The model's number of each of these items, or kUnseenItem. With `keep_others`, its other items follow.
std::vector<Item> sources_of(const Model& model, const Names& items, bool keep_others);

// Whether some row ranks its items above every other.
bool has_ballots(const Panel& panel);

// The other way. `islands` and `appearances` are by the summary's items. The model has no report yet.
Model model_of(const Summary& summary, Mixture mixture, std::vector<uint32_t> islands,
               std::vector<double> appearances);

// One person's chances of each component, by their traits alone.
std::vector<double> shares_of(const Mixture& mixture, const Panel& panel, size_t person);
// The mean of the people's chances of each component.
std::vector<double> average_shares(const Mixture& mixture, const Panel& panel);

// A weighted sum of one component's parameters. Its rows are those of a Layout.
struct LinearForm {
  std::vector<std::pair<size_t, double>> terms;

  void add(size_t row, double weight) { terms.emplace_back(row, weight); }
  void add(const LinearForm& other, double factor);
  [[nodiscard]] double of(const Mixture& mixture, size_t component) const;
};

// The linear map that model_of applies, for whoever needs a variance in the user's units. Items, features and
// traits are numbered as in the summary.
class UserUnits {
 public:
  explicit UserUnits(const Summary& summary);

  // An item's utility is total(item) less reference(), which is the NULL item's total or the others' mean.
  [[nodiscard]] LinearForm total(Item item) const;
  [[nodiscard]] LinearForm reference() const;
  [[nodiscard]] LinearForm coefficient(Word feature) const;
  // A model reports this less its mean over the components.
  [[nodiscard]] LinearForm trait_effect(Word trait) const;

  [[nodiscard]] bool counts_from_null() const { return counts_from_null_; }

 private:
  [[nodiscard]] bool has_null_item() const { return null_item_ < items_; }

  const Design& design_;
  size_t items_;
  Item null_item_;
  bool counts_from_null_ = false;
};

}  // namespace mmnl
