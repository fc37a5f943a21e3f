#pragma once

#include <span>

#include "hierarchical/draws.h"
#include "kernel/terms.h"

namespace mmnl {

// Some rows, over terms of their own: items numbered from 0, then features.
struct OwnRows {
  std::span<const Word> words;
  size_t items = 0;
  size_t features = 0;

  [[nodiscard]] size_t terms() const { return items + features; }
};

// The kernel, with a block of draws of one person's taste in the place of components.
class DrawLikelihood {
 public:
  // Each array has a vector for each term. `diagonals` gets minus the Hessian's diagonal. It may be null,
  // and then so may `gradients`.
  void evaluate(const OwnRows& rows, const DrawBlock* tastes, DrawBlock* log_likelihood, DrawBlock* gradients,
                DrawBlock* diagonals);

  // The same for a block of doubles, and the value alone.
  void evaluate(const OwnRows& rows, const FourDoubles::V* tastes, FourDoubles::V* log_likelihood);

 private:
  template <class L>
  bool evaluate_as(const OwnRows& rows, const typename L::V* tastes, typename L::V* log_likelihood,
                   typename L::V* gradients, typename L::V* diagonals);
  void evaluate_in_doubles(const OwnRows& rows, const DrawBlock* tastes, DrawBlock* log_likelihood,
                           DrawBlock* gradients, DrawBlock* diagonals);

  TermMemory terms_;
  LaneMemory table_;
  LaneMemory widened_;
};

}  // namespace mmnl
