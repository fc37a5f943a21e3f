#pragma once

#include "spectral/moments.h"

namespace mmnl {

// MatrixAltMin: the matrix of this rank that fits the seen entries of M2 best. It starts from their leading
// eigenvectors, and fills the gaps by alternating least squares. `rank` is at most the dimension.
Spectrum matrix_alt_min(const Moments& moments, size_t rank, const Effort& effort, Random& random);

}  // namespace mmnl
