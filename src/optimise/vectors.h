#pragma once

#include <Eigen/Core>
#include <numeric>
#include <vector>

#include "base/threads.h"

namespace mmnl {

// The same stretch of any vector.
struct Slice {
  size_t begin;
  size_t end;

  template <class Vector>
  auto operator()(Vector&& vector) const {
    constexpr bool kIsConst = std::is_const_v<std::remove_pointer_t<decltype(vector.data())>>;
    using Array = std::conditional_t<kIsConst, const Eigen::ArrayXd, Eigen::ArrayXd>;
    return Eigen::Map<Array>(vector.data() + begin, static_cast<Eigen::Index>(end - begin));
  }
};

// Adds up work(slice). With many items the vectors cost as much as the rows, so they are shared among the
// threads, in slices that stay in the cache from one operation to the next.
template <class Work>
double sum_slices(size_t size, const Work& work, size_t grain = 8192) {
  if (size <= grain) return work(Slice{0, size});
  std::vector<double> sums((size + grain - 1) / grain);
  parallel_slices(size, grain, [&](size_t begin, size_t end) {
    sums[begin / grain] = work(Slice{begin, end});
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

template <class A, class B>
double dot_product(const A& a, const B& b) {
  return sum_slices(a.size(), [&](Slice of) { return (of(a) * of(b)).sum(); });
}

template <class Vector>
double largest_size(const Vector& vector) {
  return vector.empty() ? 0 : Slice{0, vector.size()}(vector).abs().maxCoeff();
}

}  // namespace mmnl
