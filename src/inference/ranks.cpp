#include "inference/ranks.h"

#include <algorithm>
#include <cmath>

#include "base/buffer.h"
#include "base/random.h"
#include "base/sort.h"
#include "inference/normal.h"

namespace mmnl {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

// Keeps the `kept` least of the values that each item is given, in rising order.
class LeastValues {
 public:
  LeastValues(size_t items, size_t kept) : kept_(kept), values_(items * kept, INT32_MAX) {}

  void add(size_t item, int32_t value) {
    int32_t* least = &values_[item * kept_];
    if (value >= least[kept_ - 1]) return;
    size_t place = kept_ - 1;
    for (; place > 0 && least[place - 1] > value; --place) least[place] = least[place - 1];
    least[place] = value;
  }
  [[nodiscard]] int32_t last_kept(size_t item) const { return values_[(item + 1) * kept_ - 1]; }

 private:
  size_t kept_;
  std::vector<int32_t> values_;
};

}  // namespace

std::vector<RankRange> rank_ranges(const Mixture& mixture, size_t component, const JointError& error,
                                   std::span<const uint32_t> islands, double level) {
  const size_t items = mixture.items();
  const auto cells = Eigen::seqN(component, items, mixture.components());
  const VectorXd utilities = Eigen::Map<const VectorXd>(mixture.utilities.data(), error.own.size())(cells);
  const VectorXd own = error.own(cells);
  const Eigen::MatrixXf shared = error.shared(cells, Eigen::all).cast<float>();

  // The j-th least of n draws has j / (n + 1) of the distribution below it. Stretching the draws makes that
  // the tail that was asked for.
  const size_t work = mixture.utilities.size() * (100 + static_cast<size_t>(shared.cols()));
  const size_t draws = std::clamp<size_t>(200'000'000 / work, 19, 999);
  const auto kept =
      static_cast<size_t>(std::clamp((1 - level) / 2, 0.0, 0.05) * static_cast<double>(draws) + 1);
  const double stretch =
      normal_reach(level) / normal_reach(1 - 2 * static_cast<double>(kept) / static_cast<double>(draws + 1));
  require_memory(static_cast<double>(items * (8 * kept + 64)), "finding ranges of ranks");

  Random random = random_stream(1, component);
  std::normal_distribution<double> normal;
  // Each draw takes the items' own errors from another stretch of one pool.
  const VectorXd pool = VectorXd::NullaryExpr(own.size() + 8192, [&] { return normal(random); });
  LeastValues best(items, kept);
  LeastValues worst(items, kept);
  Buffer<Keyed> order(items);
  std::vector<int32_t> ranked(*std::ranges::max_element(islands) + size_t{1});
  for (size_t draw = 0; draw < draws; ++draw) {
    poll();
    const Eigen::VectorXf amounts =
        VectorXd::NullaryExpr(shared.cols(), [&] { return normal(random); }).cast<float>();
    const VectorXd drawn =
        utilities +
        stretch * (own.cwiseProduct(pool.segment(static_cast<Index>(draw_index(random, 8192)), own.size())) +
                   (shared * amounts).cast<double>());
    for (Item item = 0; item < items; ++item) order[item] = {falling_key(drawn[item]), item};
    sort_by_key(order);
    std::ranges::fill(ranked, 0);
    for (const Keyed& next : order) {
      const int32_t rank = ++ranked[islands[next.index]];
      best.add(next.index, rank);
      worst.add(next.index, -rank);
    }
  }
  std::vector<RankRange> ranges(items);
  for (size_t item = 0; item < items; ++item) {
    ranges[item] = {static_cast<uint32_t>(best.last_kept(item)),
                    static_cast<uint32_t>(items - ranked[islands[item]] - worst.last_kept(item))};
  }
  return ranges;
}

}  // namespace mmnl
