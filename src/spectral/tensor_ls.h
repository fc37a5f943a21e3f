#pragma once

#include "spectral/moments.h"

namespace mmnl {

// TensorLS: the r x r x r tensor, in this orthonormal basis, that fits the seen entries of M3 best.
Matrix tensor_ls(const Moments& moments, const Matrix& basis, const SpectralEffort& effort);

// The mean of a tensor over the six orders of its indices.
Matrix symmetrised(const Matrix& tensor);

}  // namespace mmnl
