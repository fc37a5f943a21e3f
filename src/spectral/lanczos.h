#pragma once

#include "spectral/moments.h"

namespace mmnl {

// The `rank` highest eigenvalues of a symmetric map, with their vectors, by block Lanczos with thick
// restarts. Unlike power iteration, it is not drawn to the negative eigenvalues that noise and gaps cause.
// `rank` is at most `dimension`.
Spectrum leading_eigenvectors(const LinearMap& map, size_t dimension, size_t rank,
                              const SpectralEffort& effort, Random& random);

}  // namespace mmnl
