#pragma once

#include <cmath>
#include <span>

#include "summary/row.h"

namespace mmnl {

// What follows the probabilities in somebody's membership under a hierarchical model:
//   the model's mark
//   for each component, the log of the sum over all items of exp(their expected utility)
//   for each component, their expected position along each direction
//   the lower triangle of a root of that position's covariance, row by row
//   for each term that has a part of its own in them, in order: its number, how much of that part's variance
//     is left, and its mean in each component
// Users store these arrays, and can pass anything. So each number is checked where it is read.
class Personal {
 public:
  // The entry of one term.
  class Own {
   public:
    explicit Own(const double* values) : values_(values) {}
    explicit operator bool() const { return values_ != nullptr; }
    [[nodiscard]] double term() const { return values_[0]; }
    [[nodiscard]] double kept() const { return values_ == nullptr ? 1 : within(values_[1], 0, 1); }
    [[nodiscard]] double mean(size_t k) const { return values_ == nullptr ? 0 : moderate(values_[2 + k]); }

   private:
    const double* values_;
  };

  static size_t head_length(size_t components, size_t directions) {
    return 1 + components * (1 + directions) + directions * (directions + 1) / 2;
  }

  // No values describe a component's people at large. Throws if the length is impossible.
  Personal(std::span<const double> values, size_t components, size_t directions)
      : values_(values),
        components_(components),
        directions_(directions),
        head_(head_length(components, directions)) {
    if (!values.empty() && (values.size() < head_ || (values.size() - head_) % (2 + components) != 0))
      refuse();
  }

  [[nodiscard]] double log_total(size_t k) const { return moderate(values_[1 + k]); }
  [[nodiscard]] double position(size_t k, size_t direction) const {
    return values_.empty() ? 0 : moderate(values_[1 + components_ + k * directions_ + direction]);
  }
  // For column <= row.
  [[nodiscard]] double root(size_t row, size_t column) const {
    if (values_.empty()) return row == column ? 1 : 0;
    return moderate(values_[1 + components_ * (1 + directions_) + row * (row + 1) / 2 + column]);
  }

  [[nodiscard]] size_t owns() const {
    return values_.empty() ? 0 : (values_.size() - head_) / (2 + components_);
  }
  [[nodiscard]] Own own_at(size_t index) const { return Own(&values_[head_ + index * (2 + components_)]); }
  [[nodiscard]] Own own_of(Item term) const {
    size_t low = 0;
    for (size_t high = owns(); low < high;) {
      const size_t middle = (low + high) / 2;
      own_at(middle).term() < term ? low = middle + 1 : high = middle;
    }
    return low < owns() && own_at(low).term() == term ? own_at(low) : Own(nullptr);
  }

  static double within(double value, double low, double high) {
    if (!(value >= low && value <= high)) refuse();
    return value;
  }

 private:
  static double moderate(double value) { return within(value, -1e30, 1e30); }
  [[noreturn]] static void refuse();

  std::span<const double> values_;
  size_t components_;
  size_t directions_;
  size_t head_;
};

}  // namespace mmnl
