#pragma once

#include <vector>

#include "model/scores.h"
#include "predict/predictor.h"

namespace mmnl {

// The `count` items with the highest scores, best first, but for those marked in `excluded`. Equal scores
// share a rank, and come in the model's order.
std::vector<Ranked> recommend(const Predictor& predictor, size_t count, const Person& person,
                              const std::vector<bool>& excluded);

}  // namespace mmnl
