#include "inference/information.h"

#include <Eigen/Cholesky>

#include "base/host.h"
#include "base/pacer.h"
#include "model/scores.h"
#include "search/spare.h"

namespace mmnl {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

template <class Vector>
Eigen::Map<const VectorXd> as_vector(const Vector& values) {
  return {values.data(), static_cast<Index>(values.size())};
}

Buffer<double> as_buffer(const VectorXd& vector) { return {vector.begin(), vector.end()}; }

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

Information::Information(const Evidence& evidence, const Reading& reading, Parameters parameters, Prior prior)
    : evidence_(evidence),
      people_(evidence, reading, parameters),
      objective_(people_.likelihood(), std::move(prior)),
      point_{std::move(parameters)},
      dispersion_(evidence.counts.has_draws ? dispersion_of(people_.panel()) : 1),
      pairs_(PairHessian::of(evidence.panel, point_.parameters)),
      prior_gradient_at_zero_(layout().size(), 0.0) {
  const size_t components = layout().components;
  require_memory(static_cast<double>(layout().size() * (components + 30) * sizeof(double)),
                 "finding standard errors");
  objective_.prior.add_gradient(Parameters(layout()), prior_gradient_at_zero_);
  objective_.evaluate(point_, Order::diagonal, Precision::full);
  if (evidence.counts.has_ballots) scores_ = as_vector(scores_of(point_.parameters.mixture()));

  // Group 0 holds what does not shift, and group 1 the log shares.
  for (const uint32_t island : evidence.islands.of_item) {
    for (size_t k = 0; k < components; ++k)
      groups_.push_back(static_cast<uint32_t>(2 + island * components + k));
  }
  groups_.resize(layout().size() - components, 0);
  groups_.resize(layout().size(), 1);

  VectorXd diagonal = as_vector(objective_.statistics().diagonal);
  const VectorXd excess = take_diagonals(diagonal);
  invert_rows(diagonal);
  pins_ = own_.cwiseInverse().cwiseQuotient(group_sums(own_.cwiseInverse()).cwiseSqrt());
  std::ranges::fill(layout().part(pins_, Block::coefficients), 0);
  std::ranges::fill(layout().part(pins_, Block::trait_effects), 0);
  invert_rows(diagonal.array() * (1 + pins_.array().square() * own_.array()));

  clustered_.resize(size());
  const auto width = static_cast<Index>(components);
  Eigen::MatrixXd block(width, width);
  for (Index first = 0; first < size(); first += width) {
    poll_at(first / width);
    block.noalias() =
        roots_.middleCols(first, width).lazyProduct(roots_.middleCols(first, width).transpose());
    block = block.cwiseAbs2();
    clustered_.segment(first, width) =
        block.lazyProduct(excess.segment(first, width))
            .cwiseMax((dispersion_ - 1) * block.lazyProduct(diagonal.segment(first, width)));
  }
  clustered_ = (own_ + clustered_).cwiseMax(dispersion_ * own_);
}

// Takes from the diagonal what not knowing people's components costs (Louis 1982). Returns by how much M's
// diagonal exceeds H's.
VectorXd Information::take_diagonals(VectorXd& diagonal) const {
  const size_t components = layout().components;
  // The columns are the doubt and the scatter. The ballots' row follows the others.
  Eigen::Array<double, Eigen::Dynamic, 2, Eigen::RowMajor> sums(size() + components, 2);
  sums.setZero();
  people_.for_each_gradient(point_.parameters, [&](const PersonGradient& gradient) {
    const size_t count = gradient.rows.size();
    const size_t ballots = std::ranges::find(gradient.rows, layout().rows()) - gradient.rows.begin();
    for (size_t k = 0; k < components; ++k) {
      const double member = gradient.membership[k];
      if (member < 1e-100) continue;
      const Eigen::Array<double, 1, 2> factors(
          people_.are_placed() ? 0 : gradient.weight * (1 - member) / member, gradient.variance_weight);
      const double common = ballots < count ? gradient.values[ballots * components + k] : 0;
      for (size_t place = 0; place < count; ++place) {
        const auto cell = static_cast<Index>(gradient.rows[place] * components + k);
        const double value = gradient.values[place * components + k];
        sums.row(cell) +=
            factors * value * (cell < scores_.size() ? value + 2 * common * scores_[cell] : value);
      }
    }
  });
  for (Index cell = 0; cell < scores_.size(); ++cell)
    sums.row(cell) +=
        scores_[cell] * scores_[cell] * sums.row(size() + cell % static_cast<Index>(components));
  const auto measured = static_cast<Index>((layout().items + layout().features) * components);
  diagonal.head(measured) = (diagonal - sums.col(0).head(size()).matrix()).head(measured).cwiseAbs();
  // A share of 0 has no information and no prior.
  diagonal = diagonal.cwiseMax(1e-30);
  poll();
  return sums.col(1).head(size()).matrix() - diagonal;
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
    roots_.row(k) = as_vector(column);
    for (Index cell = k; cell < size(); cell += width) own_[cell] = column[cell];
  }
  for (Index first = 0; first < size(); first += width) {
    poll_at(first / width);
    Eigen::Ref<Eigen::MatrixXd> block = roots_.middleCols(first, width);
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> in_place(block);
    block.triangularView<Eigen::StrictlyUpper>().setZero();
  }
}

VectorXd Information::root_times(VectorXd vector, bool transposed) const {
  const Index width = roots_.rows();
  const Index across = transposed ? width : 1;
  const Index down = transposed ? 1 : width;
  VectorXd product = VectorXd::Zero(size());
  for (Index first = 0; first < size(); first += width) {
    poll_at(first / width);
    const double* block = roots_.col(first).data();
    for (Index k = 0; k < width; ++k) {
      for (Index l = 0; l < width; ++l)
        product[first + k] += block[k * across + l * down] * vector[first + l];
    }
  }
  return product;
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

VectorXd Information::hessian_times(const VectorXd& vector) {
  VectorXd product = pins_.cwiseProduct(group_sums(pins_.cwiseProduct(vector)));
  if (pairs_) {
    pairs_->add_product(vector, product);
    return product + precision_times(centred(vector));
  }
  product -= as_vector(objective_.hessian_product(point_, centred(vector)));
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

RowMatrix Information::expected_scatter_times(const RowMatrix& vectors, RowMatrix hessian_product) const {
  hessian_product *= dispersion_;
  for (Index column = 0; column < vectors.cols() && dispersion_ < 1; ++column) {
    poll();
    hessian_product.col(column) += (1 - dispersion_) * precision_times(centred(vectors.col(column)));
  }
  return hessian_product;
}

RowMatrix Information::scatter_times(const RowMatrix& vectors) const {
  const auto components = static_cast<Index>(layout().components);
  // The ballots' row follows the others, and columns go four at a time.
  const Index width = (vectors.cols() + 3) / 4 * 4;
  RowMatrix from = RowMatrix::Zero(size() + components, width);
  RowMatrix product = from;
  from.topLeftCorner(size(), vectors.cols()) = vectors;
  for (Index cell = 0; cell < scores_.size(); ++cell)
    from.row(size() + cell % components) += scores_[cell] * from.row(cell);
  Pacer pacer;
  people_.for_each_gradient(point_.parameters, [&](const PersonGradient& gradient) {
    for (Index column = 0; column < width; column += 4) {
      pacer.advance(gradient.rows.size());
      const auto for_each_cell = [&](RowMatrix& matrix, const auto& visit) {
        const double* value = gradient.values.data();
        for (const uint32_t row : gradient.rows) {
          double* place = &matrix(row * components, column);
          for (Index k = 0; k < components; ++k)
            visit(Eigen::Map<Eigen::Array4d>(place + k * width), *value++);
        }
      };
      Eigen::Array4d along = Eigen::Array4d::Zero();
      for_each_cell(from, [&](auto four, double value) { along += value * four; });
      along *= gradient.variance_weight;
      for_each_cell(product, [&](auto four, double value) { four += value * along; });
    }
  });
  for (Index cell = 0; cell < scores_.size(); ++cell)
    product.row(cell) += scores_[cell] * product.row(size() + cell % components);
  product.conservativeResize(size(), vectors.cols());
  for (Index column = 0; column < vectors.cols(); ++column) {
    poll();
    product.col(column) += precision_times(centred(vectors.col(column)));
  }
  return product;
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
