#pragma once

#include <functional>
#include <vector>

#include "kernel/reading.h"
#include "summary/evidence.h"

namespace mmnl {

// The gradient of one person's log-likelihood, before their weight, in the rows of the parameters that they
// touch. Ballots touch every item, so they name the row after the last instead: its value, times each item's
// score, goes to that item.
struct PersonGradient {
  double weight = 0;
  double variance_weight = 0;  // as in Panel
  std::vector<double> membership;
  std::vector<uint32_t> rows;
  std::vector<double> values;  // for each of `rows`, the components
};

// The people of a panel under a reading. A respondent's layers count as one person.
class People {
 public:
  People(const Evidence& evidence, const Reading& reading, const Parameters& parameters);

  [[nodiscard]] const Panel& panel() const { return read_.panel; }
  Likelihood& likelihood() { return read_.likelihood; }
  // Whether their memberships are given, so that the shares and the trait effects play no part.
  [[nodiscard]] bool are_placed() const { return are_placed_; }

  // `parameters` are those of the constructor.
  void for_each_gradient(const Parameters& parameters,
                         const std::function<void(const PersonGradient&)>& visit) const;

 private:
  ReadPanel read_;
  bool are_placed_;
  std::vector<uint32_t> layer_ends_;  // as in_layers gives them, if anybody has several
  Buffer<double> memberships_;
};

// Each person's probability of each component before their answers, laid out as in Posteriors.
Buffer<double> memberships_by_traits(const Panel& panel, const Parameters& parameters);

}  // namespace mmnl
