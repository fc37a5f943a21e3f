#pragma once

#include <span>

#include "model/parameters.h"
#include "summary/counts.h"

namespace mmnl {

// A normal prior on every parameter but the log shares. Vectors are laid out as the parameters are.
class Prior {
 public:
  Prior(double precision, const Islands& islands) : precision_(precision), islands_(&islands) {}

  [[nodiscard]] double precision() const { return precision_; }

  // Adds the log density's gradient, and returns the log density, up to a constant.
  double add_gradient(const Parameters& parameters, Buffer<double>& gradient) const;
  // Divides the vector by the data's diagonal plus the prior's precision.
  void precondition(const Layout& layout, const Buffer<double>& diagonal, Buffer<double>& vector) const;
  // Among the shifts that the likelihood cannot see, takes the one that the prior likes best.
  void centre(std::span<double> utilities) const { islands_->centre(utilities); }

 private:
  double precision_;
  const Islands* islands_;
};

}  // namespace mmnl
