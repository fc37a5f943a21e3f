#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace mmnl {

// The Cholesky factor U of one person's precision, U U'. It is applied to scalars or to vectors of draws,
// inside vectorised code, which is why Eigen cannot serve.
class Triangular {
 public:
  explicit Triangular(size_t size)
      : size_(size), exact_(size * size), entries_(size * size), inverses_(size) {}

  // The matrix to factorise. Only its lower triangle is read.
  double& at(size_t row, size_t column) { return exact_[row * size_ + column]; }

  // False unless the matrix is positive definite.
  bool factorise() {
    double product = 1;
    log_determinant_ = 0;
    for (size_t column = 0; column < size_; ++column) {
      for (size_t row = column; row < size_; ++row) {
        double sum = at(row, column);
        for (size_t inner = 0; inner < column; ++inner) sum -= at(row, inner) * at(column, inner);
        if (row == column) {
          if (!(sum > 0 && sum < 1e30)) return false;
          inverses_[column] = 1 / std::sqrt(sum);
        }
        entries_[row * size_ + column] = static_cast<float>(at(row, column) = sum * inverses_[column]);
      }
      product *= at(column, column);
      if (column % 16 == 15 || column + 1 == size_) log_determinant_ += std::log(std::exchange(product, 1));
    }
    return true;
  }

  // Of U, so half that of the matrix.
  [[nodiscard]] double log_determinant() const { return log_determinant_; }

  // These replace x by U x, by the inverse of U times x, and by the inverse of U' times x.
  template <class X>
  void multiply(X* x) const {
    for (size_t row = size_; row-- > 0;) {
      X sum{};
      for (size_t column = 0; column <= row; ++column) sum += entry<X>(row, column) * x[column];
      x[row] = sum;
    }
  }
  template <class X>
  void divide(X* x) const {
    for (size_t row = 0; row < size_; ++row) {
      X sum = x[row];
      for (size_t column = 0; column < row; ++column) sum -= entry<X>(row, column) * x[column];
      x[row] = sum * static_cast<Scalar<X>>(inverses_[row]);
    }
  }
  template <class X>
  void divide_transposed(X* x) const {
    for (size_t column = size_; column-- > 0;) {
      X sum = x[column];
      for (size_t row = size_; --row > column;) sum -= entry<X>(row, column) * x[row];
      x[column] = sum * static_cast<Scalar<X>>(inverses_[column]);
    }
  }
  // Replaces x by the matrix's inverse times x.
  template <class X>
  void solve(X* x) const {
    divide(x);
    divide_transposed(x);
  }

  // Writes the matrix's inverse, row by row. `column` is room for `size` vectors.
  template <class L>
  void invert(typename L::V* column, double* inverse) const {
    for (size_t first = 0; first < size_; first += L::kCount) {
      const size_t lanes = std::min(L::kCount, size_ - first);
      for (size_t row = 0; row < size_; ++row) column[row] = typename L::V{};
      for (size_t lane = 0; lane < lanes; ++lane) column[first + lane][lane] = 1;
      solve(column);
      for (size_t row = 0; row < size_; ++row) {
        for (size_t lane = 0; lane < lanes; ++lane) inverse[row * size_ + first + lane] = column[row][lane];
      }
    }
  }

 private:
  template <class X>
  using Scalar = std::conditional_t<std::is_same_v<X, double>, double, float>;

  template <class X>
  [[nodiscard]] Scalar<X> entry(size_t row, size_t column) const {
    if constexpr (std::is_same_v<X, double>) return exact_[row * size_ + column];
    return entries_[row * size_ + column];
  }

  size_t size_;
  std::vector<double> exact_;
  std::vector<float> entries_;
  std::vector<double> inverses_;
  double log_determinant_ = 0;
};

}  // namespace mmnl
