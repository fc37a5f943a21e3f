#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <numeric>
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

// The lanes that each mixture takes, where several share a vector.
inline size_t lanes_for(size_t components) { return std::bit_ceil(components); }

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
    const size_t cells = (parameters.layout.traits + 1) * components();
    sums.gradient.assign(cells, 0);
    sums.diagonal.assign(cells, 0);
    std::fill_n(scalars(log_shares_), blocks() * L::kCount, -std::numeric_limits<T>::infinity());
    take_shares(parameters, 0);
    for (size_t lane = 0; lane < L::kCount; ++lane) scalars(&places_)[lane] = static_cast<T>(lane);
  }

  // Puts another mixture beside the first, in the one block. They have no traits, and no posteriors.
  void add_rival(const Parameters& parameters, size_t number) {
    width_ = lanes_for(components());
    take_shares(parameters, number * width_);
    for (size_t lane = 0; lane < L::kCount; ++lane) {
      scalars(&places_)[lane] = static_cast<T>(lane & (width_ - 1));
      // Lanes of no mixture must stay finite too.
      if (lane >= (number + 1) * width_) scalars(log_shares_)[lane] = 0;
    }
  }

  [[nodiscard]] size_t blocks() const { return OneBlock ? 1 : (components() + L::kCount - 1) / L::kCount; }

  // `slots` holds each person's log-likelihoods, block by block, but for any `factors` near 1. They become
  // the person's weight times their membership.
  void weigh(size_t first, size_t persons, V* slots, const V* factors = nullptr) {
    V tops[kBatchPersons];  // NOLINT(*-avoid-c-arrays)
    for (size_t index = 0; index < persons; ++index) {
      V* values = slots + index * blocks();
      if (has_traits()) [[unlikely]]
        take_prior_of(first + index, index);
      for (size_t block = 0; block < blocks(); ++block) values[block] += log_shares_[block];
      V top = values[0];
      for (size_t block = 1; block < blocks(); ++block) top = L::max(top, values[block]);
      tops[index] = top = L::max_across(top, width());
      for (size_t block = 0; block < blocks(); ++block) values[block] -= top;
    }
    for (size_t slot = 0; slot < persons * blocks(); ++slot)
      slots[slot] = factors == nullptr ? L::exp(slots[slot]) : L::exp(slots[slot]) * factors[slot];

    V log_likelihoods{};
    // A mixture's lanes each take one person's sum, so that one logarithm serves them all.
    for (size_t start = 0; start < persons; start += width()) {
      const size_t end = std::min(persons, start + width());
      V sums = L::all(1);
      V logs{};
      V weights{};
      V places = places_;
      for (size_t index = start; index < end; ++index, places -= 1) {
        const V weight = L::all(static_cast<T>(panel_.weights[first + index]));
        const V sum = normalise(first + index, priors_[index], weight, slots + index * blocks());
        sums = places == 0 ? sum : sums;
        logs = places == 0 ? tops[index] : logs;
        weights = places == 0 ? weight : weights;
      }
      logs += L::log(sums);
      log_likelihoods += weights * logs;
      for (size_t index = start; posteriors_ != nullptr && index < end; ++index)
        posteriors_->log_likelihoods[first + index] = static_cast<double>(L::get(logs, index - start));
    }
    add_lanes(log_likelihoods, log_likelihoods_.data());
    count_members(persons, slots);
  }

  // The same with memberships that are given, and that the shares have no part in.
  void weigh_by(std::span<const double> memberships, size_t first, size_t persons, V* slots,
                const V* factors) {
    is_fixed_ = true;
    for (size_t slot = 0; slot < persons * blocks(); ++slot) slots[slot] += L::log(factors[slot]);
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
      log_likelihoods_[0] += panel_.weights[person] * own;
      if (posteriors_ != nullptr) posteriors_->log_likelihoods[person] = own;
    }
    count_members(persons, slots);
  }

  // Call it after the last person.
  void finish() { finish(0, sums_); }
  // Then this, for each rival.
  void finish(size_t number, PopulationSums& sums) const {
    const size_t first = number * width();
    sums.log_likelihood = std::accumulate(&log_likelihoods_[first], &log_likelihoods_[first] + width(), 0.0);
    std::copy_n(&members_[first], components(), sums.members.begin());
    sums.gradient.resize(sums_.gradient.size());
    sums.diagonal.resize(sums_.gradient.size());
    if (is_fixed_) std::fill(sums.diagonal.begin(), sums.diagonal.end(), 1);
    if (is_fixed_ || has_traits()) return;
    const double people = std::accumulate(&members_[first], &members_[first] + components(), 0.0);
    for (size_t k = 0; k < components(); ++k) {
      sums.gradient[k] = sums.diagonal[k] = 0;
      add_term(sums, k, 1, sums.members[k], people * shares_[first + k]);
    }
  }

 private:
  using Probabilities = std::array<double, kMaxComponents>;

  static T* scalars(V* lanes) { return reinterpret_cast<T*>(lanes); }
  static void add_lanes(V lanes, double* sums) {
    for (size_t lane = 0; lane < L::kCount; ++lane) sums[lane] += static_cast<double>(scalars(&lanes)[lane]);
  }
  [[nodiscard]] size_t width() const { return OneBlock ? width_ : L::kCount; }
  [[nodiscard]] size_t components() const { return parameters_.components(); }
  [[nodiscard]] bool has_traits() const { return parameters_.layout.traits > 0; }
  // The last is the constant that goes with the log shares. Somebody of whom nothing is known is average.
  [[nodiscard]] double trait_of(size_t person, size_t trait) const {
    if (trait == parameters_.layout.traits) return 1;
    return person < panel_.named && panel_.traits > 0 ? panel_.trait_values[person * panel_.traits + trait]
                                                      : 0;
  }

  void take_shares(const Parameters& parameters, size_t first) {
    const std::span<const double> logs = parameters[Block::log_shares];
    std::copy(logs.begin(), logs.end(), &shares_[first]);
    const double total = softmax({&shares_[first], logs.size()});
    std::fill_n(scalars(log_shares_) + first, width(), -std::numeric_limits<T>::infinity());
    for (size_t k = 0; k < logs.size(); ++k)
      scalars(log_shares_)[first + k] = static_cast<T>(logs[k] - total);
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

  // Scales a person's odds to add up to their weight, and returns what they added up to before.
  V normalise(size_t person, const Probabilities& prior, V weight, V* odds) {
    V sum = odds[0];
    for (size_t block = 1; block < blocks(); ++block) sum += odds[block];
    sum = L::sum_across(sum, width());
    if (posteriors_ != nullptr) keep_membership(person, scalars(odds), L::get(sum, 0));
    const V scale = weight / sum;
    for (size_t block = 0; block < blocks(); ++block) odds[block] *= scale;
    if (has_traits()) [[unlikely]]
      add_trait_terms(person, prior, scalars(odds));
    return sum;
  }

  void add_trait_terms(size_t person, const Probabilities& prior, const T* members) {
    for (size_t trait = 0, cell = 0; trait <= parameters_.layout.traits; ++trait) {
      for (size_t k = 0; k < components(); ++k) {
        add_term(sums_, cell++, trait_of(person, trait), static_cast<double>(members[k]),
                 panel_.weights[person] * prior[k]);
      }
    }
  }

  // The logarithmic mean of the two counts would make a step of gradient / diagonal EM's exactly. Their
  // average is close, and bounded.
  static void add_term(PopulationSums& sums, size_t cell, double value, double members, double expected) {
    sums.gradient[cell] += value * (members - expected);
    sums.diagonal[cell] += value * value * (members + expected) / 2;
  }

  void count_members(size_t persons, const V* slots) {
    for (size_t block = 0; block < blocks(); ++block) {
      V members{};
      for (size_t index = 0; index < persons; ++index) members += slots[index * blocks() + block];
      add_lanes(members, &members_[block * L::kCount]);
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
  size_t width_ = L::kCount;  // the lanes of one mixture
  // These go by lane.
  V places_{};                                // within its mixture
  V log_shares_[kMaxComponents / L::kCount];  // NOLINT(*-avoid-c-arrays)
  Probabilities shares_;
  Probabilities members_{};
  std::array<double, L::kCount> log_likelihoods_{};

  std::array<Probabilities, kBatchPersons> priors_;
};

}  // namespace mmnl
