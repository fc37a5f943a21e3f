#include "search/stitch.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/assignment.h"
#include "base/host.h"
#include "base/threads.h"
#include "kernel/panel_likelihood.h"
#include "search/regions.h"
#include "summary/row_order.h"

namespace mmnl {
namespace {

size_t fewest_persons(const Panel& panel, size_t components) {
  return std::max(30 * components, panel.persons() / 512);
}

// One region's fit. Its rows are its own items, then the features.
struct Patch {
  std::vector<Item> rows;  // in the whole layout
  Parameters parameters;
  Statistics statistics;
};

Patch fit_region(const Panel& whole, std::span<const uint32_t> persons, const Parameters& leader,
                 SearchOptions options) {
  Patch patch;
  Panel panel;
  std::unordered_map<Item, Item> numbers;
  for (const uint32_t person : persons) {
    poll();
    const size_t start = panel.words.size();
    panel.add_person(whole.words_of(person), whole.weights[person]);
    panel.named += person < whole.named ? 1 : 0;
    for (size_t place = start; place < panel.words.size(); place += Row(&panel.words[place]).length()) {
      for (Item& item : std::span(&panel.words[place + 1], Row(&panel.words[place]).size())) {
        const auto [entry, is_new] = numbers.try_emplace(item, patch.rows.size());
        if (is_new) patch.rows.push_back(item);
        item = entry->second;
      }
    }
  }
  panel.items = patch.rows.size();
  panel.features = whole.features;
  Mixture start = leader.over_items(patch.rows).mixture();
  start.trait_effects.clear();
  options.starts = {{start, {}}};
  const Evidence evidence(panel);
  patch.parameters =
      best_of_starts(evidence, evidence.panel, {options.prior, evidence.islands}, options, 1).parameters;
  PanelLikelihood(panel).evaluate(patch.parameters, Order::diagonal, Precision::single, patch.statistics);
  for (size_t feature = 0; feature < whole.features; ++feature) patch.rows.push_back(whole.items + feature);
  return patch;
}

// The patches joined so far: the mean of their values, by their diagonals.
class Quilt {
 public:
  explicit Quilt(Parameters leader)
      : parameters(std::move(leader)),
        precisions_(parameters.values.size()),
        members_(parameters.components(), 1) {}

  [[nodiscard]] double overlap(const Patch& patch) const {
    double sum = 0;
    for (size_t own = 0; own < patch.parameters.layout.items; ++own) sum += weight(patch, own, 0, 0);
    return sum;
  }

  void join(const Patch& patch) {
    const size_t components = members_.size();
    CostTable costs(components, std::vector<double>(components));
    for (size_t from = 0; from < components; ++from) {
      for (size_t to = 0; to < components; ++to)
        costs[from][to] =
            compare(patch, from, to).cost - patch.statistics.members[from] * std::log(members_[to]);
    }
    const std::vector<size_t> sources = cheapest_assignment(costs);
    for (size_t to = 0; to < components; ++to) {
      const size_t from = sources[to];
      const double shift = compare(patch, from, to).shift;
      for (size_t own = 0; own < patch.rows.size(); ++own) {
        const size_t cell = patch.rows[own] * components + to;
        const double value =
            patch.parameters.at(own, from) + (own < patch.parameters.layout.items ? shift : 0);
        const double precision = patch.statistics.diagonal[own * components + from] + 1e-9;
        parameters.values[cell] +=
            (value - parameters.values[cell]) * precision / (precisions_[cell] += precision);
      }
      parameters[Block::log_shares][to] = std::log(members_[to] += patch.statistics.members[from]);
    }
  }

  Parameters parameters;

 private:
  struct Gap {
    double shift;  // of the patch's utilities, which have their own origin
    double cost;   // in nats, of making the two agree
  };

  // The precision of the difference between the two.
  [[nodiscard]] double weight(const Patch& patch, size_t own, size_t from, size_t to) const {
    const double here = precisions_[patch.rows[own] * members_.size() + to];
    const double there = patch.statistics.diagonal[own * members_.size() + from];
    return here == 0 ? 0 : here * there / (here + there);
  }

  [[nodiscard]] Gap compare(const Patch& patch, size_t from, size_t to) const {
    poll();
    double total = 1e-9;
    double sum = 0;
    double squares = 0;
    for (size_t own = 0; own < patch.rows.size(); ++own) {
      const double precision = weight(patch, own, from, to);
      const double gap = parameters.at(patch.rows[own], to) - patch.parameters.at(own, from);
      squares += precision * gap * gap;
      if (own >= patch.parameters.layout.items) continue;
      total += precision;
      sum += precision * gap;
    }
    return {sum / total, (squares - sum * sum / total) / 2};
  }

  std::vector<double> precisions_;
  std::vector<double> members_;
};

}  // namespace

bool has_regions(const Panel& panel, size_t components) {
  return find_regions(panel, fewest_persons(panel, components)).size() > 1;
}

std::optional<Parameters> stitch_regions(const Panel& panel, const Parameters& leader,
                                         const SearchOptions& options) {
  report_progress("fitting regions");
  const auto regions = find_regions(panel, fewest_persons(panel, leader.components()));
  if (regions.size() < 2) return std::nullopt;
  SearchOptions each = options;
  each.effort.budget /= static_cast<double>(regions.size());
  std::vector<Patch> patches(regions.size());
  parallel_for(regions.size(),
               [&](size_t index) { patches[index] = fit_region(panel, regions[index], leader, each); });

  Quilt quilt(leader);
  for (; !patches.empty(); patches.pop_back()) {
    std::vector<double> overlaps;
    overlaps.reserve(patches.size());
    for (const Patch& patch : patches) overlaps.push_back(quilt.overlap(patch));
    std::swap(patches[std::max_element(overlaps.begin(), overlaps.end()) - overlaps.begin()], patches.back());
    quilt.join(patches.back());
  }
  return std::move(quilt.parameters);
}

}  // namespace mmnl
