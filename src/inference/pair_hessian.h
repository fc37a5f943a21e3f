#pragma once

#include <Eigen/Core>
#include <optional>

#include "model/parameters.h"
#include "summary/panel.h"

namespace mmnl {

// Minus the Hessian of one component's log-likelihood on pairs is a graph's Laplacian. Ladders of such pairs
// need the most products, and with the weights written down each takes a tenth of a pass.
class PairHessian {
 public:
  struct Edge {
    Item a;
    Item b;
    double weight;
  };

  // Nothing for any other model or rows.
  static std::optional<PairHessian> of(const Panel& panel, const Parameters& parameters);

  void add_product(const Eigen::VectorXd& vector, Eigen::VectorXd& product) const;
  [[nodiscard]] std::span<const Edge> edges() const { return edges_; }

 private:
  Buffer<Edge> edges_;
};

}  // namespace mmnl
