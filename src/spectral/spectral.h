#pragma once

#include <cstdint>
#include <optional>

#include "base/error.h"
#include "model/mixture.h"
#include "moments/moment_sums.h"
#include "summary/panel.h"

namespace mmnl {

// The one refusal that more components could avoid.
struct TooFewComponents : Error {
  explicit TooFewComponents(const Error& error) : Error(error) {}
};

// Oh and Shah's estimate: MatrixAltMin, whitening, TensorLS, the tensor power method, then RankCentrality for
// each component. Throws Fault::unanswerable for what the moments cannot identify.
Mixture spectral_fit(const Panel& panel, size_t components, double prior, uint64_t seed);
Mixture spectral_fit(const MomentSums& sums, size_t components, double prior, uint64_t seed);

// How many components the second moments show clear of their noise, or 1 where they cannot tell any apart.
size_t clear_components(const MomentSums& sums, uint64_t seed);

// The same phases run briefly, as a start for the likelihood. Nothing where they cannot give one.
std::optional<Mixture> spectral_start(const Panel& panel, size_t components, double prior, uint64_t seed);

}  // namespace mmnl
