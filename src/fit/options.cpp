#include "fit/options.h"

#include <algorithm>

#include "base/limits.h"

namespace mmnl {

size_t checked_components(int64_t components) {
  if (components >= 0 && static_cast<size_t>(components) <= kMaxComponents) return components;
  throw Error(components < 0 ? Fault::invalid_value : Fault::limit,
              concat("components must be from 0 to ", kMaxComponents, ", not ", components),
              "Use 1 for one overall ranking, or 0 to choose from the data.");
}

std::string_view name_of(Method method) {
  return method == Method::likelihood ? "likelihood"
         : method == Method::spectral ? "spectral"
                                      : "hierarchical";
}

Method checked_method(std::string_view name) {
  for (const Method method : {Method::likelihood, Method::spectral, Method::hierarchical}) {
    if (name == name_of(method)) return method;
  }
  throw Error(Fault::invalid_value, concat("unknown method ", quoted_id(name)),
              "Use 'likelihood', 'hierarchical' or 'spectral'.");
}

double checked_prior(double prior) {
  if (!(prior >= 0 && prior <= kMaxTimes)) {
    throw Error(
        Fault::out_of_range,
        concat("prior must be a number from 0 to ", kMaxTimes, ", not ", number_text(prior)),
        "It is the precision of a normal prior on each utility. Pass NULL to learn the prior from the data.");
  }
  // With no prior at all, an unbeaten item would have no finite optimum.
  constexpr double kFaintestPrior = 1e-12;
  return std::max(prior, kFaintestPrior);
}

}  // namespace mmnl
