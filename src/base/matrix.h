#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "base/random.h"

namespace mmnl {

// A dense matrix, row by row. The spectral phases use tall, thin ones. Eigen does the work, out of sight.
struct Matrix {
  size_t rows = 0;
  size_t columns = 0;
  std::vector<double> values;

  Matrix() = default;
  Matrix(size_t height, size_t width, double value = 0)
      : rows(height), columns(width), values(height * width, value) {}

  double* operator[](size_t row) { return values.data() + row * columns; }
  const double* operator[](size_t row) const { return values.data() + row * columns; }

  // `count` columns from `first` on, with zeros for those past the last.
  [[nodiscard]] Matrix slice(size_t first, size_t count) const;
  // Overwrites the columns from `first` on with as much of `block` as fits.
  void paste(size_t first, const Matrix& block);

  void add(double factor, const Matrix& other);
  void scale(double factor);
  void scale_rows(const std::vector<double>& factors);
  void scale_columns(const std::vector<double>& factors);
};

Matrix random_matrix(size_t rows, size_t columns, Random& random);
Matrix beside(const Matrix& left, const Matrix& right);
Matrix transposed(const Matrix& matrix);

Matrix product(const Matrix& left, const Matrix& right);
// left' right
Matrix inner_product(const Matrix& left, const Matrix& right);
// The sum of the entries' products.
double dot(const Matrix& left, const Matrix& right);

// vectors diag(values) vectors', with orthonormal columns and falling values.
struct Spectrum {
  Matrix vectors;
  std::vector<double> values;

  [[nodiscard]] Spectrum leading(size_t count) const;
};

// Of the symmetric part of a small square matrix.
Spectrum eigendecompose(const Matrix& square);

// An orthonormal basis of the columns' span, less the directions that are lost in rounding.
Matrix orthonormal_basis(const Matrix& matrix);

using LinearMap = std::function<Matrix(const Matrix&)>;

// Solves map(x) = target by conjugate gradients from `guess`, for a positive semidefinite map.
Matrix solve_positive(const LinearMap& map, const Matrix& target, Matrix guess, double tolerance);

}  // namespace mmnl
