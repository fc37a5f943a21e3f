#include "inference/information.h"

#include <Eigen/Cholesky>

#include "base/host.h"
#include "base/pacer.h"
#include "base/threads.h"
#include "model/scores.h"
#include "search/spare.h"

namespace mmnl {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr size_t kCellsPerTask = 16384;

template <class Vector>
Eigen::Map<const VectorXd> as_vector(const Vector& values) {
  return {values.data(), static_cast<Index>(values.size())};
}

Buffer<double> as_buffer(const VectorXd& vector) { return {vector.begin(), vector.end()}; }

// A row's first write touches all of the matrix's pages, which takes too long to go without a poll.
template <class Matrix, class Vector>
void set_row(Matrix& matrix, Index row, const Vector& values) {
  for (Index column = 0; column < matrix.cols(); ++column) {
    poll_at(column);
    matrix(row, column) = static_cast<typename Matrix::Scalar>(values[column]);
  }
}

// A draw adds to the Hessian as a win does, but between equals it adds nothing to the gradient's variance.
// This is the part of the rows that are decisive, with two more so that a few draws do not pass for
// certainty.
double dispersion_of(const Panel& panel) {
  double rows = 2;
  double decisive = 2;
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    for (const Row row : panel.rows_of(person)) {
      pacer.advance(1);
      rows += panel.weights[person] * row.times();
      decisive += row.is_draw() ? 0 : panel.weights[person] * row.times();
    }
  }
  return decisive / rows;
}

}  // namespace

Information::Information(const Evidence& evidence, const Reading& reading, Parameters parameters, Prior prior,
                         std::span<const double> inclusions)
    : evidence_(evidence),
      point_{std::move(parameters)},
      people_(evidence, reading, point_.parameters, inclusions),
      objective_(people_.likelihood(), std::move(prior)),
      dispersion_(evidence.counts.has_draws ? dispersion_of(people_.panel()) : 1),
      prior_gradient_at_zero_(layout().size(), 0.0) {
  const size_t components = layout().components;
  require_memory(static_cast<double>(layout().size() * (components + 30) * sizeof(double)),
                 "finding standard errors");
  objective_.prior.adapt_to(point_.parameters);
  objective_.prior.add_gradient(Parameters(layout()), prior_gradient_at_zero_);
  objective_.evaluate(point_, Order::diagonal, Precision::single);

  // Group 0 holds what does not shift, and group 1 the log shares.
  for (const uint32_t island : evidence.islands.of_item) {
    for (size_t k = 0; k < components; ++k)
      groups_.push_back(static_cast<uint32_t>(2 + island * components + k));
  }
  groups_.resize(layout().size() - components, 0);
  groups_.resize(layout().size(), 1);

  VectorXd diagonal = as_vector(objective_.statistics().diagonal);
  PersonSquares squares = people_.squares(objective_.statistics().diagonal);
  leverages_ = std::move(squares.leverages);
  const auto measured = static_cast<Index>((layout().items + layout().features) * components);
  diagonal.head(measured) = (diagonal - as_vector(squares.doubt)).head(measured).cwiseAbs();
  // A share of 0 has no information and no prior.
  diagonal = diagonal.cwiseMax(1e-30);

  invert_rows(diagonal);
  pins_ = own_.cwiseInverse().cwiseQuotient(group_sums(own_.cwiseInverse()).cwiseSqrt());
  std::ranges::fill(layout().part(pins_, Block::coefficients), 0);
  std::ranges::fill(layout().part(pins_, Block::trait_effects), 0);
  invert_rows(diagonal.array() * (1 + pins_.array().square() * own_.array()));
  factorise_rows(diagonal, as_vector(squares.scatter));
}

// The prior's preconditioner is a square block for each row. Unit vectors read the blocks' columns.
void Information::invert_rows(const VectorXd& diagonal) {
  const auto width = static_cast<Index>(layout().components);
  const Buffer<double> data = as_buffer(diagonal);
  roots_.resize(width, size());
  own_.resize(size());
  for (Index k = 0; k < width; ++k) {
    poll();
    Buffer<double> column(layout().size(), 0.0);
    for (Index cell = k; cell < size(); cell += width) column[cell] = 1;
    objective_.prior.precondition(layout(), data, column);
    set_row(roots_, k, column);
    for (Index cell = k; cell < size(); cell += width) own_[cell] = column[cell];
  }
}

// Finds the clustered variances from the blocks, and leaves each block's lower triangle holding its root.
void Information::factorise_rows(const VectorXd& diagonal, const VectorXd& scatter) {
  const Index width = roots_.rows();
  clustered_.resize(size());
  parallel_slices(layout().rows(), kCellsPerTask / width, [&](size_t begin, size_t end) {
    poll();
    MatrixXd block(width, width);
    for (Index first = begin * width; first < static_cast<Index>(end) * width; first += width) {
      block = roots_.middleCols(first, width).cast<double>();
      for (Index k = 0, cell = first; k < width; ++k, ++cell) {
        const double of_data = block.col(k).cwiseAbs2().dot(diagonal.segment(first, width));
        const double of_people = block.col(k).cwiseAbs2().dot(scatter.segment(first, width));
        clustered_[cell] = std::max(own_[cell] - of_data + std::max(of_people, dispersion_ * of_data),
                                    dispersion_ * own_[cell]);
      }
      // The excess outweighs the floats' rounding.
      block.diagonal() *= 1 + 1e-6;
      const Eigen::LLT<Eigen::Ref<MatrixXd>> in_place(block);
      roots_.middleCols(first, width) = block.cast<float>();
    }
  });
}

VectorXd Information::root_times(VectorXd vector, bool transposed) const {
  const Index width = roots_.rows();
  if (band_) {
    vector[size() - 1] *= roots_(0, size() - 1);
    return transposed ? band_->divide(std::move(vector)) : band_->divide_transposed(std::move(vector));
  }
  if (width == 1) return vector.cwiseProduct(roots_.transpose().cast<double>());
  parallel_slices(layout().rows(), kCellsPerTask / width, [&](size_t begin, size_t end) {
    poll();
    for (size_t row = begin; row < end; ++row) {
      const float* block = roots_.col(static_cast<Index>(row) * width).data();
      double* values = &vector[static_cast<Index>(row) * width];
      for (Index step = 0; step < width; ++step) {
        const Index k = transposed ? step : width - 1 - step;
        double sum = 0;
        for (Index l = transposed ? k : 0; l < (transposed ? width : k + 1); ++l)
          sum += block[transposed ? k * width + l : l * width + k] * values[l];
        values[k] = sum;
      }
    }
  });
  return vector;
}

VectorXd Information::group_sums(const VectorXd& vector) const {
  poll();
  std::vector<double> sums(2 + evidence_.islands.count * layout().components);
  for (Index cell = 0; cell < size(); ++cell) sums[groups_[cell]] += vector[cell];
  return VectorXd::NullaryExpr(size(), [&](Index cell) { return sums[groups_[cell]]; });
}

// The prior of a centred vector is the prior of its differences alone.
VectorXd Information::centred(VectorXd vector) const {
  objective_.prior.centre(layout().part(vector, Block::utilities));
  return vector;
}

void Information::prepare_products(bool may_use_band) {
  pairs_ = PairHessian::of(evidence_.panel, point_.parameters);
  // What the prior holds against a smooth trend. Unless that is little, no direction is very soft.
  const Hyperparameters prior = objective_.prior.hyperparameters(1);
  const double firmness = prior.precision * (1 - prior.neighbours) * (1 - prior.neighbours);
  const auto items = static_cast<Index>(layout().items);
  if (!may_use_band || !pairs_ || layout().rows() > layout().items + 1 ||
      firmness * own_.head(items).mean() > 0.02)
    return;
  // One item of each island is held in place.
  VectorXd diagonal = VectorXd::Constant(items, firmness);
  std::vector<bool> is_held(evidence_.islands.count);
  for (Index item = 0; item < items; ++item) {
    if (!is_held[evidence_.islands.of_item[item]]) diagonal[item] += 1 / own_[item];
    is_held[evidence_.islands.of_item[item]] = true;
  }
  band_ = Band::of(pairs_->edges(), diagonal);
  if (!band_) return;
  pins_.head(items) = diagonal;
  pins_.head(items).array() /= group_sums(pins_).head(items).array().sqrt();
}

VectorXd Information::inherited(const VectorXd& draw, VectorXd force) const {
  force.tail(size() - static_cast<Index>(layout().items * layout().components)).setZero();
  return band_ ? root_times(draw) - own_.cwiseProduct(band_->multiply(force)) : root_times(draw - force);
}

VectorXd Information::hessian_times(const VectorXd& vector, Precision precision) {
  VectorXd product = pins_.cwiseProduct(group_sums(pins_.cwiseProduct(vector)));
  if (pairs_) {
    pairs_->add_product(vector, product);
    return product + prior_times(vector);
  }
  if (std::exchange(precision_, precision) != precision)
    objective_.evaluate(point_, Order::gradient, precision);
  product -= as_vector(objective_.hessian_product(point_, centred(vector), precision));
  // What plays no part is pinned whole.
  const auto idle =
      static_cast<Index>(people_.are_placed() ? (layout().traits + 1) * layout().components : 0);
  product.tail(idle) = vector.tail(idle);
  return product;
}

// The prior's gradient is affine.
VectorXd Information::precision_times(const VectorXd& vector) const {
  poll();
  Parameters place(layout());
  Buffer<double> gradient(place.values);
  place.values.assign(vector.begin(), vector.end());
  objective_.prior.add_gradient(place, gradient);
  return as_vector(prior_gradient_at_zero_) - as_vector(gradient);
}

VectorXd Information::prior_times(const VectorXd& vector) const { return precision_times(centred(vector)); }

// Appends the ballots' row to a vector.
Eigen::SparseMatrix<double> Information::with_ballots() const {
  const auto components = static_cast<Index>(layout().components);
  const std::vector<double> scores =
      evidence_.counts.has_ballots ? scores_of(point_.parameters.mixture()) : std::vector<double>();
  Eigen::SparseMatrix<double> map(size() + components, size());
  map.reserve(2 * size());
  for (Index cell = 0; cell < size(); ++cell) {
    poll_at(cell);
    map.startVec(cell);
    map.insertBack(cell, cell) = 1;
    if (cell < std::ssize(scores)) map.insertBack(size() + cell % components, cell) = scores[cell];
  }
  map.finalize();
  return map;
}

MatrixXd Information::scatter() const {
  const Eigen::SparseMatrix<double> map = with_ballots();
  MatrixXd sum;
  Pacer pacer;
  const auto add = [&](const PersonGradient& gradient) {
    const std::span entries(gradient.entries);
    pacer.advance(entries.size() * entries.size());
    for (size_t index = 0; index < entries.size(); ++index) {
      double* column = sum.col(static_cast<Index>(entries[index].cell)).data();
      const double factor = gradient.variance_weight * entries[index].value;
      column[entries[index].cell] += factor * entries[index].value / 2;
      for (const auto& [cell, value] : entries.first(index)) column[cell] += factor * value;
    }
  };
  people_.for_each_gradient(
      1, Precision::full, [&] { sum.setZero(map.rows(), map.rows()); }, add);
  return map.transpose() * MatrixXd(sum + sum.transpose()) * map;
}

MatrixXd Information::scatter_within(const MatrixXd& vectors, Precision precision) const {
  const Eigen::SparseMatrix<double> map = with_ballots();
  const Index count = vectors.cols();
  // A column for each cell, whose numbers go four at a time.
  const Index width = (count + 3) / 4 * 4;
  MatrixXd by_cell(width, map.rows());
  for (Index row = 0; row < width; ++row)
    set_row(by_cell, row, row < count ? VectorXd(map * vectors.col(row)) : VectorXd::Zero(map.rows()).eval());
  struct Part {
    MatrixXd sum;
    VectorXd along;
  };
  std::vector<Part> parts(people_.parts_for(layout().rows()));
  const auto add = [&](const PersonGradient& gradient) {
    auto& [sum, along] = parts[gradient.part];
    for (Index first = 0; first < width; first += 4) {
      Eigen::Vector4d four = Eigen::Vector4d::Zero();
      for (const auto& [cell, value] : gradient.entries)
        four += value * by_cell.col(static_cast<Index>(cell)).segment<4>(first);
      along.segment<4>(first) = four;
    }
    sum.noalias() += (gradient.variance_weight * along).lazyProduct(along.transpose());
  };
  people_.for_each_gradient(
      parts.size(), precision,
      [&] {
        std::ranges::fill(parts, Part{MatrixXd::Zero(width, width), VectorXd(width)});
      },
      add);
  MatrixXd sum = MatrixXd::Zero(count, count);
  for (const Part& part : parts) sum += part.sum.topLeftCorner(count, count);
  return sum;
}

double Information::softness() const {
  VectorXd utilities = VectorXd::Zero(size());
  std::ranges::copy(point_.parameters[Block::utilities], utilities.begin());
  utilities = centred(utilities);
  return utilities.dot(precision_times(utilities)) /
         (utilities.cwiseAbs2().cwiseQuotient(own_).sum() + 1e-300);
}

bool Information::is_settled() const {
  return root_times(as_vector(point_.gradient), true).squaredNorm() < 0.01 * static_cast<double>(size()) &&
         !has_spare_component(objective_, point_.parameters);
}

}  // namespace mmnl
