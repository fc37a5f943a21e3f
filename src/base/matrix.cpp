#include "base/matrix.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "base/host.h"

namespace mmnl {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const RowMajor> read(const Matrix& matrix, size_t first, size_t count) {
  return {matrix[first], static_cast<Eigen::Index>(count), static_cast<Eigen::Index>(matrix.columns)};
}

Eigen::Map<RowMajor> write(Matrix& matrix, size_t first, size_t count) {
  return {matrix[first], static_cast<Eigen::Index>(count), static_cast<Eigen::Index>(matrix.columns)};
}

// Calls visit(first, count) for bands of a tall matrix's rows, and polls between them.
template <class Visit>
void for_each_band(size_t rows, const Visit& visit) {
  constexpr size_t kBand = 512;
  for (size_t first = 0; first < rows; first += kBand) {
    poll();
    visit(first, std::min(kBand, rows - first));
  }
}

}  // namespace

Matrix Matrix::slice(size_t first, size_t count) const {
  // It grows band by band, since filling a wide one with zeros at once could not be cancelled.
  Matrix block(0, count);
  block.values.reserve(rows * count);
  const size_t present = std::min(count, columns - first);
  for_each_band(rows, [&](size_t top, size_t height) {
    block.rows += height;
    block.values.resize(block.rows * count);
    for (size_t row = top; row < block.rows; ++row) std::copy_n((*this)[row] + first, present, block[row]);
  });
  return block;
}

void Matrix::paste(size_t first, const Matrix& block) {
  const size_t fitting = std::min(block.columns, columns - first);
  for (size_t row = 0; row < rows; ++row) {
    poll_at(row);
    std::copy_n(block[row], fitting, (*this)[row] + first);
  }
}

void Matrix::add(double factor, const Matrix& other) {
  for (size_t index = 0; index < values.size(); ++index) values[index] += factor * other.values[index];
}

void Matrix::scale(double factor) {
  for (double& value : values) value *= factor;
}

void Matrix::scale_rows(const std::vector<double>& factors) {
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) (*this)[row][column] *= factors[row];
  }
}

void Matrix::scale_columns(const std::vector<double>& factors) {
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) (*this)[row][column] *= factors[column];
  }
}

Matrix random_matrix(size_t rows, size_t columns, Random& random) {
  Matrix matrix(rows, columns);
  for (size_t index = 0; index < matrix.values.size(); ++index) {
    poll_at(index);
    matrix.values[index] = 2 * draw_uniform(random) - 1;
  }
  return matrix;
}

Matrix beside(const Matrix& left, const Matrix& right) {
  Matrix both = left.slice(0, left.columns + right.columns);
  both.paste(left.columns, right);
  return both;
}

Matrix transposed(const Matrix& matrix) {
  Matrix result(matrix.columns, matrix.rows);
  write(result, 0, result.rows) = read(matrix, 0, matrix.rows).transpose();
  return result;
}

Matrix product(const Matrix& left, const Matrix& right) {
  Matrix result(left.rows, right.columns);
  for_each_band(left.rows, [&](size_t first, size_t count) {
    write(result, first, count).noalias() += read(left, first, count) * read(right, 0, right.rows);
  });
  return result;
}

Matrix inner_product(const Matrix& left, const Matrix& right) {
  Matrix result(left.columns, right.columns);
  for_each_band(left.rows, [&](size_t first, size_t count) {
    write(result, 0, result.rows).noalias() +=
        read(left, first, count).transpose() * read(right, first, count);
  });
  return result;
}

double dot(const Matrix& left, const Matrix& right) {
  return read(left, 0, left.rows).cwiseProduct(read(right, 0, right.rows)).sum();
}

Spectrum Spectrum::leading(size_t count) const {
  Spectrum result{vectors.slice(0, count), values};
  result.values.resize(count);
  return result;
}

Spectrum eigendecompose(const Matrix& square) {
  const size_t size = square.rows;
  Spectrum spectrum{Matrix(size, size), {}};
  if (size == 0) return spectrum;
  // Eigen's values rise, so it gets the negated matrix.
  const auto entries = read(square, 0, size);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(-0.5 * (entries + entries.transpose())));
  write(spectrum.vectors, 0, size) = solver.eigenvectors();
  for (const double value : solver.eigenvalues()) spectrum.values.push_back(-value);
  return spectrum;
}

Matrix orthonormal_basis(const Matrix& matrix) {
  const Spectrum gram = eigendecompose(inner_product(matrix, matrix));
  std::vector<double> factors;
  for (const double value : gram.values) {
    if (value > 1e-12 * gram.values[0] && value > 0) factors.push_back(1 / std::sqrt(value));
  }
  Matrix mix = gram.vectors.slice(0, factors.size());
  mix.scale_columns(factors);
  return product(matrix, mix);
}

Matrix solve_positive(const LinearMap& map, const Matrix& target, Matrix guess, double tolerance) {
  constexpr int kMaxSteps = 100;
  Matrix residual = target;
  residual.add(-1, map(guess));
  Matrix direction = residual;
  double squares = dot(residual, residual);
  const double enough = tolerance * tolerance * dot(target, target);
  for (int step = 0; step < kMaxSteps && squares > enough; ++step) {
    const Matrix image = map(direction);
    const double curvature = dot(direction, image);
    if (!(curvature > 0)) break;
    guess.add(squares / curvature, direction);
    residual.add(-squares / curvature, image);
    const double before = squares;
    squares = dot(residual, residual);
    direction.scale(squares / before);
    direction.add(1, residual);
  }
  return guess;
}

}  // namespace mmnl
