#include "inference/pair_hessian.h"

#include <cmath>

#include "base/host.h"

namespace mmnl {

std::optional<PairHessian> PairHessian::of(const Panel& panel, const Parameters& parameters) {
  if (parameters.components() > 1) return {};
  size_t pairs = 0;
  for (const Row row : Rows(panel.words)) {
    poll_at(pairs++);
    if (row.size() != 2 || row.has_attributes() || (row.form() > Form::choice && row.form() != Form::match))
      return {};
  }
  require_memory(static_cast<double>(pairs * sizeof(Edge)), "finding standard errors");
  PairHessian hessian;
  hessian.edges_.reserve(pairs);
  for (size_t person = 0; person < panel.persons(); ++person) {
    for (const Row row : panel.rows_of(person)) {
      poll_at(hessian.edges_.size());
      const Item a = row.items()[0];
      const Item b = row.items()[1];
      const double odds = std::exp(-std::abs(parameters.values[a] - parameters.values[b]));
      hessian.edges_.push_back(
          {a, b, panel.weights[person] * row.times() * odds / ((1 + odds) * (1 + odds))});
    }
  }
  return hessian;
}

void PairHessian::add_product(const Eigen::VectorXd& vector, Eigen::VectorXd& product) const {
  for (size_t edge = 0; edge < edges_.size(); ++edge) {
    poll_at(edge);
    const auto [a, b, weight] = edges_[edge];
    const double flow = weight * (vector[a] - vector[b]);
    product[a] += flow;
    product[b] -= flow;
  }
}

}  // namespace mmnl
