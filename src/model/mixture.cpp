#include "model/mixture.h"

#include <numeric>

#include "base/host.h"

namespace mmnl {

Mixture Mixture::select(const std::vector<size_t>& chosen) const {
  const size_t count = items();
  Mixture result(count, chosen.size());
  for (size_t k = 0; k < chosen.size(); ++k) result.shares[k] = shares[chosen[k]];
  result.normalise_shares();
  for (size_t item = 0; item < count; ++item) {
    poll_at(item);
    for (size_t k = 0; k < chosen.size(); ++k) result.utility(item, k) = utility(item, chosen[k]);
  }
  return result;
}

void Mixture::normalise_shares() {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
}

}  // namespace mmnl
