#include "model/mixture.h"

#include <numeric>

#include "model/parameters.h"

namespace mmnl {

Mixture Mixture::select(const std::vector<size_t>& chosen) const {
  Mixture result = Parameters(*this).select(chosen).mixture();
  for (size_t k = 0; k < chosen.size(); ++k) result.shares[k] = shares[chosen[k]];
  result.normalise_shares();
  return result;
}

void Mixture::normalise_shares() {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
}

}  // namespace mmnl
