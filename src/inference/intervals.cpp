#include "inference/intervals.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/host.h"
#include "base/interner.h"
#include "base/sort.h"
#include "fit/fit.h"
#include "fit/refusals.h"
#include "inference/variances.h"
#include "model/units.h"

namespace mmnl {
namespace {

// The z with P(|Z| < z) = level, by bisection.
double normal_reach(double level) {
  double reach = 0;
  for (int halvings = 0; halvings < 60; ++halvings) {
    const double step = std::ldexp(8, -halvings);
    if (std::erfc((reach + step) / std::numbers::sqrt2) >= 1 - level) reach += step;
  }
  return reach;
}

// Adds the model's other items to the summary, and returns the number there of each of the model's items.
std::vector<Item> include_items(const Names& items, Summary& summary) {
  Interner known;
  for (size_t item = 0; item < summary.items.size(); ++item) {
    poll_at(item);
    known.intern(summary.items[item]);
  }
  std::vector<Item> numbers(items.size());
  for (size_t item = 0; item < items.size(); ++item) {
    poll_at(item);
    numbers[item] = known.intern(items[item]);
    if (numbers[item] == summary.items.size()) summary.items.push_back(items[item]);
  }
  summary.panel.items = summary.items.size();
  return numbers;
}

Variances find_variances(const Evidence& evidence, const Mixture& mixture, double prior) {
  report_progress("standard errors");
  if (!exact_is_affordable(evidence, mixture.components()))
    return sampled_variances(evidence, mixture, prior);
  if (std::optional<Variances> exact = exact_variances(evidence, mixture, prior)) return std::move(*exact);
  Variances rough = sampled_variances(evidence, mixture, prior);
  rough.at_saddle = true;
  return rough;
}

// An item is surely above another if both are on one island and their utilities differ by more than the sum
// of their margins.
void bound_ranks(const std::vector<std::vector<Item>>& islands, const Mixture& mixture,
                 const std::vector<double>& margins, size_t k, std::vector<Interval>& intervals) {
  const size_t components = mixture.components();
  const size_t items = mixture.items();
  Buffer<Keyed> ends;
  for (const std::vector<Item>& island : islands) {
    // Indices below `items` are upper ends, which so come before equal lower ends.
    ends.clear();
    for (const Item item : island) {
      const double margin = margins[item * components + k];
      ends.push_back({falling_key(mixture.utility(item, k) + margin), item});
      ends.push_back({falling_key(mixture.utility(item, k) - margin), static_cast<uint32_t>(items + item)});
    }
    sort_keyed(ends, std::less<>());
    uint32_t opened = 0;
    uint32_t closed = 0;
    for (const Keyed& end : ends) {
      Interval& interval = intervals[end.index % items * components + k];
      if (end.index < items) {
        interval.best_rank = closed + 1;
        ++opened;
      } else {
        interval.worst_rank = static_cast<uint32_t>(items - island.size() + opened);
        ++closed;
      }
    }
  }
}

}  // namespace

std::vector<double> centre_weights(const Evidence& evidence) {
  const std::vector<uint32_t>& island_of = evidence.islands.of_item;
  std::vector<double> weights = evidence.counts.appearances;
  std::vector<double> totals(evidence.islands.count);
  std::vector<double> sizes(evidence.islands.count);
  for (size_t item = 0; item < weights.size(); ++item) {
    totals[island_of[item]] += weights[item];
    ++sizes[island_of[item]];
  }
  bool has_rare_items = false;
  for (size_t item = 0; item < weights.size(); ++item) {
    const uint32_t island = island_of[item];
    weights[item] = totals[island] > 0 ? weights[item] / totals[island] : 1 / sizes[island];
    has_rare_items |= weights[item] * sizes[island] < 0.1;
  }
  return has_rare_items ? weights : std::vector<double>();
}

double checked_level(double level) {
  if (level > 0 && level < 1) return level;
  throw Error(Fault::out_of_range, concat("level must lie between 0 and 1, not ", number_text(level)),
              "Use 0.95 for 95% intervals.");
}

Intervals find_intervals(const Model& model, Summary summary, double level) {
  require_usable_rows(summary);
  if (!model.design.empty() || !summary.design.empty())
    throw Error(Fault::unanswerable, "intervals take no attributes or traits");
  const size_t components = model.mixture.components();
  require_memory(
      static_cast<double>(model.mixture.utilities.size() * (sizeof(Interval) + 4 * sizeof(double))),
      "finding standard errors");
  const std::vector<Item> numbers = include_items(model.items, summary);
  const Evidence evidence(summary.panel);
  const double prior = checked_prior(model.report ? model.report->prior : kDefaultPrior);
  const Variances variances = find_variances(evidence, mixture_over(model, summary), prior);

  std::vector<std::vector<Item>> islands(evidence.islands.count);
  for (Item item = 0; item < numbers.size(); ++item)
    islands[evidence.islands.of_item[numbers[item]]].push_back(item);
  Intervals intervals{std::vector<Interval>(model.mixture.utilities.size()), {}, {}};
  const double reach = normal_reach(level);
  // A rare item's doubt enters the plain mean, and so every utility. But it cancels in their differences.
  const std::vector<double>& contrasts =
      variances.contrasts.empty() ? variances.utilities : variances.contrasts;
  std::vector<double> margins(intervals.utilities.size());
  for (size_t cell = 0; cell < intervals.utilities.size(); ++cell) {
    poll_at(cell);
    const size_t place = numbers[cell / components] * components + cell % components;
    // Centring leaves no variance to an item that was compared with nothing. Only the prior knows it.
    const double error = std::sqrt(variances.utilities[place] == 0 ? 1 / prior : variances.utilities[place]);
    const double utility = model.mixture.utilities[cell];
    intervals.utilities[cell] = {error, utility - reach * error, utility + reach * error};
    margins[cell] = reach * (contrasts[place] > 0 ? std::sqrt(contrasts[place]) : error);
  }
  for (size_t k = 0; k < components; ++k) {
    bound_ranks(islands, model.mixture, margins, k, intervals.utilities);
    // No number between 0 and 1 can vary more.
    intervals.share_errors.push_back(std::min(0.5, std::sqrt(variances.shares[k])));
  }
  if (variances.at_saddle && components > 1) {
    intervals.remarks.push_back({Remark::Level::warning,
                                 "the model is not a clear optimum for this summary, so its errors are rough",
                                 {},
                                 "Pass the summary that the model was fitted to, with method => "
                                 "'likelihood', or fit fewer components."});
  }
  return intervals;
}

}  // namespace mmnl
