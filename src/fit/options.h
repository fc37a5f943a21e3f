#pragma once

#include <optional>
#include <string_view>

#include "model/model.h"

namespace mmnl {

enum class Method { likelihood, spectral, hierarchical };

// The arguments of mmnl_fit, checked.
struct FitOptions {
  size_t components = 0;  // 0: choose from the data
  Method method = Method::likelihood;
  std::optional<double> prior;  // or learn it
  std::optional<Model> previous;
  uint64_t seed = 0;

  // The precision wherever none is learned.
  [[nodiscard]] double fixed_prior() const { return prior.value_or(kDefaultPrior); }
};

size_t checked_components(int64_t components);
std::string_view name_of(Method method);
Method checked_method(std::string_view name);
double checked_prior(double prior);

}  // namespace mmnl
