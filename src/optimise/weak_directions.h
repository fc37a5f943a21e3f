#pragma once

#include <vector>

#include "optimise/prior.h"
#include "summary/panel.h"

namespace mmnl {

// Combinations of coefficients, and of a few items' utilities, that the rows tell next to nothing about,
// whatever the Hessian's diagonal says: all of an attribute's levels, (none) against its item, or a genre
// against its items. A diagonal preconditioner creeps along them. This adds a coarse correction to it, as in
// two-level Schwarz methods, from the Hessian that one component has at 0.
class WeakDirections {
 public:
  explicit WeakDirections(const Panel& panel);

  // Prior::precondition, with the correction.
  void precondition(const Prior& prior, const Layout& layout, const Buffer<double>& diagonal,
                    Buffer<double>& vector) const;

 private:
  struct Direction {
    std::vector<double> weights;  // of the rows of a Layout, from first_row_ on
    double curvature;
    double by_diagonal;  // the curvature that the diagonal alone would give it
    double on_items;     // its part of the weights' squares
  };

  size_t first_row_ = 0;
  std::vector<double> diagonal_;
  std::vector<Direction> directions_;
};

}  // namespace mmnl
