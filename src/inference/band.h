#pragma once

#include <Eigen/Core>
#include <optional>

#include "inference/pair_hessian.h"

namespace mmnl {

// The Cholesky factor L of a Laplacian plus a diagonal, in the breadth-first order that keeps its entries
// near the diagonal (Cuthill and McKee 1969). It solves in one step a long, narrow ladder, along which an
// iteration would need a step for every rung. Cells after the items pass unchanged.
class Band {
 public:
  // Nothing if the graph is not narrow.
  static std::optional<Band> of(std::span<const PairHessian::Edge> edges, const Eigen::VectorXd& diagonal);

  // L v, L^-1 v and L'^-1 v.
  [[nodiscard]] Eigen::VectorXd multiply(Eigen::VectorXd vector) const;
  [[nodiscard]] Eigen::VectorXd divide(Eigen::VectorXd vector) const;
  [[nodiscard]] Eigen::VectorXd divide_transposed(Eigen::VectorXd vector) const;

 private:
  // A row's entries before the diagonal, which follows them.
  [[nodiscard]] Eigen::Map<const Eigen::VectorXd> row(Eigen::Index place) const {
    return {&entries_[starts_[place]], starts_[place + 1] - starts_[place] - 1};
  }
  [[nodiscard]] double pivot(Eigen::Index place) const { return entries_[starts_[place + 1] - 1]; }
  void factorise();

  std::vector<Item> order_;
  std::vector<Eigen::Index> starts_{0};
  Buffer<double> entries_;
};

}  // namespace mmnl
