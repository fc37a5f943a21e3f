#include "kernel/panel_likelihood.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "kernel/pass.h"

namespace mmnl {
namespace {

// A part's own sums should be a small share of its work, and a task should last 20 microseconds.
std::vector<PassPart> cut_into_parts(const Panel& panel) {
  const size_t words = panel.words.size();
  std::vector<PassPart> parts(std::bit_floor(std::clamp<size_t>(words / (15'000 + 40 * panel.items), 1, 16)));
  for (size_t index = 1; index < parts.size(); ++index) {
    const auto cut = std::lower_bound(panel.starts.begin(), panel.starts.end(), words * index / parts.size());
    parts[index - 1].last = parts[index].first = cut - panel.starts.begin();
  }
  parts.back().last = panel.persons();
  return parts;
}

UtilityRange range_of(const Parameters& parameters) {
  const size_t components = parameters.components();
  const std::span<const double> utilities = parameters[Block::utilities];
  std::array<double, kMaxComponents> low{};
  std::copy_n(utilities.begin(), utilities.empty() ? 0 : components, low.begin());
  std::array<double, kMaxComponents> high = low;
  for (size_t start = 0; start < utilities.size(); start += components) {
    for (size_t k = 0; k < components; ++k) {
      low[k] = std::min(low[k], utilities[start + k]);
      high[k] = std::max(high[k], utilities[start + k]);
    }
  }
  UtilityRange range;
  for (size_t k = 0; k < components; ++k) {
    range.middles[k] = (low[k] + high[k]) / 2;
    range.spread = std::max(range.spread, high[k] - low[k]);
  }
  return range;
}

// Weights far from 1 can overflow a float's sums, or vanish in them.
bool within_float_range(const Statistics& result) {
  const auto moderate = [](double size) { return size > 1e-15 && size < 1e25; };
  return moderate(-result.log_likelihood) &&
         moderate(std::accumulate(result.members.begin(), result.members.end(), 0.0));
}

}  // namespace

PanelLikelihood::PanelLikelihood(const Panel& panel)
    : panel_(panel), memory_(std::make_unique<PassMemory>(PassMemory{cut_into_parts(panel), {}, {}})) {}

PanelLikelihood::~PanelLikelihood() = default;

void PanelLikelihood::fix_memberships(Buffer<double> memberships) {
  memory_->memberships = std::move(memberships);
}

void PanelLikelihood::run(const Parameters& parameters, Order order, Precision precision, Statistics& result,
                          Posteriors* posteriors) {
  const UtilityRange range = range_of(parameters);
  const auto run_as = [&]<class L, bool OneBlock>() {
    return range.spread <= L::kMaxSpread &&
           Pass<L, OneBlock>(panel_, *memory_, parameters, range, order, posteriors).run(result);
  };
  if (precision == Precision::single) {
    const size_t components = parameters.components();
    const bool is_exact = components <= FourFloats::kCount    ? run_as.operator()<FourFloats, true>()
                          : components <= EightFloats::kCount ? run_as.operator()<EightFloats, true>()
                                                              : run_as.operator()<EightFloats, false>();
    if (is_exact && within_float_range(result)) return;
  }
  if (!run_as.operator()<FourDoubles, false>()) run_as.operator()<OneLongDouble, false>();
}

void PanelLikelihood::evaluate(const Parameters& parameters, Order order, Precision precision,
                               Statistics& result) {
  run(parameters, order, precision, result, nullptr);
}

Posteriors PanelLikelihood::posteriors(const Parameters& parameters, Precision precision) {
  require_memory(static_cast<double>(panel_.persons() * (parameters.components() + 1) * sizeof(double)),
                 "listing every membership");
  Posteriors posteriors;
  posteriors.memberships.resize(panel_.persons() * parameters.components());
  posteriors.log_likelihoods.resize(panel_.persons());
  Statistics unused;
  run(parameters, Order::value, precision, unused, &posteriors);
  return posteriors;
}

double log_likelihood(const Panel& panel, const Parameters& parameters) {
  Statistics result;
  PanelLikelihood(panel).evaluate(parameters, Order::value, Precision::full, result);
  return result.log_likelihood;
}

}  // namespace mmnl
