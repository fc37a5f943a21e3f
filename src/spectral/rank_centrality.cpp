#include "spectral/rank_centrality.h"

#include <cmath>
#include <limits>

#include "base/host.h"
#include "base/pacer.h"
#include "base/vectorised.h"
#include "spectral/columns.h"
#include "spectral/standings.h"

namespace mmnl {
namespace {

constexpr double kLowestUtility = -140;

// The walk for one block of components. It is never stored: a step reads the rows.
template <class Block>
class Walk {
 public:
  Walk(const Panel& panel, const Matrix& weights, double prior)
      : panel_(panel),
        weights_(weights),
        jump_(std::clamp(2 * prior, 1e-12, 1e100)),  // as many drawn games have the prior's curvature
        outflow_(panel.items, kWidth),
        inflow_variance_(panel.items, kWidth) {
    count_losses();
  }

  // The utilities at which each item's outflow would balance its present inflow.
  [[nodiscard]] Matrix balance(const Matrix& utilities) const {
    Matrix mass = utilities;
    for (size_t index = 0; index < mass.values.size(); ++index) {
      poll_at(index);
      mass.values[index] = std::exp(mass.values[index]);
    }
    Matrix next = inflow(mass);
    for (size_t index = 0; index < next.values.size(); ++index) {
      poll_at(index);
      const double arriving = positive_part(next.values[index], inflow_variance_.values[index]) + jump_;
      next.values[index] = std::log(arriving / (outflow_.values[index] + jump_));
    }
    return next;
  }

 private:
  static constexpr size_t kWidth = sizeof(Block) / sizeof(double);

  // Calls visit(row, weight, people), with the number of people who gave the row.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    vectorised([&] {
      Pacer pacer;
      const double* weight = weights_.values.data();
      for (size_t person = 0; person < panel_.persons(); ++person) {
        for (const Row row : panel_.rows_of(person)) {
          pacer.advance(row.size());
          visit(row, Block::load(weight), person < panel_.named ? 1 : panel_.weights[person]);
          weight += kWidth;
        }
      }
    });
  }

  // Negative weights are pure noise, so their squares measure it. They show only its lower side, and
  // too small a rate does more harm than too large a one.
  void count_losses() {
    constexpr double kCaution = 8;
    Matrix outflow_variance(panel_.items, kWidth);
    const bool noisy =
        std::any_of(weights_.values.begin(), weights_.values.end(), [](double w) { return w < 0; });
    Block everyone;
    for_each_row([&](Row row, const Block& weight, double people) {
      const double rate = pair_rate(row, panel_.items);
      const double unlisted = unlisted_losses(row);
      everyone.add(rate * unlisted, weight);
      for_each_standing(row, panel_.items, [&](Item item, double /*wins*/, double losses) {
        weight.add_to(outflow_[item], rate * (losses - unlisted));
      });
      if (!noisy) return;
      const double factor = kCaution / std::max(people * row.times(), 1.0);
      Block noise = weight;
      for (double& value : noise.values) value = value < 0 ? factor * value * value : 0;
      for_each_standing(row, panel_.items, [&](Item item, double wins, double losses) {
        noise.add_to(outflow_variance[item], rate * rate * losses * losses);
        noise.add_to(inflow_variance_[item], rate * rate * wins * wins);
      });
    });
    for (size_t index = 0; index < outflow_.values.size(); ++index) {
      double& rate = outflow_.values[index];
      rate = positive_part(rate + everyone.values[index % kWidth], outflow_variance.values[index]);
    }
  }

  [[nodiscard]] Matrix inflow(const Matrix& mass) const {
    Matrix flow(panel_.items, kWidth);
    Block total;
    for (size_t item = 0; item < panel_.items; ++item) total.add(1, Block::load(mass[item]));
    std::vector<std::span<const Item>> tiers;
    for_each_row([&](Row row, const Block& weight, double /*people*/) {
      const std::span<const Item> items = row.items();
      if (is_pair(row)) {
        const double point = point_of(row);
        (weight * Block::load(mass[items[1]])).add_to(flow[items[0]], point);
        if (point != 1) (weight * Block::load(mass[items[0]])).add_to(flow[items[1]], 1 - point);
        return;
      }
      Block below;
      if (row.form() == Form::ballot && items.size() < panel_.items) {
        below = total;
        for (const Item item : items) below.add(-1, Block::load(mass[item]));
      }
      const double rate = pair_rate(row, panel_.items);
      tiers.clear();
      row.for_each_tier([&](std::span<const Item> tier) { tiers.push_back(tier); });
      for (size_t tier = tiers.size(); tier-- > 0;) {
        const Block arriving = weight * below;
        for (const Item item : tiers[tier]) {
          arriving.add_to(flow[item], rate);
          below.add(1, Block::load(mass[item]));
        }
      }
    });
    return flow;
  }

  const Panel& panel_;
  const Matrix& weights_;
  double jump_;
  Matrix outflow_;
  Matrix inflow_variance_;
};

// Shifts each column so that exp(utility) averages 1, as it does where the jumps balance.
Matrix normalised(Matrix utilities) {
  for (size_t k = 0; k < utilities.columns; ++k) {
    double highest = -std::numeric_limits<double>::infinity();
    for (size_t item = 0; item < utilities.rows; ++item) highest = std::max(highest, utilities[item][k]);
    double total = 0;
    for (size_t item = 0; item < utilities.rows; ++item) {
      poll_at(item);
      total += std::exp(utilities[item][k] - highest);
    }
    const double shift = highest + std::log(total / static_cast<double>(utilities.rows));
    for (size_t item = 0; item < utilities.rows; ++item) {
      utilities[item][k] = std::max(utilities[item][k] - shift, kLowestUtility);
    }
  }
  return utilities;
}

// Anderson's acceleration of a fixed-point iteration, for walks that mix slowly. It keeps the latest changes
// of the residual orthonormal, each with the change of the iterate that goes with it.
class Accelerator {
 public:
  Matrix improve(Matrix next, const Matrix& residual) {
    if (!last_next_.values.empty()) remember(next, residual);
    last_next_ = next;
    last_residual_ = residual;
    for (const Change& change : changes_) next.add(-dot(change.residual, residual), change.next);
    return next;
  }

 private:
  static constexpr size_t kDepth = 8;
  struct Change {
    Matrix next;
    Matrix residual;
  };

  void remember(const Matrix& next, const Matrix& residual) {
    Change latest{next, residual};
    latest.next.add(-1, last_next_);
    latest.residual.add(-1, last_residual_);
    if (changes_.size() == kDepth) changes_.clear();
    for (const Change& change : changes_) {
      poll();
      const double overlap = dot(change.residual, latest.residual);
      latest.next.add(-overlap, change.next);
      latest.residual.add(-overlap, change.residual);
    }
    const double squares = dot(latest.residual, latest.residual);
    if (!(squares > 1e-10 * dot(residual, residual))) return;
    latest.next.scale(1 / std::sqrt(squares));
    latest.residual.scale(1 / std::sqrt(squares));
    changes_.push_back(std::move(latest));
  }

  std::vector<Change> changes_;
  Matrix last_next_;
  Matrix last_residual_;
};

Matrix stationary_utilities(const LinearMap& balance, Matrix utilities, size_t steps, double tolerance) {
  constexpr double kLaziness = 0.2;  // or a walk between two sides would swing for ever
  Accelerator accelerator;
  Matrix plain;
  double last_squares = std::numeric_limits<double>::infinity();
  bool accelerated = false;
  for (size_t step = 0; step < steps; ++step) {
    Matrix residual = normalised(balance(utilities));
    residual.add(-1, utilities);
    const double squares = dot(residual, residual);
    if (accelerated && squares > last_squares) {  // the leap made it worse: take the plain step instead
      utilities = normalised(plain);
      accelerator = {};
      accelerated = false;
      continue;
    }
    plain = utilities;
    plain.add(1 - kLaziness, residual);
    if (squares <= tolerance * tolerance) break;
    utilities = normalised(accelerator.improve(plain, residual));
    accelerated = true;
    last_squares = squares;
  }
  return plain;
}

}  // namespace

double positive_part(double estimate, double variance) {
  return (estimate + std::sqrt(estimate * estimate + 4 * variance)) / 2;
}

Mixture rank_centrality(const Comparisons& comparisons, double prior, const SpectralEffort& effort) {
  const Panel& panel = *comparisons.panel;
  const size_t components = comparisons.weights.columns;
  constexpr size_t kWorkingCopies = 28;
  require_memory(
      sizeof(double) * static_cast<double>(std::min<size_t>(padded_width(components), 8) *
                                           (kWorkingCopies * panel.items + comparisons.weights.rows)),
      "RankCentrality");
  Matrix utilities(panel.items, components);
  for_each_block(components, [&](auto block, size_t first) {
    const bool whole = block.values.size() == components;
    const Matrix part = whole ? Matrix() : comparisons.weights.slice(first, block.values.size());
    const Walk<decltype(block)> walk(panel, whole ? comparisons.weights : part, prior);
    utilities.paste(first, stationary_utilities([&](const Matrix& now) { return walk.balance(now); },
                                                Matrix(panel.items, block.values.size()), effort.steps,
                                                effort.tolerance));
  });
  Mixture mixture;
  mixture.shares = comparisons.shares;
  mixture.normalise_shares();
  mixture.utilities = std::move(utilities.values);
  return mixture;
}

Comparisons pooled(const Panel& panel) {
  Matrix weights(0, 1);
  for (size_t person = 0; person < panel.persons(); ++person) {
    for (const Row row : panel.rows_of(person)) {
      poll_at(weights.rows++);
      weights.values.push_back(panel.weights[person] * row.times());
    }
  }
  return {&panel, std::move(weights), {1}};
}

}  // namespace mmnl
