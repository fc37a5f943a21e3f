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

// Standard normal draws in which each item takes the same evenly spread quantiles, in an order of its own: a
// Latin hypercube.
class OwnDraws {
 public:
  OwnDraws(size_t items, size_t draws, Random& random) : starts_(items) {
    if (items == 0) return;
    std::vector<double> quantiles(draws);
    for (size_t place = 0; place < draws / 2; ++place) {
      quantiles[place] = normal_reach(1 - static_cast<double>(2 * place + 1) / static_cast<double>(draws));
      quantiles[draws - 1 - place] = -quantiles[place];
    }
    // An order is one of a few cycles, from any start.
    constexpr size_t kCycles = 64;
    for (size_t cycle = 0; cycle < kCycles; ++cycle) {
      std::ranges::shuffle(quantiles, random);
      for (int lap = 0; lap < 2; ++lap) cycles_.insert(cycles_.end(), quantiles.begin(), quantiles.end());
    }
    for (uint32_t& start : starts_) {
      const size_t order = draw_index(random, kCycles * draws);
      start = static_cast<uint32_t>(order + order / draws * draws);
    }
  }

  double operator()(size_t item, size_t draw) const { return cycles_[starts_[item] + draw]; }

 private:
  std::vector<double> cycles_;
  std::vector<uint32_t> starts_;
};

}  // namespace

std::vector<RankRange> rank_ranges(const Mixture& mixture, size_t component, const JointError& error,
                                   std::span<const uint32_t> islands, double level) {
  const size_t items = mixture.items();
  const auto cells = Eigen::seqN(component, items, mixture.components());
  const VectorXd utilities = Eigen::Map<const VectorXd>(mixture.utilities.data(), error.own.size())(cells);
  const VectorXd own = error.own(cells);
  const Eigen::MatrixXf shared = error.shared(cells, Eigen::all).cast<float>();

  // Only the shared errors are left to chance, so the draws are fewer where those are small.
  const auto of_shared = static_cast<double>(shared.squaredNorm());
  const auto work = static_cast<double>(mixture.utilities.size() * (100 + shared.cols()));
  const double affordable = std::clamp(
      2e8 / work * (0.1 + 0.9 * of_shared / (of_shared + own.squaredNorm() + 1e-300)), 20.0, 1000.0);
  // The j-th of n evenly spread quantiles has (j - 1/2) / n below it.
  const double tail = std::clamp((1 - level) / 2, 0.5 / std::max(affordable, 100.0), 0.25);
  const auto kept = static_cast<size_t>(std::lround(tail * affordable + 0.75));
  const auto draws = static_cast<size_t>(std::lround((static_cast<double>(kept) - 0.5) / tail));
  // The j-th least of n random draws has j / (n + 1). Stretching them makes that the tail that was asked for.
  const double reach = normal_reach(level);
  const auto stretch = static_cast<float>(
      reach / normal_reach(1 - 2 * static_cast<double>(kept) / static_cast<double>(draws + 1)));
  require_memory(static_cast<double>(items * (8 * kept + 64)), "finding ranges of ranks");

  Random random = random_stream(1, component);
  std::normal_distribution<double> normal;
  const OwnDraws own_draws(own.isZero(0) ? 0 : items, draws, random);
  const double own_stretch =
      reach / normal_reach(1 - static_cast<double>(2 * kept - 1) / static_cast<double>(draws));
  LeastValues best(items, kept);
  LeastValues worst(items, kept);
  Buffer<Keyed> order(items);
  std::vector<int32_t> ranked(*std::ranges::max_element(islands) + size_t{1});
  for (size_t draw = 0; draw < draws; ++draw) {
    poll();
    const Eigen::VectorXf amounts =
        VectorXd::NullaryExpr(shared.cols(), [&] { return normal(random); }).cast<float>();
    const Eigen::VectorXf moves = shared * (stretch * amounts);
    for (Item item = 0; item < items; ++item) {
      const double own_move = own[item] == 0 ? 0 : own_stretch * own[item] * own_draws(item, draw);
      order[item] = {falling_key(utilities[item] + own_move + moves[item]), item};
    }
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
