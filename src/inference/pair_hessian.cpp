#include "inference/pair_hessian.h"

#include <algorithm>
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
  // Few items meet again and again, so each pair's games are counted first.
  const size_t items = panel.items;
  const bool are_few = items * items < 2 * pairs;
  require_memory(static_cast<double>(are_few ? items * items * sizeof(Edge) : pairs * sizeof(Edge)),
                 "finding standard errors");
  Buffer<double> games(are_few ? items * items : 0, 0.0);
  PairHessian hessian;
  hessian.edges_.reserve(are_few ? games.size() / 2 : pairs);
  const auto add_edge = [&](Item a, Item b, double times) {
    const double odds = std::exp(-std::abs(parameters.values[a] - parameters.values[b]));
    hessian.edges_.push_back({a, b, times * odds / ((1 + odds) * (1 + odds))});
  };
  for (size_t person = 0, count = 0; person < panel.persons(); ++person) {
    for (const Row row : panel.rows_of(person)) {
      poll_at(count++);
      const auto [a, b] = std::minmax(row.items()[0], row.items()[1]);
      const double times = panel.weights[person] * row.times();
      are_few ? void(games[a * items + b] += times) : add_edge(a, b, times);
    }
  }
  for (size_t cell = 0; cell < games.size(); ++cell) {
    poll_at(cell);
    if (games[cell] > 0)
      add_edge(static_cast<Item>(cell / items), static_cast<Item>(cell % items), games[cell]);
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
