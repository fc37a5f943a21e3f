#include "inference/person_gradients.h"

#include <algorithm>
#include <numeric>

#include "base/pacer.h"
#include "base/vectorised.h"
#include "kernel/person_likelihood.h"
#include "summary/layers.h"

namespace mmnl {
namespace {

// Runs the kernel on one person at a time, and merges their terms by row of the parameters.
template <class L>
class GradientReader {
  using V = typename L::V;
  using T = typename L::Scalar;

 public:
  GradientReader(const Parameters& parameters, double middle, double spread)
      : layout_(parameters.layout),
        stride_(2 * (layout_.items + 1 + layout_.features)),
        places_(layout_.rows() + 1, kUnseen),
        person_(term_memory_, layout_.items, layout_.features > 0, false, spread) {
    const size_t lanes = (layout_.components + L::kCount - 1) / L::kCount * L::kCount;
    V* tables = table_memory_.hold<L>(lanes / L::kCount * stride_);
    for (size_t lane = 0; lane < lanes; ++lane) {
      const size_t k = std::min(lane, layout_.components - 1);
      const auto cell = [&](size_t index) -> T& {
        return reinterpret_cast<T*>(tables + lane / L::kCount * stride_ + 2 * index)[lane % L::kCount];
      };
      cell(layout_.items) = 0;
      for (size_t item = 0; item < layout_.items; ++item) {
        poll_at(item);
        cell(layout_.items) += cell(item) = std::exp(T{parameters.at(item, k) - middle});
      }
      for (size_t row = layout_.items; row < layout_.items + layout_.features; ++row)
        cell(row + 1) = parameters.at(row, k);
    }
  }

  void clear(PersonGradient& gradient) {
    for (const uint32_t row : gradient.rows) places_[row] = kUnseen;
    gradient.rows.clear();
    gradient.values.clear();
  }

  // Adds each component's gradient of these rows, times its factor.
  void add(std::span<const Word> words, const double* factors, PersonGradient& gradient) {
    const size_t components = layout_.components;
    const Terms<L>& terms = person_.terms;
    for (size_t first = 0; first < components; first += L::kCount) {
      person_.terms.clear();
      person_.add_rows(words, {table_memory_.as<L>() + first / L::kCount * stride_});
      for (const Item cell : std::span(terms.cells, terms.size)) {
        if (places_[row_of(cell)] != kUnseen) continue;
        places_[row_of(cell)] = static_cast<uint32_t>(gradient.rows.size());
        gradient.rows.push_back(row_of(cell));
      }
      gradient.values.resize(gradient.rows.size() * components);
      for (size_t term = 0; term < terms.size; ++term) {
        double* sums = &gradient.values[places_[row_of(terms.cells[term])] * components];
        for (size_t k = first; k < std::min(components, first + L::kCount); ++k)
          sums[k] += factors[k] * static_cast<double>(L::get(terms.gradients[term], k - first));
      }
    }
  }

 private:
  static constexpr uint32_t kUnseen = UINT32_MAX;

  [[nodiscard]] uint32_t row_of(Item cell) const {
    return cell < layout_.items   ? cell
           : cell > layout_.items ? cell - 1
                                  : static_cast<uint32_t>(layout_.rows());
  }

  Layout layout_;
  size_t stride_;  // from one block's Table to the next's
  std::vector<uint32_t> places_;
  LaneMemory table_memory_;
  TermMemory term_memory_;
  PersonLikelihood<L> person_;
};

// The gradient by the trait effects and the log shares: a trait, or 1, times what the answers added to the
// person's probability of each component.
void add_population_rows(const Panel& panel, size_t person, const Layout& layout, const double* before,
                         PersonGradient& gradient) {
  const bool has_traits = person < panel.named && panel.traits > 0;
  for (size_t trait = has_traits ? 0 : layout.traits; trait <= layout.traits; ++trait) {
    const double value = trait < layout.traits ? panel.trait_values[person * panel.traits + trait] : 1;
    gradient.rows.push_back(static_cast<uint32_t>(layout.items + layout.features + trait));
    for (size_t k = 0; k < layout.components; ++k)
      gradient.values.push_back(value * (gradient.membership[k] - before[k]));
  }
}

}  // namespace

Buffer<double> memberships_by_traits(const Panel& panel, const Parameters& parameters) {
  const Panel silent{.traits = panel.traits,
                     .named = panel.named,
                     .words = {},
                     .starts = Buffer<uint32_t>(panel.persons() + 1, 0),
                     .weights = panel.weights,
                     .trait_values = panel.trait_values};
  return PanelLikelihood(silent).posteriors(parameters, Precision::full).memberships;
}

People::People(const Evidence& evidence, const Reading& reading, const Parameters& parameters)
    : read_(evidence.panel, reading), are_placed_(reading.kind == Reading::Kind::placed) {
  if (panel().persons() > evidence.panel.persons()) in_layers(evidence.panel, &layer_ends_);
  if (parameters.components() > 1)
    memberships_ = read_.likelihood.posteriors(parameters, Precision::full).memberships;
}

void People::for_each_gradient(const Parameters& parameters,
                               const std::function<void(const PersonGradient&)>& visit) const {
  const Layout& layout = parameters.layout;
  const size_t components = layout.components;
  const std::vector<double> shares = parameters.shares();
  const Buffer<double> by_traits =
      layout.traits > 0 ? memberships_by_traits(panel(), parameters) : Buffer<double>();
  const auto [low, high] = std::ranges::minmax(parameters[Block::utilities]);
  const auto run = [&]<class L>(GradientReader<L>&& reader) {
    PersonGradient gradient;
    std::vector<double> factors(components);
    Pacer pacer;
    for (size_t index = 0, first = 0, last = 0; first < panel().persons(); ++index, first = last) {
      last = index < layer_ends_.size() ? layer_ends_[index] : first + 1;
      gradient.weight = std::accumulate(panel().weights.data() + first, panel().weights.data() + last, 0.0);
      if (gradient.weight == 0) continue;
      gradient.variance_weight =
          last == first + 1 ? panel().variance_weight(first) : gradient.weight * gradient.weight;
      gradient.membership.assign(components, 0);
      reader.clear(gradient);
      for (size_t layer = first; layer < last; ++layer) {
        for (size_t k = 0; k < components; ++k) {
          gradient.membership[k] += factors[k] = panel().weights[layer] / gradient.weight *
                                                 (components == 1 ? 1 : memberships_[layer * components + k]);
        }
        vectorised([&] { reader.add(panel().words_of(layer), factors.data(), gradient); });
      }
      if (components > 1 && !are_placed_)
        add_population_rows(panel(), first, layout,
                            by_traits.empty() ? shares.data() : &by_traits[first * components], gradient);
      visit(gradient);
      pacer.advance(gradient.values.size() + 1);
    }
  };
  if (high - low <= FourDoubles::kMaxSpread) {
    run(GradientReader<FourDoubles>(parameters, (low + high) / 2, high - low));
  } else {
    run(GradientReader<OneLongDouble>(parameters, (low + high) / 2, high - low));
  }
}

}  // namespace mmnl
