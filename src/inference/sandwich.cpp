#include "inference/sandwich.h"

#include <algorithm>

#include "base/host.h"
#include "base/limits.h"
#include "base/random.h"
#include "base/threads.h"

namespace mmnl {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index kMostDense = 800;  // a factorisation cannot be cancelled, and then takes 30 ms
constexpr Index kPassesPerSolve = 10;

// A direction that a run leaves unresolved must be too stiff to matter, or too faint to exist: each holds
// about 1 / size of a random vector.
double lanczos_tolerance(const Information& information) {
  return std::clamp(0.05 * information.softness(), 0.001 / static_cast<double>(information.size()), 0.001);
}

// Adds as little to the diagonal as makes the matrix positive definite, and returns that part of it.
double factorise_with_ridge(const RowMatrix& matrix, Eigen::LLT<MatrixXd>& factor) {
  const VectorXd scales = matrix.diagonal().array().abs() + 1;
  for (double ridge = 1e-14;; ridge *= 100) {
    poll();
    factor.compute((matrix + matrix.transpose()) / 2 + RowMatrix((ridge * scales).asDiagonal()));
    if (factor.info() == Eigen::Success || ridge > kMostDense) return ridge;
  }
}

}  // namespace

Sandwich::Sandwich(const Evidence& evidence, const Reading& reading, Parameters parameters, Prior prior)
    : information_(evidence, reading, std::move(parameters), std::move(prior)),
      cheap_passes_(
          static_cast<Index>(100'000'000 / (evidence.pass_cost() * (2 + information_.layout().components)))),
      lanczos_(
          [this](const VectorXd& vector) {
            return information_.root_times(information_.hessian_times(information_.root_times(vector)), true);
          },
          information_.size(), lanczos_tolerance(information_)) {}

JointErrors Sandwich::errors_of(const Functions& functions) {
  poll();
  const Index passes = kPassesPerSolve * functions.rows();
  const bool are_few =
      functions.rows() <= Index{kMaxComponents} || passes <= std::min(cheap_passes_, kMostDense);
  const Index allowed = std::max(cheap_passes_, are_few ? passes : 4 * kPassesPerSolve);
  if (whole_ || information_.size() <= std::min(allowed, kMostDense)) return exact(functions);
  return are_few ? solved(functions) : sampled(functions);
}

// Among rare items a few people can always change sides, which says nothing against the fit as a whole.
bool Sandwich::is_at_saddle() const {
  return (is_indefinite_ && whole_) ||
         ((is_indefinite_ || !lanczos_.is_definite()) && !information_.is_settled());
}

Sandwich::Factors Sandwich::factorise(const RowMatrix& vectors,
                                      const std::function<RowMatrix(const RowMatrix&)>& project) {
  constexpr double kRoundingError = 1e-5;  // of a product with the Hessian, at worst
  RowMatrix product(vectors.rows(), vectors.cols());
  for (Index column = 0; column < vectors.cols(); ++column) {
    poll();
    product.col(column) = information_.hessian_times(vectors.col(column));
  }
  Factors factors;
  is_indefinite_ |= factorise_with_ridge(project(product), factors.hessian) > kRoundingError;
  factorise_with_ridge(project(information_.expected_scatter_times(vectors, std::move(product))),
                       factors.scatters[0]);
  factorise_with_ridge(project(information_.scatter_times(vectors)), factors.scatters[1]);
  return factors;
}

JointErrors Sandwich::Factors::errors_of(const MatrixXd& functions) const {
  JointErrors errors(2, {VectorXd::Zero(functions.rows()), functions});
  parallel_slices(functions.rows(), 32, [&](size_t first, size_t last) {
    poll();
    const auto rows = Eigen::seq(first, last - 1);
    const MatrixXd solved = hessian.solve(functions(rows, Eigen::all).transpose());
    for (size_t account = 0; account < errors.size(); ++account)
      errors[account].shared(rows, Eigen::all) = solved.transpose() * scatters.at(account).matrixL();
  });
  return errors;
}

JointErrors Sandwich::exact(const Functions& functions) {
  const Index size = information_.size();
  require_memory(static_cast<double>((8 * size + 3 * functions.rows()) * size * sizeof(double)),
                 "finding standard errors");
  if (!whole_) whole_ = factorise(RowMatrix::Identity(size, size), std::identity());
  return whole_->errors_of(functions);
}

// The exact method within the span of the solutions, where their errors count only as squares (Galerkin).
JointErrors Sandwich::solved(const Functions& functions) {
  require_memory(static_cast<double>(6 * functions.rows() * functions.cols() * sizeof(double)),
                 "finding standard errors");
  RowMatrix span(functions.cols(), functions.rows());
  for (Index row = 0; row < functions.rows(); ++row) {
    const VectorXd whitened = information_.root_times(functions.row(row).transpose(), true);
    span.col(row) = information_.root_times(lanczos_.solve(whitened).normalized());
  }
  const auto within_span = [&](const RowMatrix& product) {
    RowMatrix result(span.cols(), span.cols());
    for (Index row = 0; row < span.cols(); ++row) {
      poll();
      result.row(row) = VectorXd(span.col(row)).transpose() * product;
    }
    return result;
  };
  return factorise(span, within_span).errors_of(functions * span);
}

// With x from N(0, H^-1), the part R R' H x of a utility is uncorrelated with the rest, and its variance is
// known. So draws need measure only the rest, which it inherits from the items that it was compared with
// (Siden et al. 2018). Along the soft modes, that is known too.
JointErrors Sandwich::sampled(const Functions& functions) {
  constexpr double kNoise = 0.07;  // of a standard error, relative
  const Index fewest_draws = std::clamp<Index>(cheap_passes_ / (5 * kPassesPerSolve), 2, 100);
  const Index most_draws = std::max<Index>(fewest_draws, 32);
  // Only the utilities' diagonals are exact.
  VectorXd is_utility = VectorXd::Zero(information_.size());
  std::ranges::fill(information_.layout().part(is_utility, Block::utilities), 1);
  const Functions squares = functions.cwiseAbs2();
  poll();
  const VectorXd own = squares * information_.own_variances().cwiseProduct(is_utility);
  const auto rest_of = [&](const VectorXd& draw, const VectorXd& force) -> VectorXd {
    return functions * information_.root_times(draw - is_utility.cwiseProduct(force));
  };

  Random random = random_stream(0, 0);
  std::vector<MatrixXd> draws;  // x and H x, whitened
  JointError error{own.cwiseSqrt(), {}};
  for (Index count = 1;; ++count) {
    report_progress(concat("standard errors, draw ", count));
    VectorXd signs(information_.size());
    for (double& sign : signs) sign = static_cast<double>(random() & 2) - 1;
    draws.push_back(lanczos_.powers(signs, {-0.5, 0.5}));
    if (count < fewest_draws) continue;
    const Index modes = lanczos_.modes().cols();
    require_memory(static_cast<double>(2 * functions.rows() * (count + modes) * sizeof(double)),
                   "finding standard errors");
    error.shared.resize(functions.rows(), count + modes);
    for (Index draw = 0; draw < count; ++draw) {
      error.shared.col(draw) =
          rest_of(lanczos_.outside_modes(draws[draw].col(0)), lanczos_.outside_modes(draws[draw].col(1))) /
          std::sqrt(count);
    }
    for (Index mode = 0; mode < modes; ++mode) {
      const double root = std::sqrt(lanczos_.eigenvalues()[mode]);
      error.shared.col(count + mode) =
          rest_of(lanczos_.modes().col(mode) / root, lanczos_.modes().col(mode) * root);
    }
    poll();
    const VectorXd drawn =
        error.shared.leftCols(count).rowwise().squaredNorm().cwiseQuotient(error.variances());
    if (count >= most_draws || drawn.cwiseAbs2().mean() < 2 * kNoise * kNoise * static_cast<double>(count))
      break;
  }
  poll();
  const Eigen::ArrayXd widening = (squares * information_.clustered_variances()).array() /
                                  (squares * information_.own_variances()).array().max(1e-300);
  error.own.array() *= widening.sqrt();
  error.shared.array().colwise() *= widening.sqrt();
  JointErrors errors;
  errors.push_back(std::move(error));
  return errors;
}

}  // namespace mmnl
