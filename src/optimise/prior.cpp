#include "optimise/prior.h"

#include "optimise/vectors.h"

namespace mmnl {

double Prior::add_gradient(const Parameters& parameters, Buffer<double>& gradient) const {
  return sum_slices(gradient.size() - parameters.components(), [&](Slice of) {
    of(gradient) -= precision_ * of(parameters.values);
    return -precision_ / 2 * of(parameters.values).square().sum();
  });
}

void Prior::precondition(const Layout& layout, const Buffer<double>& diagonal, Buffer<double>& vector) const {
  const Slice shares{layout.size() - layout.components, layout.size()};
  sum_slices(shares.begin, [&](Slice of) {
    of(vector) /= of(diagonal) + precision_;
    return 0.0;
  });
  shares(vector) /= shares(diagonal);
}

}  // namespace mmnl
