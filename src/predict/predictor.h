#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "model/model.h"
#include "predict/item_index.h"
#include "predict/person.h"
#include "tastes/alignment.h"

namespace mmnl {

class Tastes;

// Takes a person of a summary, and their membership with any personal part.
using VisitMembership = std::function<void(size_t person, std::span<const double> membership)>;

// A model made ready for many small questions: each costs a lookup and a step per component.
class Predictor {
 public:
  explicit Predictor(Model model);
  ~Predictor();
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const ItemIndex& index() const { return index_; }
  [[nodiscard]] size_t components() const { return model_.mixture.components(); }
  // Null unless the model is hierarchical.
  [[nodiscard]] const Tastes* tastes() const { return tastes_.get(); }
  // Whether a personal part that starts so was made by this model.
  [[nodiscard]] bool has_mark(double mark) const;
  // The membership of somebody unknown.
  [[nodiscard]] Membership population() const { return model_.mixture.shares; }
  // An upper bound on the memory that it holds.
  [[nodiscard]] size_t bytes() const { return bytes_; }

  // The item's utility in each component.
  [[nodiscard]] const double* utilities_of(Item item) const;

  [[nodiscard]] double population_score(Item item) const { return population_scores_[item]; }
  [[nodiscard]] double score(Item item, const Person& person) const {
    if (item == kUnseenItem) return 0;
    if (!person.personal.empty()) return personal_score(item, person);
    if (person.membership.data() == population().data()) return population_score(item);
    return mean_over_components(scores_of_item(item), person.membership);
  }

  // The probability that `a` is picked over `b`.
  [[nodiscard]] double beats(Item a, Item b, const Person& person) const;

  // The probability that each is picked from them all.
  [[nodiscard]] std::vector<double> picks(std::span<const Item> shown, const Person& person) const;

  // Visits each named respondent in order, on this thread, as their rows place them.
  void place(const Summary& summary, const VisitMembership& visit) const;

  [[nodiscard]] Aligned aligned(const Summary& summary) const;
  [[nodiscard]] double log_likelihood(const Summary& summary) const;

 private:
  [[nodiscard]] double personal_score(Item item, const Person& person) const;
  [[nodiscard]] const double* scores_of_item(Item item) const { return &scores_[item * components()]; }

  Model model_;
  size_t bytes_;
  ItemIndex index_;
  std::unique_ptr<const Predictor> decisive_;  // places people, if the model has that scale
  std::unique_ptr<const Tastes> tastes_;
  Buffer<double> scores_;
  Buffer<double> population_scores_;
  bool has_faint_scores_ = false;  // too near 0 for their ratios to be exact
};

}  // namespace mmnl
