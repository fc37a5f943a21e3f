// Prior::learn. Near the maximum, each item's data acts as a normal observation of its utilities, with the
// Hessian's diagonal for a precision. That makes Laplace's marginal likelihood that of a Fay-Herriot (1979)
// model, whose coefficients have a closed form and whose precisions have MacKay's (1992) fixed point.

#include <Eigen/Dense>
#include <algorithm>
#include <cmath>

#include "base/host.h"
#include "base/limits.h"
#include "optimise/prior.h"
#include "optimise/vectors.h"

namespace mmnl {
namespace {

// The regressors of an item's mean: a constant, its log appearances, its neighbours' mean and the
// curvature's.
using Line = Eigen::Vector4d;

struct Sums {
  Eigen::Matrix4d information = Eigen::Matrix4d::Zero();  // about the line
  Line gradient = Line::Zero();
  // For the means and for the deviations: the squares, and the number that the data rather than the prior
  // decides.
  Eigen::Array2d squares = Eigen::Array2d::Zero();
  Eigen::Array2d measured = Eigen::Array2d::Zero();
};

// The observations, in natural form: the log-likelihood of a utility u is evidence * u - precision * u^2 / 2.
struct Observations {
  size_t components;
  Buffer<double> evidence;
  const Buffer<double>& precisions;
  const Likeness& likeness;
  std::vector<double> neighbours;
  std::vector<double> freedom;  // what centring on its island leaves of each item
  std::vector<double> weights;  // of its noise's precision

  void add_item(size_t item, const Hyperparameters& prior, const Line& line, Sums& sums) const {
    const auto size = static_cast<double>(components);
    const double* own = &evidence[item * components];
    // With the deviations integrated out, there is one observation of the mean.
    std::array<double, kMaxComponents> variances;  // NOLINT(*-member-init)
    double total = 0;
    double estimates = 0;
    for (size_t k = 0; k < components; ++k) {
      total += variances[k] = 1 / (precisions[item * components + k] + prior.deviation_precision);
      estimates += variances[k] * own[k];
    }
    const double scale = size / total;
    const double precision = std::max(0.0, size * (scale - prior.deviation_precision));
    const double of_noise = weights[item] * prior.precision;
    const double variance = 1 / (precision + of_noise);
    const Line regressors(1, likeness.log_appearances[item], neighbours[item], likeness.upper_squares[item]);
    const double expected = regressors.dot(line);
    const double residual = variance * (scale * estimates - precision * expected);
    sums.information += of_noise * precision * variance * regressors * regressors.transpose();
    sums.gradient += of_noise * residual * regressors;
    // Outliers count in full. Without them, a ladder's noise would all but vanish, and the fit turn stiff.
    sums.squares[0] += residual * residual;
    add_determinants(precision, of_noise, prior.neighbours, freedom[item], sums);

    const double mean = expected + residual;
    const double shift = scale * mean - estimates / total;
    double doubt = total;  // the deviations' variances
    for (size_t k = 0; k < components; ++k) {
      sums.squares[1] += std::pow(variances[k] * (own[k] + shift) - mean, 2);
      doubt += variance * std::pow(scale * variances[k] - 1, 2) - variances[k] * variances[k] / total;
    }
    sums.measured[1] += freedom[item] * (size - 1 - prior.deviation_precision * doubt);
  }

  // Along an eigenvector of W with eigenvalue e, the data's precision has the factor 1 - e and the prior's
  // (1 - neighbours * e)^2. Two eigenvalues with W's mean and variance stand for them all.
  void add_determinants(double precision, double of_noise, double coefficient, double count,
                        Sums& sums) const {
    const double spread = std::min(0.9, std::sqrt(likeness.return_probability));
    for (const double eigenvalue : {-spread, spread}) {
      const double kept = 1 - coefficient * eigenvalue;
      const double of_data = precision * (1 - eigenvalue);
      const double measured = of_data / (of_data + of_noise * kept * kept);
      const double rate = eigenvalue / kept;
      sums.measured[0] += count / 2 * measured;
      sums.gradient[2] -= count / 2 * measured * rate;
      sums.information(2, 2) += count / 2 * measured * (3 - 2 * measured) * rate * rate;
    }
  }

  [[nodiscard]] Sums sum(const Hyperparameters& prior, const Line& line) const {
    constexpr size_t kItemsPerTask = 4096;
    std::vector<Sums> parts(1 + freedom.size() / kItemsPerTask);
    parallel_slices(freedom.size(), kItemsPerTask, [&](size_t first, size_t last) {
      Sums part;
      for (size_t item = first; item < last; ++item) add_item(item, prior, line, part);
      parts[first / kItemsPerTask] = part;
    });
    return std::accumulate(parts.begin(), parts.end(), Sums(), [](const Sums& a, const Sums& b) {
      return Sums{a.information + b.information, a.gradient + b.gradient, a.squares + b.squares,
                  a.measured + b.measured};
    });
  }
};

// The positive-part James-Stein rule, so that a coefficient within its noise is exactly 0.
double shrunk(double estimate, double variance) {
  constexpr double kCaution = 3;
  return estimate * estimate > kCaution * variance ? estimate - kCaution * variance / estimate : 0;
}

// Newton's step, one coefficient after another, each given the one before.
Line next_line(const Line& line, const Sums& sums) {
  // The coefficients have a standard normal prior. Without it, slight differences among common items
  // could put a newcomer anywhere. The curvature's is a tenth as wide: it bends the slope as much only over a
  // hundredfold range of appearances.
  const Eigen::Matrix4d information = sums.information + Line(1e-9, 1, 1, 100).asDiagonal().toDenseMatrix();
  Eigen::Matrix4d covariance = information.inverse();
  Line next = covariance * (sums.information * line + sums.gradient);
  for (const Eigen::Index index : {3, 2, 1}) {
    double value = shrunk(next[index], covariance(index, index));
    if (index == 2) value = std::clamp(value, 0.0, 1.0);
    const Line regression = covariance.col(index) / covariance(index, index);
    next += regression * (value - next[index]);
    next[index] = value;
    covariance -= regression * covariance.row(index).eval();
  }
  return next;
}

// The 1 / precision is a gamma prior that keeps a spread from collapsing to 0 (Chung et al. 2013).
double next_precision(double precision, double measured, double squares) {
  constexpr double kLeast = 1e-4;
  return std::clamp(measured / (squares + 1 / precision), std::max(kLeast, precision / 4), precision * 4);
}

}  // namespace

double Prior::learn(const Parameters& parameters, const Buffer<double>& gradient, const Statistics& data) {
  if (!learned_) return 0;
  const size_t components = parameters.components();
  const Buffer<double>& diagonal = data.diagonal;
  const Hyperparameters before = *learned_;
  const std::vector<double> means = item_means(parameters);
  const std::vector<double> surprises = residuals(means);
  Observations observed{components,
                        Buffer<double>(means.size() * components),
                        diagonal,
                        *likeness_,
                        likeness_->neighbours_mean(means),
                        std::vector<double>(means.size()),
                        std::vector<double>(means.size())};
  centre(observed.neighbours);
  std::vector<double> sizes(islands_->count);
  for (const uint32_t island : islands_->of_item) ++sizes[island];
  for (size_t item = 0; item < means.size(); ++item) {
    poll_at(item);
    observed.freedom[item] = 1 - 1 / sizes[islands_->of_item[item]];
    observed.weights[item] = weight_of(item);
    for (size_t cell = item * components; cell < (item + 1) * components; ++cell) {
      const double utility = parameters.values[cell];
      observed.evidence[cell] =
          diagonal[cell] * utility + gradient[cell] +
          before.precision / static_cast<double>(components) * weight_of(item) * surprises[item] +
          before.deviation_precision * (utility - means[item]);
    }
  }

  Hyperparameters& now = *learned_;
  Line line(0, now.popularity, now.neighbours, now.curvature);
  Sums sums;
  // The observations hold only nearby, so a few rounds are enough.
  for (int round = 0; round < 4; ++round) {
    sums = observed.sum(now, line);
    line = next_line(line, sums);
    // Wider utilities also flatten the likelihood, which a fixed Hessian misses: that is why such estimates
    // run low on sparse binary data. For pairs, the term is about this part of the measured parameters.
    // Half of it is taken, since Laplace's method errs as far the other way.
    const double flattening = sums.measured.sum() / (sums.measured.sum() - data.log_likelihood);
    const Eigen::Array2d measured = sums.measured * (1 - flattening / 2);
    now = {next_precision(now.precision, measured[0], sums.squares[0]),
           components == 1 ? now.deviation_precision
                           : next_precision(now.deviation_precision, measured[1], sums.squares[1]),
           line[2], line[1], line[3]};
  }

  // Items that follow each other answer a move more strongly than their diagonals say, or less. So the pace
  // is Barzilai and Borwein's, from how the last move changed this one.
  using Move = Eigen::Vector<double, 5>;
  const Move move(std::log(now.precision / before.precision),
                  std::log(now.deviation_precision / before.deviation_precision),
                  now.popularity - before.popularity, now.neighbours - before.neighbours,
                  now.curvature - before.curvature);
  Eigen::Matrix<double, 5, 5> metric = Eigen::Matrix<double, 5, 5>::Zero();
  metric.diagonal().head<2>() = sums.measured / 2;
  const Eigen::Matrix4d& information = sums.information;
  metric.bottomRightCorner<3, 3>() =
      information.bottomRightCorner<3, 3>() -
      information.col(0).tail<3>() * information.row(0).tail<3>() / information(0, 0);
  Eigen::Map<Move> last(last_move_.data());
  const Move change = last - move;
  const double agreement = last.dot(metric * change);
  pace_ = agreement > 0 ? std::clamp(pace_ * agreement / change.dot(metric * change), pace_ / 4, 2.0) : 1;
  last = move;
  now = {before.precision * std::exp(pace_ * move[0]), before.deviation_precision * std::exp(pace_ * move[1]),
         std::clamp(before.neighbours + pace_ * move[3], 0.0, 1.0), before.popularity + pace_ * move[2],
         before.curvature + pace_ * move[4]};
  adapt_to(parameters);
  return move.dot(metric * move) / 2;
}

}  // namespace mmnl
