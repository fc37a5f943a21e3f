#pragma once

#include <optional>

#include "predict/predictor.h"

namespace mmnl {

// Means over answers, by their weights. Each is unknown where no answer counts.
struct HeldOutScores {
  double answers = 0;
  std::optional<double> log_likelihood;
  std::optional<double> hit_rate;
  std::optional<double> chance_log_likelihood;
  std::optional<double> chance_hit_rate;
};

// Scores each held-out answer alone, after placing its person by their rows in `known`, which may be null.
// Both summaries are resolved and standardised.
HeldOutScores evaluate_model(const Predictor& predictor, const Summary& held_out, const Summary* known);

}  // namespace mmnl
