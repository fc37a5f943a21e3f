#pragma once

#include <functional>
#include <vector>

#include "hierarchical/draws.h"
#include "model/model.h"
#include "predict/person.h"

namespace mmnl {

// Some alternatives, each with a utility that is linear in a person's taste.
struct Offer {
  // This many times a term's own part is in an alternative's utility.
  struct Own {
    size_t place;
    Item term;  // the model's
    double weight;
  };

  explicit Offer(const Model& of)
      : model(of), components(of.mixture.components()), directions(of.spread ? of.spread->directions : 0) {}

  [[nodiscard]] size_t size() const { return means.size() / components; }

  [[nodiscard]] bool is_small() const { return size() <= 1000; }

  // Growing by halves would copy a large offer with no chance to cancel.
  void reserve(size_t alternatives);
  // Each adds an alternative: one of utility 0, or one of the model's terms, or kUnseenItem.
  void add_blank();
  void add_term(Item term);
  // These are of the last one added.
  std::span<double> last_means() { return std::span(means).last(components); }
  std::span<double> last_loadings() { return std::span(loadings).last(directions); }
  void add_own(Item term, double weight);

  void clear() {
    means.clear();
    loadings.clear();
    owns.clear();
  }

  const Model& model;
  size_t components;
  size_t directions;
  std::vector<double> means;     // alternative by alternative, in each component
  std::vector<double> loadings;  // likewise, on each direction
  std::vector<Own> owns;
};

// What is known of one person's utilities for an offer: a normal in each component.
class Belief {
 public:
  using Lanes = FourDoubles;
  // The utilities of every alternative, in a few cases, and those cases' probabilities.
  using VisitCases = std::function<void(const Lanes::V* utilities, const Lanes::V* probabilities)>;

  Belief(const Offer& offer, const Person& person);

  [[nodiscard]] double mean(size_t place, size_t k) const { return means_[place * components() + k]; }
  // Of each alternative, within a component.
  [[nodiscard]] std::vector<double> variances() const;

  // Calls visit(probability, lead) for leads of the first of two alternatives, so as to integrate a logistic.
  void for_each_lead(const std::function<void(double, double)>& visit) const;
  // By fixed draws, of which `along` has those along the directions. It is null if there are none.
  void for_each_case(const Draws* along, const VisitCases& visit) const;
  // The probability that each alternative is picked.
  [[nodiscard]] std::vector<double> picks(const Draws* along) const;

 private:
  [[nodiscard]] size_t components() const { return membership_.size(); }
  [[nodiscard]] double variance_of_lead() const;
  void draw_deviations(const Draws& along, size_t block, Lanes::V* draws, Lanes::V* deviations) const;
  template <class Visit>
  void visit_cases(const Draws* along, const Visit& visit) const;

  Membership membership_;
  size_t size_;
  size_t directions_;
  std::vector<double> means_;
  std::vector<double> loadings_;    // on independent standard normals
  std::vector<Offer::Own> noises_;  // likewise: each term has one
};

}  // namespace mmnl
