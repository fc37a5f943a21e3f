#pragma once

#include "spectral/moments.h"

namespace mmnl {

// The robust tensor power method: splits a symmetric tensor into sum_a values_a vectors_a^(x3), with
// orthonormal vectors, in the order in which it finds them.
Spectrum tensor_power(const Matrix& tensor, const SpectralEffort& effort, Random& random);

}  // namespace mmnl
