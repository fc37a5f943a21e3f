#pragma once

#include "spectral/moments.h"

namespace mmnl {

// MatrixAltMin: the positive matrix of this rank that fits the seen entries of M2 best, or of a lower rank if
// that leaves nothing but noise. `rank` is at most the dimension.
Spectrum matrix_alt_min(const Moments& moments, size_t rank, const SpectralEffort& effort, Random& random);

}  // namespace mmnl
