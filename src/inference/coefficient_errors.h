#pragma once

#include "inference/covariance.h"
#include "model/coefficients.h"

namespace mmnl {

// Completes some rows of list_coefficients(model, per). One that the summary cannot measure gets no error.
void add_standard_errors(const Model& model, Covariance& covariance, std::optional<Word> per,
                         std::span<Coefficient> rows);

}  // namespace mmnl
