#include "summary/survey_weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/interner.h"
#include "summary/lookalikes.h"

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

[[noreturn]] void refuse_unlisted(std::string_view respondent, const Names& listed) {
  const std::string folded = folded_id(respondent);
  std::string hint = "List every respondent of the summary. A weight of 0 leaves one out.";
  for (size_t place = 0; place < listed.size(); ++place) {
    poll_at(place);
    if (folded_id(listed[place]) == folded) hint = lookalike_hint(respondent, listed[place]);
  }
  throw Error(Fault::invalid_value, concat("respondent ", quoted_id(respondent), " has no survey weight"),
              hint);
}

}  // namespace

bool has_zero_weights(const Panel& panel) {
  const std::span<const double> weights(panel.weights.data(), panel.named);
  return std::find(weights.begin(), weights.end(), 0) != weights.end();
}

bool scale_survey_weights(Panel& panel) {
  const std::span<double> weights(panel.weights.data(), panel.named);
  const double largest = weights.empty() ? 0 : *std::max_element(weights.begin(), weights.end());
  if (largest <= 0) return false;
  // Dividing by the largest first makes the bits the same at any scale, and the sum finite.
  for (double& weight : weights) weight /= largest;
  const size_t counted = weights.size() - std::count(weights.begin(), weights.end(), 0);
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(counted);
  for (double& weight : weights) weight /= mean;
  return true;
}

void apply_survey_weights(Summary& summary, const Names& respondents, std::span<const double> weights) {
  Panel& panel = summary.panel;
  if (panel.named < panel.persons()) {
    throw Error(Fault::invalid_value,
                "the summary has rows with a NULL respondent, which can have no survey weight",
                "Give each such row a respondent of its own, such as its key or row_number() OVER ().");
  }
  Interner listed;
  const std::vector<double> distinct = list_once(respondents, weights, listed);
  for (size_t person = 0; person < panel.named; ++person) {
    poll_at(person);
    const uint32_t number = listed.find(summary.respondents[person]);
    if (number != Interner::kAbsent) {
      panel.weights[person] = distinct[number];
    } else if (panel.weights[person] > 0) {  // someone who was left out stays out
      refuse_unlisted(summary.respondents[person], respondents);
    }
  }
  if (panel.named > 0 && !scale_survey_weights(panel)) {
    throw Error(Fault::invalid_value, "every survey weight is 0", "Give some respondent a positive weight.");
  }
}

}  // namespace mmnl
