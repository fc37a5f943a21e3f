#include "optimise/weak_directions.h"

#include <algorithm>
#include <cmath>

#include "base/matrix.h"
#include "base/pacer.h"

namespace mmnl {
namespace {

constexpr size_t kMostDenseRows = 128;

// Sums the covariance of each row's alternatives.
class Covariation {
 public:
  Covariation(const Panel& panel, size_t first_row)
      : sums(panel.items + panel.features - first_row, panel.items + panel.features - first_row),
        first_feature_(panel.items - first_row),
        totals_(sums.rows) {}

  Matrix sums;

  void add(Row row, double weight) {
    const auto size = static_cast<double>(row.size());
    for (size_t place = 0; place < row.size(); ++place) {
      list_entries(row, place);
      for (const auto& [column, value] : entries_) totals_[column] += value;
      add_products(weight / size);
    }
    entries_.clear();
    for (size_t column = 0; column < totals_.size(); ++column) {
      if (totals_[column] != 0) entries_.emplace_back(column, std::exchange(totals_[column], 0));
    }
    add_products(-weight / (size * size));
  }

 private:
  void list_entries(Row row, size_t place) {
    entries_.clear();
    if (first_feature_ > 0) entries_.emplace_back(row.items()[place], 1);
    if (!row.has_attributes()) return;
    const RowAttributes attributes = row.attributes();
    for (size_t number = 0; number < attributes.numbers(); ++number)
      entries_.emplace_back(first_feature_ + attributes.feature_of(number), attributes.value(place, number));
    for (const Word level : attributes.levels_of(place)) {
      if (level != RowAttributes::kNoLevel) entries_.emplace_back(first_feature_ + level, 1);
    }
  }

  void add_products(double factor) {
    pacer_.advance(entries_.size() * entries_.size());
    for (const auto& [a, x] : entries_) {
      for (const auto& [b, y] : entries_) sums[a][b] += factor * x * y;
    }
  }

  size_t first_feature_;
  std::vector<double> totals_;
  std::vector<std::pair<size_t, double>> entries_;
  Pacer pacer_;
};

}  // namespace

WeakDirections::WeakDirections(const Panel& panel) {
  if (panel.features == 0 || panel.features > kMostDenseRows) return;
  // A lone item has no utility to find.
  if (panel.items == 1 || panel.items + panel.features > kMostDenseRows) first_row_ = panel.items;
  Covariation covariation(panel, first_row_);
  constexpr size_t kWordsPerRow = 4000;
  const size_t stride = 1 + panel.words.size() / (kWordsPerRow * covariation.sums.rows);
  for (size_t person = 0; person < panel.persons(); person += stride) {
    for (const Row row : panel.rows_of(person)) covariation.add(row, panel.weights[person] * row.times());
  }
  const Matrix& hessian = covariation.sums;
  for (size_t row = 0; row < hessian.rows; ++row) diagonal_.push_back(hessian[row][row]);
  const Spectrum spectrum = eigendecompose(hessian);
  for (size_t index = 0; index < spectrum.values.size(); ++index) {
    Direction direction{{}, std::max(0.0, spectrum.values[index]), 0, 0};
    for (size_t row = 0; row < hessian.rows; ++row) {
      const double weight = direction.weights.emplace_back(spectrum.vectors[row][index]);
      direction.by_diagonal += weight * weight * diagonal_[row];
      direction.on_items += first_row_ + row < panel.items ? weight * weight : 0;
    }
    // Correcting milder ones too would send more starts to poor optima.
    if (1000 * direction.curvature < direction.by_diagonal) directions_.push_back(std::move(direction));
  }
}

void WeakDirections::precondition(const Prior& prior, const Layout& layout, const Buffer<double>& diagonal,
                                  Buffer<double>& vector) const {
  // Under no prior at all, the gradient's rounding errors would become long steps.
  constexpr double kLeastPart = 1e-5;
  const size_t components = layout.components;
  const Hyperparameters items = prior.hyperparameters(components);
  const double of_items =
      std::max(items.deviation_precision, items.precision / static_cast<double>(components));
  std::vector<double> correction(diagonal_.size() * components);
  for (size_t k = 0; k < components && !directions_.empty(); ++k) {
    const size_t first = first_row_ * components + k;
    double own = 0;
    double pooled = 0;
    for (size_t row = 0; row < diagonal_.size(); ++row) {
      own += diagonal[first + row * components];
      pooled += diagonal_[row];
    }
    const double scale = own / pooled;
    for (const auto& [weights, curvature, by_diagonal, on_items] : directions_) {
      const double precision = std::lerp(prior.precision_of_coefficients(), of_items, on_items);
      double along = 0;
      for (size_t row = 0; row < weights.size(); ++row)
        along += weights[row] * vector[first + row * components];
      along *= 1 / (scale * (curvature + kLeastPart * by_diagonal) + precision) -
               1 / (scale * by_diagonal + precision);
      for (size_t row = 0; row < weights.size(); ++row)
        correction[row * components + k] += along * weights[row];
    }
  }
  prior.precondition(layout, diagonal, vector);
  for (size_t cell = 0; cell < correction.size(); ++cell)
    vector[first_row_ * components + cell] += correction[cell];
}

}  // namespace mmnl
