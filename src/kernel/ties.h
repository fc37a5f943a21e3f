#pragma once

#include <bit>
#include <span>

#include "base/host.h"
#include "kernel/terms.h"
#include "summary/row.h"

namespace mmnl {

// The exact probability that every item of a tie is picked before any lower item, whose weights sum to
// `below`.
template <class L>
class Tie {
  using V = typename L::V;
  using T = typename L::Scalar;

 public:
  Tie(Table<L> weights, std::span<const Item> items, V below)
      : weights_(weights), items_(items), below_(below) {}

  // Returns the log of the probability, and its derivative by each tied item's utility in `gradients`.
  // `scratch` has room for as many.
  V log_probability(V* gradients, V* scratch) const {
    return items_.size() <= kFewItems ? sum_over_subsets(gradients) : integrate(gradients, scratch);
  }

  // Efron's: each pick is taken to remove an average item of the tie. Multiplies by the result.
  void approximate(V* gradients, typename L::Product& product) const {
    V average{};
    for (size_t i = 0; i < items_.size(); ++i) average += weight(i);
    average /= static_cast<T>(items_.size());
    V left{};
    V exposure{};
    for (size_t i = 0; i < items_.size(); ++i) {
      const V rate = static_cast<T>(i + 1) / (below_ + (left += average));
      exposure += rate;
      product.multiply(weight(i) * rate);
    }
    exposure /= static_cast<T>(items_.size());
    for (size_t i = 0; i < items_.size(); ++i) gradients[i] = 1 - weight(i) * exposure;
  }

 private:
  static constexpr size_t kFewItems = 7;

  [[nodiscard]] V weight(size_t place) const { return weights_[items_[place]]; }

  // With P(set) for the items still to be picked, P(set) = sum_i w_i P(set - i) / (below + w(set)). `scaled`
  // is P divided by the product of w_i / (below + w_i), which keeps it between 1 and 7!.
  V sum_over_subsets(V* gradients) const {
    constexpr size_t kSets = size_t{1} << kFewItems;
    // NOLINTBEGIN(*-avoid-c-arrays): std::array would drop the vectors' alignment
    V alone[kFewItems];
    V total[kSets];
    V scaled[kSets];
    V flow[kSets];
    // NOLINTEND(*-avoid-c-arrays)
    const unsigned full = (1U << items_.size()) - 1;
    typename L::Product product;
    for (size_t i = 0; i < items_.size(); ++i) {
      alone[i] = below_ + weight(i);
      product.multiply(weight(i) / alone[i]);
      gradients[i] = V{};
    }
    total[0] = below_;
    scaled[0] = L::all(1);
    flow[0] = V{};
    for (unsigned set = 1; set <= full; ++set) {
      total[set] = total[set & (set - 1)] + weight(std::countr_zero(set));
      V sum{};
      for (unsigned rest = set; rest != 0; rest &= rest - 1) {
        sum += alone[std::countr_zero(rest)] * scaled[set ^ (rest & -rest)];
      }
      scaled[set] = sum / total[set];
      flow[set] = V{};
    }
    product.multiply(scaled[full]);

    // Backwards: flow * scaled is the probability that the picks pass through a set.
    flow[full] = 1 / scaled[full];
    for (unsigned set = full; set > 0; --set) {
      const V outflow = flow[set] / total[set];
      const V exposure = outflow * scaled[set];
      for (unsigned rest = set; rest != 0; rest &= rest - 1) {
        flow[set ^ (rest & -rest)] += outflow * alone[std::countr_zero(rest)];
        gradients[std::countr_zero(rest)] += exposure;
      }
    }
    for (size_t i = 0; i < items_.size(); ++i) gradients[i] = 1 - weight(i) * gradients[i];
    return product.log();
  }

  // At x = log t, the log of the integrand t exp(-t) prod_i (1 - exp(-z_i)), with z_i = t w_i / below. Each
  // factor's own derivative by log z_i goes to `gradients`.
  V log_integrand(V x, V* gradients) const {
    if (items_.size() > 1000) poll();
    const V t = L::exp(x);
    const V rate = t / below_;
    typename L::Product product;
    for (size_t i = 0; i < items_.size(); ++i) {
      const V z = L::max(rate * weight(i), L::all(std::numeric_limits<T>::min()));
      const V picked = -L::expm1(-z);
      product.multiply(picked);
      gradients[i] = z * (1 - picked) / picked;
    }
    return x - t + product.log();
  }

  [[nodiscard]] V sum_of(const V* values) const {
    V sum{};
    for (size_t i = 0; i < items_.size(); ++i) sum += values[i];
    return sum;
  }

  // The integrand is log-concave in x and peaks between t = 1 and t = size + 1.
  V find_peak(V* scratch) const {
    const auto size = static_cast<T>(items_.size());
    T reach = std::log(size + 1) / 2;
    V x = L::all(reach);
    while (reach * reach * size > 1) {
      log_integrand(x, scratch);
      reach /= 2;
      x += 1 + sum_of(scratch) > L::exp(x) ? L::all(reach) : L::all(-reach);
    }
    return x;
  }

  // The trapezoid rule converges geometrically once its step resolves both the peak's width and the cliff,
  // 1 / log(size) wide, where the last tied item stops being certain.
  V step_at(V peak, const V* gradients) const {
    const V t = L::exp(peak);
    V curvature = t;
    for (size_t i = 0; i < items_.size(); ++i)
      curvature += gradients[i] * (gradients[i] + t * weight(i) / below_ - 1);
    const T cliff = std::log(static_cast<T>(items_.size() + 2)) / T{0.75};
    return T{L::kSingle ? 0.95 : 0.6} * L::exp(L::log(L::max(curvature, L::all(cliff * cliff))) / -2);
  }

  V integrate(V* gradients, V* scratch) const {
    const V peak = find_peak(scratch);
    const V top = log_integrand(peak, gradients);
    const V step = step_at(peak, gradients);
    const V negligible = L::all(L::kSingle ? 1e-7 : 1e-13);
    V area = L::all(1);
    for (const T direction : {T{-1}, T{1}}) {
      V x = peak;
      for (V height = L::all(1); any_above<L>(height, negligible);) {
        // A lane that is done waits for the others.
        x += height > negligible ? direction * step : V{};
        height = L::exp(log_integrand(x, scratch) - top);
        const V counted = height > negligible ? height : V{};
        area += counted;
        for (size_t i = 0; i < items_.size(); ++i) gradients[i] += counted * scratch[i];
      }
    }
    for (size_t i = 0; i < items_.size(); ++i) gradients[i] /= area;
    return top + L::log(area * step);
  }

  Table<L> weights_;
  std::span<const Item> items_;
  V below_;
};

}  // namespace mmnl
