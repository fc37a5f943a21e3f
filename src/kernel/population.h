#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "base/limits.h"
#include "kernel/lanes.h"
#include "kernel/panel_likelihood.h"

namespace mmnl {

// What a run of persons adds to the statistics of the shares.
struct PopulationSums {
  double log_likelihood = 0;
  std::array<double, kMaxComponents> members{};
  // With traits, as the last two blocks of the parameters.
  std::vector<double> gradient;
  std::vector<double> diagonal;
};

// Bayes' rule: from a person's log-likelihood in each component, and their prior probability of it, to their
// membership. The prior is the shares, or a logit in the person's traits.
template <class L, bool OneBlock>
class Population {
  using V = typename L::V;
  using T = typename L::Scalar;

 public:
  // Persons go through each step in batches, so that the processor can overlap their long chains of
  // arithmetic.
  static constexpr size_t kBatchPersons = 16;

  Population(const Panel& panel, const Parameters& parameters, Posteriors* posteriors, PopulationSums& sums)
      : panel_(panel), parameters_(parameters), posteriors_(posteriors), sums_(sums) {
    const Layout& layout = parameters.layout;
    sums = {};
    sums.gradient.resize((layout.traits + 1) * layout.components);
    sums.diagonal = sums.gradient;
    const std::vector<double> shares = parameters.shares();
    for (size_t k = 0; k < blocks() * L::kCount; ++k)
      scalars(log_shares_)[k] = static_cast<T>(std::log(k < shares.size() ? shares[k] : 0));
  }

  [[nodiscard]] size_t blocks() const { return OneBlock ? 1 : (components() + L::kCount - 1) / L::kCount; }

  // `slots` holds each person's log-likelihoods, block by block. They become the person's weight times their
  // membership.
  void weigh(size_t first, size_t persons, V* slots) {
    std::array<T, kBatchPersons> tops;  // NOLINT(*-member-init)
    V sums[kBatchPersons / L::kCount];  // NOLINT(*-avoid-c-arrays): one person to a lane
    for (V& sum : sums) sum = L::all(1);
    for (size_t index = 0; index < persons; ++index) {
      V* values = slots + index * blocks();
      if (has_traits()) [[unlikely]]
        take_prior_of(first + index, index);
      for (size_t block = 0; block < blocks(); ++block) values[block] += log_shares_[block];
      V top = values[0];
      for (size_t block = 1; block < blocks(); ++block) top = L::max(top, values[block]);
      top = L::max_across(top);
      for (size_t block = 0; block < blocks(); ++block) values[block] -= top;
      tops[index] = L::get(top, 0);
    }
    for (size_t slot = 0; slot < persons * blocks(); ++slot) slots[slot] = L::exp(slots[slot]);
    for (size_t index = 0; index < persons; ++index) {
      V* values = slots + index * blocks();
      V sum = values[0];
      for (size_t block = 1; block < blocks(); ++block) sum += values[block];
      sum = L::sum_across(sum);
      scalars(sums)[index] = L::get(sum, 0);
      if (posteriors_ != nullptr) keep_membership(first + index, scalars(values), L::get(sum, 0));
      const V scale = static_cast<T>(panel_.weights[first + index]) / sum;
      for (size_t block = 0; block < blocks(); ++block) values[block] *= scale;
      if (has_traits()) [[unlikely]]
        add_trait_terms(first + index, priors_[index], scalars(values));
    }
    for (size_t start = 0; start < persons; start += L::kCount)
      sums[start / L::kCount] = L::log(sums[start / L::kCount]);
    double log_likelihood = 0;
    for (size_t index = 0; index < persons; ++index) {
      const auto own = static_cast<double>(tops[index] + scalars(sums)[index]);
      log_likelihood += panel_.weights[first + index] * own;
      if (posteriors_ != nullptr) posteriors_->log_likelihoods[first + index] = own;
    }
    sums_.log_likelihood += log_likelihood;
    count_members(persons, slots);
  }

  // The same with memberships that are given, and that the shares have no part in.
  void weigh_by(std::span<const double> memberships, size_t first, size_t persons, V* slots) {
    is_fixed_ = true;
    for (size_t person = first; person < first + persons; ++person) {
      T* values = scalars(slots + (person - first) * blocks());
      double own = 0;
      for (size_t k = 0; k < blocks() * L::kCount; ++k) {
        const double membership = k < components() ? memberships[person * components() + k] : 0;
        own += membership * static_cast<double>(values[k]);
        values[k] = static_cast<T>(panel_.weights[person] * membership);
        if (posteriors_ != nullptr && k < components())
          posteriors_->memberships[person * components() + k] = membership;
      }
      sums_.log_likelihood += panel_.weights[person] * own;
      if (posteriors_ != nullptr) posteriors_->log_likelihoods[person] = own;
    }
    count_members(persons, slots);
  }

  // Call it after the last person.
  void finish() {
    if (is_fixed_) std::fill(sums_.diagonal.begin(), sums_.diagonal.end(), 1);
    if (is_fixed_ || has_traits()) return;
    const std::vector<double> shares = parameters_.shares();
    double people = 0;
    for (const double members : sums_.members) people += members;
    for (size_t k = 0; k < components(); ++k) add_term(k, 1, sums_.members[k], people * shares[k]);
  }

 private:
  using Probabilities = std::array<double, kMaxComponents>;

  static T* scalars(V* lanes) { return reinterpret_cast<T*>(lanes); }
  [[nodiscard]] size_t components() const { return parameters_.components(); }
  [[nodiscard]] bool has_traits() const { return parameters_.layout.traits > 0; }
  // The last is the constant that goes with the log shares. Somebody of whom nothing is known is average.
  [[nodiscard]] double trait_of(size_t person, size_t trait) const {
    if (trait == parameters_.layout.traits) return 1;
    return person < panel_.named && panel_.traits > 0 ? panel_.trait_values[person * panel_.traits + trait]
                                                      : 0;
  }

  void take_prior_of(size_t person, size_t index) {
    const std::span prior(priors_[index].data(), components());
    std::fill(prior.begin(), prior.end(), 0);
    const double* effect = parameters_[Block::trait_effects].data();
    for (size_t trait = 0; trait <= parameters_.layout.traits; ++trait) {
      for (double& log : prior) log += trait_of(person, trait) * *effect++;
    }
    const Probabilities logs = priors_[index];
    const double total = softmax(prior);
    for (size_t k = 0; k < components(); ++k) scalars(log_shares_)[k] = static_cast<T>(logs[k] - total);
  }

  void add_trait_terms(size_t person, const Probabilities& prior, const T* members) {
    for (size_t trait = 0, cell = 0; trait <= parameters_.layout.traits; ++trait) {
      for (size_t k = 0; k < components(); ++k) {
        add_term(cell++, trait_of(person, trait), static_cast<double>(members[k]),
                 panel_.weights[person] * prior[k]);
      }
    }
  }

  // The logarithmic mean of the two counts would make a step of gradient / diagonal EM's exactly. Their
  // average is close, and bounded.
  void add_term(size_t cell, double value, double members, double expected) {
    sums_.gradient[cell] += value * (members - expected);
    sums_.diagonal[cell] += value * value * (members + expected) / 2;
  }

  void count_members(size_t persons, const V* slots) {
    for (size_t block = 0; block < blocks(); ++block) {
      V members{};
      for (size_t index = 0; index < persons; ++index) members += slots[index * blocks() + block];
      for (size_t lane = 0; lane < L::kCount; ++lane)
        sums_.members[block * L::kCount + lane] += static_cast<double>(L::get(members, lane));
    }
  }

  void keep_membership(size_t person, const T* odds, T sum) const {
    for (size_t k = 0; k < components(); ++k)
      posteriors_->memberships[person * components() + k] = static_cast<double>(odds[k] / sum);
  }

  const Panel& panel_;
  const Parameters& parameters_;
  Posteriors* posteriors_;
  PopulationSums& sums_;
  bool is_fixed_ = false;
  V log_shares_[kMaxComponents / L::kCount];  // NOLINT(*-avoid-c-arrays)
  std::array<Probabilities, kBatchPersons> priors_;
};

}  // namespace mmnl
