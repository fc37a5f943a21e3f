#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/mixture.h"
#include "summary/row.h"

namespace mmnl {

// The derivatives of some rows' log-likelihood under each component, by the utility of each item they name.
// Ballots add the item mixture.items(), which stands for every item as RowTerms describes.
struct PersonScores {
  size_t stride = 0;  // from one item's components to the next's
  std::vector<Item> items;
  std::vector<double> slopes;
  std::vector<double> bends;  // minus the second derivatives; those of ties are approximate
  std::vector<double> log_likelihoods;

  [[nodiscard]] double slope(size_t place, size_t k) const { return slopes[place * stride + k]; }
  [[nodiscard]] double bend(size_t place, size_t k) const { return bends[place * stride + k]; }
};

// Runs the likelihood's kernel on one person at a time. One object serves one thread.
class PersonScorer {
 public:
  static std::unique_ptr<PersonScorer> of(const Mixture& mixture);

  PersonScorer() = default;
  PersonScorer(const PersonScorer&) = delete;
  PersonScorer& operator=(const PersonScorer&) = delete;
  virtual ~PersonScorer() = default;

  // Items come in the order in which the rows first name them.
  virtual void score(std::span<const Word> rows, PersonScores& scores) = 0;

  // The mixed second derivatives of a row that is not a ballot, `stride` apart: for the places (0, 1), (0,
  // 2),
  // ..., (1, 2), ... Valid until the next call.
  virtual const double* couplings(Row row) = 0;
};

// Bayes' rule: the probability that the person is in each component.
void find_membership(const PersonScores& scores, const Mixture& mixture, std::vector<double>& membership);

}  // namespace mmnl
