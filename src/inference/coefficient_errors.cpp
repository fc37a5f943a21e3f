#include "inference/coefficient_errors.h"

namespace mmnl {
namespace {

// The summary's number of each of the model's features, or kNoFeature if that cannot measure it.
std::vector<Word> measured_in(const Features& of_summary, const Features& features, std::string_view noun) {
  std::vector<Word> numbers = match_features(features, of_summary, noun);
  for (size_t feature = 0; feature < features.size(); ++feature) {
    if (!features[feature].is_measurable) numbers[feature] = kNoFeature;
  }
  return numbers;
}

}  // namespace

void add_standard_errors(const Model& model, Covariance& covariance, std::optional<Word> per,
                         std::span<Coefficient> rows) {
  const Design& design = covariance.summary.design;
  const std::vector<Word> features = measured_in(design.features, model.design.features, "attribute");
  const std::vector<Word> traits = measured_in(design.traits, model.design.traits, "trait");
  const size_t components = model.mixture.components();
  FunctionList list(covariance);
  std::vector<Coefficient*> measured;
  for (Coefficient& row : rows) {
    const Word number = (row.is_trait ? traits : features)[row.feature];
    const bool is_ratio = per && !row.is_trait;
    if (!row.value || number == kNoFeature || (is_ratio && features[*per] == kNoFeature)) continue;
    poll();
    if (row.is_trait) {
      const LinearForm effect = list.units().trait_effect(number);
      for (size_t k = 0; k < components; ++k)
        list.add_form(effect, k, (k == row.component ? 1 : 0) - 1 / static_cast<double>(components));
    } else if (!is_ratio) {
      list.add_form(list.units().coefficient(number), row.component, 1);
    } else if (row.feature != *per) {
      // The gradient of -coefficient / divisor.
      const double divisor = model.mixture.coefficients[*per * components + row.component];
      list.add_form(list.units().coefficient(number), row.component, -1 / divisor);
      list.add_form(list.units().coefficient(features[*per]), row.component, -*row.value / divisor);
    }
    list.end_function();
    measured.push_back(&row);
  }
  if (measured.empty()) return;
  const Eigen::VectorXd errors =
      standard_errors(covariance.errors_of(list.functions()), &JointError::variances);
  for (Eigen::Index row = 0; row < errors.size(); ++row) measured[row]->std_error = errors[row];
}

}  // namespace mmnl
