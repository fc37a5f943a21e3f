#include "tastes/individuals.h"

#include "base/host.h"
#include "tastes/offer.h"

namespace mmnl {

void require_few_individuals(const Model& model, size_t people) {
  const size_t terms = model.items.size() + model.design.features.size();
  if (people * terms <= kMaxIndividualRows) return;
  throw Error(Fault::limit,
              concat(counted(people, "respondent"), " with ", terms,
                     " utilities each make more than the limit of ", kMaxIndividualRows, " rows"),
              concat("Pass a summary of at most ", counted(kMaxIndividualRows / terms, "respondent"),
                     ". mmnl_memberships and mmnl_recommend serve any number."));
}

std::vector<IndividualValue> individual_values(const Model& model, const Person& person) {
  Offer offer(model);
  offer.reserve(model.items.size() + model.design.features.size());
  for (Item term = 0; term < model.items.size() + model.design.features.size(); ++term) {
    poll_at(term);
    offer.add_term(term);
  }
  const Belief belief(offer, person);
  const std::vector<double> within = belief.variances();
  std::vector<IndividualValue> values;
  for (size_t term = 0; term < offer.size(); ++term) {
    poll_at(term);
    double mean = 0;
    for (size_t k = 0; k < offer.components; ++k) mean += person.membership[k] * belief.mean(term, k);
    double variance = within[term];
    for (size_t k = 0; k < offer.components; ++k)
      variance += person.membership[k] * std::pow(belief.mean(term, k) - mean, 2);
    values.push_back({mean, std::sqrt(variance)});
  }
  return values;
}

}  // namespace mmnl
