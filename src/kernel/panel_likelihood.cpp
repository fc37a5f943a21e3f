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
  std::vector<PassPart> parts(std::bit_floor(std::clamp<size_t>(words / (6000 + 40 * panel.items), 1, 16)));
  for (size_t index = 1; index < parts.size(); ++index) {
    const auto cut = std::lower_bound(panel.starts.begin(), panel.starts.end(), words * index / parts.size());
    parts[index - 1].last = parts[index].first = cut - panel.starts.begin();
  }
  parts.back().last = panel.persons();
  return parts;
}

void widen_range(UtilityRange& range, const Parameters& parameters, size_t first_lane) {
  const size_t components = parameters.components();
  const std::span<const double> utilities = parameters[Block::utilities];
  if (utilities.empty()) return;
  std::array<double, kMaxComponents> low;   // NOLINT(*-member-init)
  std::array<double, kMaxComponents> high;  // NOLINT(*-member-init)
  std::copy_n(utilities.begin(), components, low.begin());
  std::copy_n(utilities.begin(), components, high.begin());
  for (size_t start = 0; start < utilities.size(); start += components) {
    for (size_t k = 0; k < components; ++k) {
      low[k] = std::min(low[k], utilities[start + k]);
      high[k] = std::max(high[k], utilities[start + k]);
    }
  }
  for (size_t k = 0; k < components; ++k) {
    range.middles[first_lane + k] = (low[k] + high[k]) / 2;
    range.spread = std::max(range.spread, high[k] - low[k]);
  }
}

// Weights far from 1 can overflow a float's sums, or vanish in them.
bool within_float_range(const Evaluation& mixture) {
  const Statistics& result = *mixture.result;
  const auto moderate = [](double size) { return size > 1e-15 && size < 1e25; };
  return moderate(-result.log_likelihood) &&
         moderate(std::accumulate(result.members.begin(), result.members.end(), 0.0));
}

// Runs a pass in the narrowest vectors that hold it. Each way says whether its numbers were wide enough.
class PassChooser {
 public:
  PassChooser(const Panel& panel, PassMemory& memory, std::span<const Evaluation> mixtures, Order order,
              Posteriors* posteriors)
      : panel_(panel), memory_(memory), mixtures_(mixtures), order_(order), posteriors_(posteriors) {
    for (const Evaluation& mixture : mixtures) {
      widen_range(range_, *mixture.parameters, lanes_);
      lanes_ += lanes_for(mixture.parameters->components());
    }
  }

  bool in_floats() { return run_floats() && std::ranges::all_of(mixtures_, within_float_range); }

  bool in_doubles() {
    if constexpr (kMostVectorBytes >= 32) {
      if (vector_bytes >= 32) return run<FourDoubles, false, 32>();
    }
    return run<FourDoubles, false, 16>();
  }

  bool in_long_doubles() { return run<OneLongDouble, false, 16>(); }

 private:
  bool run_floats() {
    if constexpr (kMostVectorBytes >= 64) {
      if (vector_bytes >= 64 && lanes_ > 8)
        return lanes_ <= 16 ? run<SixteenFloats, true, 64>() : run<SixteenFloats, false, 64>();
    }
    if constexpr (kMostVectorBytes >= 32) {
      if (vector_bytes >= 32 && lanes_ <= 4) return run<FourFloats, true, 32>();
      if (vector_bytes >= 32)
        return lanes_ <= 8 ? run<EightFloats, true, 32>() : run<EightFloats, false, 32>();
    }
    return run<FourFloats, false, 16>();
  }

  template <class L, bool OneBlock, size_t Bytes>
  bool run() {
    return range_.spread <= L::kMaxSpread &&
           Pass<L, OneBlock, Bytes>(panel_, memory_, mixtures_, range_, order_, posteriors_).run();
  }

  const Panel& panel_;
  PassMemory& memory_;
  std::span<const Evaluation> mixtures_;
  Order order_;
  Posteriors* posteriors_;
  UtilityRange range_;
  size_t lanes_ = 0;
};

}  // namespace

size_t mixtures_per_pass(const Layout& layout) {
  return layout.traits > 0 ? 1 : std::max<size_t>(1, SixteenFloats::kCount / lanes_for(layout.components));
}

PanelLikelihood::PanelLikelihood(const Panel& panel, Ties ties)
    : panel_(panel), memory_(std::make_unique<PassMemory>(PassMemory{cut_into_parts(panel), {}, {}, ties})) {}

PanelLikelihood::~PanelLikelihood() = default;

void PanelLikelihood::fix_memberships(Buffer<double> memberships) {
  memory_->memberships = std::move(memberships);
}

void PanelLikelihood::run(const Evaluation& mixture, Order order, Precision precision,
                          Posteriors* posteriors) {
  PassChooser pass(panel_, *memory_, {&mixture, 1}, order, posteriors);
  if (precision == Precision::single && pass.in_floats()) return;
  if (!pass.in_doubles()) pass.in_long_doubles();
}

void PanelLikelihood::evaluate(const Parameters& parameters, Order order, Precision precision,
                               Statistics& result) {
  run({&parameters, &result}, order, precision, nullptr);
}

void PanelLikelihood::evaluate_together(std::span<const Evaluation> mixtures, Order order) {
  if (!memory_->has_long_person) {
    const auto is_long = [](uint32_t start, uint32_t end) { return end - start > 200'000; };
    memory_->has_long_person = std::ranges::adjacent_find(panel_.starts, is_long) != panel_.starts.end();
  }
  const bool can_share = vector_bytes >= 32 && !*memory_->has_long_person;
  while (!mixtures.empty()) {
    const size_t held = mixtures_per_pass(mixtures[0].parameters->layout) * vector_bytes / 64;
    const size_t count = can_share ? std::clamp<size_t>(held, 1, mixtures.size()) : 1;
    const std::span<const Evaluation> part = std::exchange(mixtures, mixtures.subspan(count)).first(count);
    if (count > 1 && PassChooser(panel_, *memory_, part, order, nullptr).in_floats()) continue;
    for (const Evaluation& mixture : part) run(mixture, order, Precision::single, nullptr);
  }
}

Posteriors PanelLikelihood::posteriors(const Parameters& parameters, Precision precision) {
  require_memory(static_cast<double>(panel_.persons() * (parameters.components() + 1) * sizeof(double)),
                 "listing every membership");
  Posteriors posteriors;
  posteriors.memberships.resize(panel_.persons() * parameters.components());
  posteriors.log_likelihoods.resize(panel_.persons());
  Statistics unused;
  run({&parameters, &unused}, Order::value, precision, &posteriors);
  return posteriors;
}

double log_likelihood(const Panel& panel, const Parameters& parameters) {
  Statistics result;
  PanelLikelihood(panel).evaluate(parameters, Order::value, Precision::full, result);
  return result.log_likelihood;
}

}  // namespace mmnl
