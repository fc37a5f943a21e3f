#pragma once

#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace mmnl {

// Nesterov's acceleration of a fixed point, restarted whenever a step turns against it (O'Donoghue and Candes
// 2015).
class Momentum {
 public:
  using Point = std::initializer_list<std::span<double>>;

  // Call these before and after each plain step. The second moves the point on.
  void leave(Point point) {
    left_.clear();
    for (const std::span<double> part : point) left_.insert(left_.end(), part.begin(), part.end());
  }

  void arrive(Point point) {
    // Two blocks that step at once can overshoot twofold, and momentum is stable only up to 4/3.
    constexpr double kDamping = 0.65;
    const bool is_first = arrived_.empty();
    if (is_first) arrived_ = left_;
    double agreement = 0;
    size_t cell = 0;
    for (const std::span<double> part : point) {
      for (double& value : part) {
        const double step = (is_first ? 1 : kDamping) * (value - left_[cell]);
        value = left_[cell] + step;
        agreement += step * (value - arrived_[cell++]);
      }
    }
    steps_ = agreement > 0 && !is_first ? steps_ + 1 : 0;
    cell = 0;
    for (const std::span<double> part : point) {
      for (double& value : part)
        value += steps_ / (steps_ + 3) * (value - std::exchange(arrived_[cell++], value));
    }
  }

 private:
  std::vector<double> left_;
  std::vector<double> arrived_;  // before momentum moved it on
  double steps_ = 0;
};

}  // namespace mmnl
