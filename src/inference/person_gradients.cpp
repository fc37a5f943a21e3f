#include "inference/person_gradients.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <numeric>

#include "base/pacer.h"
#include "base/threads.h"
#include "base/vectorised.h"
#include "kernel/person_likelihood.h"
#include "summary/layers.h"

namespace mmnl {
namespace {

// The kernel's cells are the rows of the parameters, with that of the ballots after the items.
size_t row_of_cell(size_t cell, const Layout& layout) {
  return cell < layout.items ? cell : cell > layout.items ? cell - 1 : layout.rows();
}

template <class L>
struct CellSums {
  typename L::V inverse;  // of the kernel's diagonal
  typename L::V own;      // one person's part of that diagonal
  typename L::V doubt;
  typename L::V scatter;
};

}  // namespace

// Runs the kernel on one person at a time, for one block of components.
template <class L>
class People::Reader {
  using V = typename L::V;
  using T = typename L::Scalar;

 public:
  Reader(const People& people, size_t first_component, bool with_diagonals)
      : people_(people),
        layout_(people.parameters_.layout),
        first_(first_component),
        lanes_(std::min(L::kCount, layout_.components - first_)),
        shares_(people.parameters_.shares()),
        table_(table_memory_.hold<L>(2 * (layout_.rows() + 1))),
        person_(term_memory_, layout_.items, layout_.features > 0, with_diagonals,
                people.range_.second - people.range_.first) {
    const double middle = std::midpoint(people.range_.first, people.range_.second);
    std::fill_n(table_, 2 * (layout_.rows() + 1), V{});
    std::array<long double, L::kCount> totals{};
    for (size_t row = 0; row < layout_.items + layout_.features; ++row) {
      poll_at(row);
      const bool is_item = row < layout_.items;
      V& cell = table_[2 * (is_item ? row : row + 1)];
      cell = lanes_of(&people.parameters_.values[row * layout_.components], is_item ? middle : 0);
      if (!is_item) continue;
      cell = L::exp(cell);
      for (size_t lane = 0; lane < L::kCount; ++lane) totals[lane] += L::get(cell, lane);
    }
    std::ranges::copy(totals, reinterpret_cast<T*>(table_ + 2 * layout_.items));
  }

  // Fills the terms with one person's derivatives, times their memberships. A cell's first term holds all of
  // its gradient.
  void read(size_t index) {
    const Panel& panel = people_.panel();
    const size_t first = first_layer(index);
    const size_t last = first_layer(index + 1);
    weight_ = std::accumulate(panel.weights.data() + first, panel.weights.data() + last, 0.0);
    variance_weight_ = (last == first + 1 ? panel.variance_weight(first) : weight_ * weight_) *
                       (index < people_.inclusions_.size() ? people_.inclusions_[index] : 1);
    Terms<L>& own = person_.terms;
    own.clear();
    membership_ = of_ballots_ = V{};
    answer_terms_ = 0;
    if (weight_ == 0) return;
    for (size_t layer = first; layer < last; ++layer) {
      constexpr double kCertain = 1;
      V factor =
          lanes_of(layout_.components > 1 ? &people_.memberships_[layer * layout_.components] : &kCertain);
      // Its square would be a slow subnormal.
      factor = factor > L::all(1e-10F) ? factor * static_cast<T>(panel.weights[layer] / weight_) : V{};
      membership_ += factor;
      const size_t begin = own.size;
      person_.add_rows(panel.words_of(layer), {table_});
      for (size_t term = begin; term < own.size; ++term) {
        table_[2 * own.cells[term] + 1] += factor * own.gradients[term];
        if (own.with_diagonals) own.diagonals[term] *= factor;
      }
    }
    of_ballots_ = table_[2 * layout_.items + 1];
    for (size_t term = 0; term < own.size; ++term)
      own.gradients[term] = std::exchange(table_[2 * own.cells[term] + 1], V{});
    answer_terms_ = own.size;
    if (layout_.components > 1 && !people_.are_placed_) add_population_terms(first);
    pacer_.advance(own.size + 1);
  }

  // Most people are sure not to be in most components, whose answers then add nothing.
  void list_entries(PersonGradient& gradient) const {
    constexpr double kFaintest = L::kSingle ? 1e-3 : 1e-9;
    const Terms<L>& own = person_.terms;
    gradient.variance_weight = variance_weight_;
    for (size_t lane = 0; lane < lanes_; ++lane) {
      const auto* values = reinterpret_cast<const T*>(own.gradients) + lane;
      size_t size = gradient.entries.size();
      const size_t begin = L::get(membership_, lane) > kFaintest ? 0 : answer_terms_;
      gradient.entries.resize(size + own.size - begin);
      for (size_t term = begin; term < own.size; ++term) {
        const auto value = static_cast<double>(values[term * L::kCount]);
        gradient.entries[size] = {row_of_cell(own.cells[term], layout_) * layout_.components + first_ + lane,
                                  value};
        size += value != 0 ? 1 : 0;
      }
      gradient.entries.resize(size);
    }
  }

  void start_squares(const Buffer<double>& diagonal, CellSums<L>* sums) const {
    for (size_t cell = 0; cell <= layout_.rows(); ++cell) {
      poll_at(cell);
      sums[cell].inverse = sums[cell].own = sums[cell].doubt = sums[cell].scatter = V{};
      if (cell == layout_.items) continue;
      sums[cell].inverse =
          1 / L::max(lanes_of(&diagonal[row_of_cell(cell, layout_) * layout_.components]), L::all(1e-10F));
    }
  }

  // Returns the person's leverage.
  float add_squares(CellSums<L>* sums) const {
    const Item* cells = person_.terms.cells;
    const V* gradients = person_.terms.gradients;
    const V* diagonals = person_.terms.diagonals;
    const size_t size = person_.terms.size;
    const V doubt = static_cast<T>(people_.are_placed_ ? 0 : weight_) * (1 - membership_) /
                    L::max(membership_, L::all(1e-10F));
    const auto scatter = static_cast<T>(variance_weight_);
    const bool has_ballots = any_above<L>(of_ballots_ * of_ballots_, V{});
    V leverage{};
    for (size_t term = 0; term < size; ++term) {
      CellSums<L>& cell = sums[cells[term]];
      V square = gradients[term];
      square *= has_ballots ? square + 2 * of_ballots_ * score_of(cells[term]) : square;
      cell.doubt += doubt * square;
      cell.scatter += scatter * square;
      leverage = L::max(leverage, (cell.own += diagonals[term]) * cell.inverse);
    }
    for (size_t term = 0; term < size; ++term) sums[cells[term]].own = V{};
    return static_cast<float>(weight_ * L::get(L::max_across(leverage), 0));
  }

  void spread_ballots(CellSums<L>* sums) const {
    for (size_t item = 0; item < layout_.items; ++item) {
      const V square = score_of(item) * score_of(item);
      sums[item].doubt += square * sums[layout_.items].doubt;
      sums[item].scatter += square * sums[layout_.items].scatter;
    }
  }

  [[nodiscard]] bool is_exact() const { return person_.is_exact(); }

 private:
  // This block's part of a row of numbers, one for each component.
  [[nodiscard]] V lanes_of(const double* row, double origin = 0) const {
    return in_lanes(
        [&](size_t lane) { return lane < lanes_ ? static_cast<T>(row[first_ + lane] - origin) : 0; },
        std::make_index_sequence<L::kCount>());
  }
  [[nodiscard]] V score_of(size_t cell) const {
    return cell < layout_.items ? table_[2 * cell] / table_[2 * layout_.items] : V{};
  }

  template <class Value, size_t... Lane>
  static V in_lanes(const Value& value, std::index_sequence<Lane...> /*lanes*/) {
    return V{value(Lane)...};
  }

  [[nodiscard]] size_t first_layer(size_t index) const {
    const std::vector<uint32_t>& ends = people_.layer_ends_;
    const size_t named = std::min(index, ends.size());
    return index - named + (named == 0 ? 0 : ends[named - 1]);
  }

  // The gradient by the trait effects and the log shares: a trait, or 1, times what the answers added to the
  // person's probability of each component.
  void add_population_terms(size_t person) {
    const V before =
        lanes_of(layout_.traits == 0 ? shares_.data() : &people_.by_traits_[person * layout_.components]);
    const Panel& panel = people_.panel();
    person_.terms.make_room(layout_.traits + 1);
    for (size_t trait = panel.traits > 0 ? 0 : layout_.traits; trait <= layout_.traits; ++trait) {
      const auto value = static_cast<T>(trait < layout_.traits ? panel.trait_of(person, trait) : 1);
      person_.terms.add(static_cast<Item>(layout_.items + 1 + layout_.features + trait),
                        value * (membership_ - before), value * value * membership_);
    }
  }

  const People& people_;
  Layout layout_;
  size_t first_;
  size_t lanes_;
  std::vector<double> shares_;
  LaneMemory table_memory_;
  V* table_;
  TermMemory term_memory_;
  PersonLikelihood<L> person_;
  // Of the person who was read last.
  alignas(sizeof(V)) V membership_{};
  V of_ballots_{};
  double weight_ = 0;
  double variance_weight_ = 0;
  size_t answer_terms_ = 0;  // those before the population's
  Pacer pacer_;
};

Buffer<double> memberships_by_traits(const Panel& panel, const Parameters& parameters) {
  const Panel silent{.traits = panel.traits,
                     .named = panel.named,
                     .words = {},
                     .starts = Buffer<uint32_t>(panel.persons() + 1, 0),
                     .weights = panel.weights,
                     .trait_values = panel.trait_values};
  return PanelLikelihood(silent).posteriors(parameters, Precision::full).memberships;
}

People::People(const Evidence& evidence, const Reading& reading, const Parameters& parameters,
               std::span<const double> inclusions)
    : read_(evidence.panel, reading),
      parameters_(parameters),
      count_(evidence.panel.persons()),
      are_placed_(reading.kind == Reading::Kind::placed),
      suits_floats_(evidence.counts.rows > 1 && evidence.counts.rows < 1e12),
      inclusions_(inclusions) {
  if (panel().persons() > count_) in_layers(evidence.panel, &layer_ends_);
  if (parameters.components() > 1)
    memberships_ = read_.likelihood.posteriors(parameters, Precision::single).memberships;
  if (parameters.layout.traits > 0) by_traits_ = memberships_by_traits(panel(), parameters);
  const auto [low, high] = std::ranges::minmax(parameters[Block::utilities]);
  range_ = {low, high};
}

// work<L>() says whether L's numbers were wide enough.
template <class Work>
void People::in_narrowest_lanes(Precision precision, const Work& work) const {
  const auto run_as = [&]<class L>() {
    return range_.second - range_.first <= L::kMaxSpread && work.template operator()<L>();
  };
  if (precision == Precision::single && suits_floats_ &&
      (parameters_.components() <= FourFloats::kCount ? run_as.template operator()<FourFloats>()
                                                      : run_as.template operator()<EightFloats>()))
    return;
  if (!run_as.template operator()<FourDoubles>()) work.template operator()<OneLongDouble>();
}

size_t People::parts_for(size_t sums) const {
  return std::bit_floor(std::clamp<size_t>(panel().words.size() / (15'000 + 40 * sums), 1, 8));
}

template <class L>
bool People::sum_squares(const Buffer<double>& diagonal, PersonSquares& squares) const {
  const Layout& layout = parameters_.layout;
  const size_t cells = layout.rows() + 1;
  std::vector<LaneMemory> parts(parts_for(cells / 2));
  require_memory(static_cast<double>(parts.size() * cells * 6 * sizeof(typename L::V)),
                 "finding standard errors");
  squares = {Buffer<double>(layout.size(), 0.0), Buffer<double>(layout.size(), 0.0),
             Buffer<float>(count_, 0)};
  std::atomic<bool> is_exact = true;
  for (size_t first = 0; first < layout.components; first += L::kCount) {
    parallel_for(parts.size(), [&](size_t part) {
      vectorised([&] {
        Reader<L> reader(*this, first, true);
        auto* sums = reinterpret_cast<CellSums<L>*>(parts[part].hold<L>(4 * cells));
        reader.start_squares(diagonal, sums);
        for (size_t index = count_ * part / parts.size(); index < count_ * (part + 1) / parts.size();
             ++index) {
          reader.read(index);
          squares.leverages[index] = std::max(squares.leverages[index], reader.add_squares(sums));
        }
        reader.spread_ballots(sums);
        if (!reader.is_exact()) is_exact = false;
      });
    });
    for (LaneMemory& part : parts) {
      poll();
      const auto* sums = reinterpret_cast<const CellSums<L>*>(part.as<L>());
      for (size_t row = 0; row < layout.rows(); ++row) {
        const CellSums<L>& own = sums[row < layout.items ? row : row + 1];
        for (size_t k = first; k < std::min(layout.components, first + L::kCount); ++k) {
          squares.doubt[row * layout.components + k] += static_cast<double>(L::get(own.doubt, k - first));
          squares.scatter[row * layout.components + k] += static_cast<double>(L::get(own.scatter, k - first));
        }
      }
    }
  }
  return is_exact;
}

PersonSquares People::squares(const Buffer<double>& diagonal) const {
  PersonSquares squares;
  in_narrowest_lanes(Precision::single, [&]<class L>() { return sum_squares<L>(diagonal, squares); });
  return squares;
}

void People::for_each_gradient(size_t parts, Precision precision, const std::function<void()>& start,
                               const std::function<void(const PersonGradient&)>& visit) const {
  const Layout& layout = parameters_.layout;
  in_narrowest_lanes(precision, [&]<class L>() {
    start();
    std::atomic<bool> is_exact = true;
    const auto visit_part = [&](size_t part) {
      std::vector<std::unique_ptr<Reader<L>>> readers;
      for (size_t first = 0; first < layout.components; first += L::kCount)
        readers.push_back(std::make_unique<Reader<L>>(*this, first, false));
      PersonGradient gradient{part, 0, {}};
      for (size_t index = count_ * part / parts; index < count_ * (part + 1) / parts; ++index) {
        gradient.entries.clear();
        for (const auto& reader : readers) {
          reader->read(index);
          reader->list_entries(gradient);
        }
        visit(gradient);
      }
      for (const auto& reader : readers) {
        if (!reader->is_exact()) is_exact = false;
      }
    };
    parallel_for(parts, [&](size_t part) { vectorised([&] { visit_part(part); }); });
    return is_exact.load();
  });
}

}  // namespace mmnl
