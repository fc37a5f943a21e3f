#pragma once

#include "hierarchical/posterior.h"

namespace mmnl {

// Normals whose covariance has a few directions and each term's own variance. A person needs only the
// directions and the terms in their rows. Their site holds, for each of those, the gradient at 0 and the
// Hessian's diagonal.
class CatalogueNormals final : public Normals {
 public:
  // While a fit is learning the loadings, `doubts` holds their variances, laid out as they are.
  CatalogueNormals(const Parameters& means, const Spread& spread,
                   const std::vector<double>* doubts = nullptr);

  [[nodiscard]] std::unique_ptr<Posterior> posterior() const override;
  [[nodiscard]] Draws draws(size_t count, size_t sets) const override;

 private:
  class Person;

  const Parameters& means_;
  const Spread& spread_;
  const std::vector<double>* doubts_;
  Draws refining_;
};

}  // namespace mmnl
