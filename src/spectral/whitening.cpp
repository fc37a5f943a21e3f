#include "spectral/whitening.h"

#include <cmath>

#include "spectral/tensor_ls.h"

namespace mmnl {
namespace {

std::vector<double> reciprocals(std::vector<double> values) {
  for (double& value : values) value = 1 / value;
  return values;
}

}  // namespace

Whitening::Whitening(const Spectrum& second) : basis_(second.vectors) {
  const double least = 1e-12 * std::abs(second.values[0]);
  for (const double value : second.values) roots_.push_back(std::sqrt(std::max(std::abs(value), least)));
}

Matrix Whitening::whiten(Matrix core) const {
  std::vector<double> couples;
  for (const double left : roots_) {
    for (const double right : roots_) couples.push_back(left * right);
  }
  core.scale_rows(reciprocals(couples));
  core.scale_columns(reciprocals(roots_));
  return core;
}

Matrix Whitening::reconcile(Matrix tensor, const Matrix& first) const {
  const size_t rank = roots_.size();
  Matrix mean = inner_product(basis_, first);
  mean.scale_rows(reciprocals(roots_));
  if (!(dot(mean, mean) > 0)) return tensor;
  mean.scale(1 / std::sqrt(dot(mean, mean)));

  Matrix excess(rank, rank);
  excess.values = product(tensor, mean).values;
  double scale = 0;
  for (size_t a = 0; a < rank; ++a) scale += excess[a][a] / static_cast<double>(rank);
  for (size_t a = 0; a < rank; ++a) excess[a][a] -= scale;
  const Matrix along = product(excess, mean);
  const double middle = dot(along, mean);

  // The least symmetric tensor that takes the mean to the excess.
  const std::vector<double>& m = mean.values;
  Matrix surplus(rank * rank, rank);
  for (size_t a = 0; a < rank; ++a) {
    for (size_t b = 0; b < rank; ++b) {
      for (size_t c = 0; c < rank; ++c) {
        surplus[a * rank + b][c] =
            m[c] * (3 * excess[a][b] - 3 * m[b] * along.values[a] + middle * m[a] * m[b]);
      }
    }
  }
  tensor.add(-1, symmetrised(surplus));
  return tensor;
}

Components Whitening::components(const Spectrum& tensor, const Matrix& first) const {
  Matrix up = tensor.vectors;
  Matrix down = tensor.vectors;
  up.scale_rows(roots_);
  down.scale_rows(reciprocals(roots_));
  Components found{{}, product(basis_, up), product(basis_, down)};

  constexpr double kLeastRoot = 1e-3;
  std::vector<double> share_roots = inner_product(first, found.detectors).values;
  for (double& root : share_roots) {
    root = std::copysign(std::max(std::abs(root), kLeastRoot), root);
    found.shares.push_back(root * root);
  }
  found.means.scale_columns(reciprocals(share_roots));
  found.detectors.scale_columns(share_roots);
  return found;
}

}  // namespace mmnl
