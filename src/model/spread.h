#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace mmnl {

// Up to this many terms, a covariance may be full. Otherwise a fit has kCatalogueDirections.
inline constexpr size_t kMostFullTerms = 64;
inline constexpr size_t kCatalogueDirections = 8;

// How people vary around their component. The terms are the items' utilities, then the features'
// coefficients. A person's deviations are normal, with the covariance
//   loadings * loadings' + diag(own_variances).
struct Spread {
  size_t directions = 0;
  std::vector<double> loadings;       // term by term: its directions lie side by side
  std::vector<double> own_variances;  // of each term; none in a full covariance

  Spread() = default;
  Spread(size_t terms, size_t rank) : directions(rank), loadings(terms * rank) {}

  [[nodiscard]] size_t terms() const { return directions == 0 ? 0 : loadings.size() / directions; }
  [[nodiscard]] bool is_full() const { return own_variances.empty(); }
  [[nodiscard]] double own_variance(size_t term) const { return is_full() ? 0 : own_variances[term]; }
  std::span<double> of(size_t term) { return {loadings.data() + term * directions, directions}; }
  [[nodiscard]] std::span<const double> of(size_t term) const {
    return {loadings.data() + term * directions, directions};
  }
  [[nodiscard]] double covariance(size_t a, size_t b) const {
    double sum = a == b ? own_variance(a) : 0;
    for (size_t direction = 0; direction < directions; ++direction)
      sum += of(a)[direction] * of(b)[direction];
    return sum;
  }

  bool operator==(const Spread&) const = default;
};

}  // namespace mmnl
