#include "summary/survey_weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/interner.h"

namespace mmnl {
namespace {

// The weights by the numbers that `listed` gives their respondents.
std::vector<double> list_once(const Names& respondents, std::span<const double> weights, Interner& listed) {
  std::vector<double> distinct;
  for (size_t place = 0; place < respondents.size(); ++place) {
    poll_at(place);
    const double weight = weights[place];
    if (!std::isfinite(weight) || weight < 0) {
      throw Error(
          Fault::out_of_range,
          concat("respondent ", quoted_id(respondents[place]), " has survey weight ", number_text(weight)),
          "A survey weight is a finite number, 0 or more.");
    }
    const size_t number = listed.intern(respondents[place]);
    if (number == distinct.size()) distinct.push_back(weight);
    if (distinct[number] != weight) {
      throw Error(Fault::invalid_value,
                  concat("respondent ", quoted_id(respondents[place]), " has conflicting survey weights ",
                         number_text(distinct[number]), " and ", number_text(weight)),
                  "Give each respondent one weight.");
    }
  }
  return distinct;
}

}  // namespace

bool scale_survey_weights(Panel& panel) {
  const std::span<double> weights(panel.weights.data(), panel.named);
  const double largest = weights.empty() ? 0 : *std::max_element(weights.begin(), weights.end());
  if (largest == 0) return false;
  // Dividing by the largest first makes the bits the same at any scale, and the sum finite.
  for (double& weight : weights) weight /= largest;
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(panel.named);
  for (double& weight : weights) weight /= mean;
  return true;
}

void apply_survey_weights(Summary& summary, const Names& respondents, std::span<const double> weights) {
  Panel& panel = summary.panel;
  if (panel.named < panel.persons()) {
    throw Error(Fault::invalid_value,
                "the summary has rows with a NULL respondent, which can have no survey weight",
                "Give every row a respondent, or weight anonymous rows through times.");
  }
  Interner listed;
  const std::vector<double> distinct = list_once(respondents, weights, listed);
  for (size_t person = 0; person < panel.named; ++person) {
    poll_at(person);
    const uint32_t number = listed.find(summary.respondents[person]);
    if (number == Interner::kAbsent) {
      throw Error(Fault::invalid_value,
                  concat("respondent ", quoted_id(summary.respondents[person]), " has no survey weight"),
                  "List every respondent of the summary. A weight of 0 leaves one out.");
    }
    panel.weights[person] = distinct[number];
  }
  if (panel.named > 0 && !scale_survey_weights(panel)) {
    throw Error(Fault::invalid_value, "every survey weight is 0", "Give some respondent a positive weight.");
  }
}

}  // namespace mmnl
