#include "predict/outcomes.h"

#include <algorithm>
#include <cmath>

#include "model/draws.h"
#include "predict/described.h"
#include "tastes/tastes.h"

namespace mmnl {

Outcomes outcomes_of(const Predictor& predictor, Item a, Item b, const Person& person, NamedValues values) {
  Offer offer(predictor.model());
  offer.add_term(a);
  if (!values.empty()) {
    add_match_effects(predictor.model(), values, offer.last_means());
    if (predictor.tastes() != nullptr) predictor.tastes()->add_match_variation(values, offer);
  }
  offer.add_term(b);
  Outcomes outcomes;
  Belief(offer, person).for_each_lead([&](double probability, double lead) {
    const double of_a = 1 / (1 + std::exp(-lead));
    const double of_b = 1 / (1 + std::exp(lead));
    const double draw = draw_probability(std::min(of_a, of_b), predictor.model().draw_rate);
    outcomes.win += probability * std::max(0.0, of_a - draw / 2);
    outcomes.draw += probability * draw;
    outcomes.loss += probability * std::max(0.0, of_b - draw / 2);
  });
  return outcomes;
}

}  // namespace mmnl
