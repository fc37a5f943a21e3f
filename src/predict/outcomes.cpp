#include "predict/outcomes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/limits.h"
#include "model/draws.h"
#include "predict/described.h"

namespace mmnl {

Outcomes outcomes_of(const Predictor& predictor, Item a, Item b, Membership membership, NamedValues values) {
  std::array<double, kMaxComponents> room;  // NOLINT(*-member-init)
  const std::span leads(room.data(), predictor.components());
  for (size_t k = 0; k < leads.size(); ++k)
    leads[k] = predictor.utilities_of(a)[k] - predictor.utilities_of(b)[k];
  if (!values.empty()) add_match_effects(predictor.model(), values, leads);
  Outcomes outcomes;
  for (size_t k = 0; k < leads.size(); ++k) {
    const double of_a = 1 / (1 + std::exp(-leads[k]));
    const double of_b = 1 / (1 + std::exp(leads[k]));
    const double draw = draw_probability(std::min(of_a, of_b), predictor.model().draw_rate);
    outcomes.win += membership[k] * std::max(0.0, of_a - draw / 2);
    outcomes.draw += membership[k] * draw;
    outcomes.loss += membership[k] * std::max(0.0, of_b - draw / 2);
  }
  return outcomes;
}

}  // namespace mmnl
