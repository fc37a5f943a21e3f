#include <Eigen/Cholesky>
#include <algorithm>

#include "base/host.h"
#include "base/threads.h"
#include "inference/information.h"
#include "inference/variances.h"

namespace mmnl {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Square = Eigen::Map<MatrixXd>;

// Work on this many columns takes a few milliseconds.
constexpr Index kColumnsAtOnce = 32;

// Cholesky's factor takes the place of the lower triangle, a few columns at a time so that it can be
// cancelled.
bool factorise(Square& matrix) {
  for (Index done = 0; done < matrix.rows(); done += kColumnsAtOnce) {
    poll();
    const Index width = std::min(kColumnsAtOnce, matrix.rows() - done);
    const Index height = matrix.rows() - done;
    const Eigen::ArrayXd diagonal = matrix.diagonal().segment(done, width);
    auto columns = matrix.block(done, done, height, width);
    columns.noalias() -= matrix.block(done, 0, height, done) * matrix.block(done, 0, width, done).transpose();
    const Eigen::LLT<MatrixXd> corner(columns.topRows(width));
    // A pivot that is all rounding error counts as none.
    if (corner.info() != Eigen::Success ||
        !(corner.matrixLLT().diagonal().array().square() > 1e-13 * diagonal).all()) {
      return false;
    }
    columns.topRows(width) = corner.matrixLLT();
    corner.matrixU().solveInPlace<Eigen::OnTheRight>(columns.bottomRows(height - width));
  }
  return true;
}

std::vector<std::vector<Index>> items_by_island(const Islands& islands) {
  std::vector<std::vector<Index>> members(islands.count);
  for (size_t item = 0; item < islands.of_item.size(); ++item) {
    members[islands.of_item[item]].push_back(static_cast<Index>(item));
  }
  return members;
}

// The prior on differences from the island's mean. That leaves the mean itself flat, so the island's
// best-known item is pinned, which changes no difference's variance.
void add_prior(const std::vector<Index>& island, Index base, double prior, Square& curvature,
               Square& scatter) {
  Index anchor = base + island[0];
  for (const Index a : island) {
    poll();
    for (const Index b : island) {
      const double precision = prior * ((a == b ? 1 : 0) - 1 / static_cast<double>(island.size()));
      curvature(base + b, base + a) += precision;
      scatter(base + b, base + a) += precision;
    }
    if (curvature(base + a, base + a) > curvature(anchor, anchor)) anchor = base + a;
  }
  curvature(anchor, anchor) += std::abs(curvature(anchor, anchor)) + prior;
}

}  // namespace

std::optional<Variances> exact_variances(const Evidence& evidence, const Mixture& mixture, double prior) {
  Information information = gather_information(evidence.panel, mixture);
  const auto size = static_cast<Index>(information.size);
  const auto items = static_cast<Index>(mixture.items());
  const auto components = static_cast<Index>(mixture.components());
  const Index span = items + 1;
  Square curvature(information.curvature.data(), size, size);
  Square scatter(information.scatter.data(), size, size);
  const std::vector<std::vector<Index>> islands = items_by_island(evidence.islands);
  for (Index base = 0; base < size; base += span) {
    for (const std::vector<Index>& island : islands) add_prior(island, base, prior, curvature, scatter);
  }
  if (!factorise(curvature)) return std::nullopt;

  // The gradient of what is reported for a parameter: a utility less its island's mean, or a share.
  const auto write_gradient = [&](Index parameter, const std::vector<double>& weights, double* gradient) {
    const Index k = parameter / span;
    const Index item = parameter % span;
    if (item < items) {
      const std::vector<Index>& island = islands[evidence.islands.of_item[item]];
      for (const Index other : island)
        gradient[k * span + other] =
            weights.empty() ? -1 / static_cast<double>(island.size()) : -weights[other];
      gradient[parameter] += 1;
    } else {
      for (Index l = 0; l < components; ++l)
        gradient[l * span + items] = -mixture.shares[k] * mixture.shares[l];
      gradient[parameter] += mixture.shares[k];
    }
  };
  const auto solve_all = [&](const std::vector<double>& weights) {
    Variances variances{std::vector<double>(mixture.utilities.size()), std::vector<double>(components)};
    parallel_slices(size, kColumnsAtOnce, [&](size_t first, size_t last) {
      poll();
      const auto width = static_cast<Index>(last - first);
      MatrixXd solved = MatrixXd::Zero(size, width);
      for (Index column = 0; column < width; ++column) {
        write_gradient(static_cast<Index>(first) + column, weights, &solved(0, column));
      }
      curvature.triangularView<Eigen::Lower>().solveInPlace(solved);
      const Eigen::RowVectorXd own = solved.colwise().squaredNorm();
      curvature.transpose().triangularView<Eigen::Upper>().solveInPlace(solved);
      const MatrixXd scattered = scatter * solved;
      for (Index column = 0; column < width; ++column) {
        const auto [k, item] = std::div(static_cast<Index>(first) + column, span);
        (item < items ? variances.utilities[item * components + k] : variances.shares[k]) =
            std::max(own[column], solved.col(column).dot(scattered.col(column)));
      }
    });
    return variances;
  };
  Variances variances = solve_all({});
  if (const std::vector<double> weights = centre_weights(evidence); !weights.empty())
    variances.contrasts = solve_all(weights).utilities;
  return variances;
}

bool exact_is_affordable(const Evidence& evidence, size_t components) {
  constexpr double kQuick = 1e9;  // nanoseconds
  const auto size = static_cast<double>((evidence.panel.items + 1) * components);
  if (size > 2500) return false;
  const double exact = 0.7 * size * size * size + information_cost(evidence.panel, components);
  const auto sampled = static_cast<double>(200 * evidence.counts.entries);
  return exact < std::max(kQuick, 2 * sampled);
}

}  // namespace mmnl
