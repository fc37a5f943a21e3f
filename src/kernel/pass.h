#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/threads.h"
#include "base/vectorised.h"
#include "kernel/person_likelihood.h"
#include "kernel/population.h"

namespace mmnl {

// A run of persons with sums of its own.
struct PassPart {
  size_t first = 0;
  size_t last = 0;
  bool is_exact = true;
  std::vector<PopulationSums> populations;  // one for each mixture
  LaneMemory table;                         // with the sums of the gradients in its free cells
  LaneMemory diagonals;
  TermMemory terms;
};

// What passes over one panel reuse.
struct PassMemory {
  std::vector<PassPart> parts;
  LaneMemory weights;
  Buffer<double> memberships;  // if they are fixed
  Ties ties;
  std::optional<bool> has_long_person = {};  // whose terms would take too much room in shared passes
};

// Each component's utilities, centred on the middle of their range, have the most room in exp().
struct UtilityRange {
  std::array<double, kMaxComponents> middles{};  // by lane
  double spread = 0;
};

// The driver: one pass, with the components laid across blocks of L's lanes. It fills a Table for each block,
// takes each person through PersonLikelihood and Population, and adds up their terms by membership.
// Knowing that one block holds all the components saves much of each person's work. That block may hold
// several mixtures, which then share the pass. It is compiled for vectors of `Bytes`.
template <class L, bool OneBlock, size_t Bytes>
class Pass {
  using V = typename L::V;
  using T = typename L::Scalar;

 public:
  Pass(const Panel& panel, PassMemory& memory, std::span<const Evaluation> mixtures,
       const UtilityRange& range, Order order, Posteriors* posteriors)
      : panel_(panel),
        parts_(memory.parts),
        fixed_(memory.memberships),
        ties_(memory.ties),
        mixtures_(mixtures),
        layout_(mixtures[0].parameters->layout),
        range_(range),
        order_(order),
        posteriors_(posteriors),
        components_(layout_.components),
        items_(layout_.items),
        rows_(items_ + layout_.features),
        stride_(rows_ + 1),
        weights_(memory.weights.hold<L>(blocks() * stride_)) {}

  // Says whether L's numbers were wide enough.
  bool run() {
    parallel_slices(rows_, kRowsPerTask, [&](size_t first, size_t last) {
      with_vectors_of<Bytes>([&] { fill_weights(first, last); });
    });
    with_vectors_of<Bytes>([&] { fill_totals(); });
    parallel_for(parts_.size(),
                 [&](size_t index) { with_vectors_of<Bytes>([&] { sum_part(parts_[index]); }); });
    for (size_t number = 0; number < mixtures_.size(); ++number) gather_population(number);
    parallel_slices(order_ == Order::value ? 0 : rows_, kRowsPerTask, [&](size_t first, size_t last) {
      with_vectors_of<Bytes>([&] { gather_derivatives(first, last); });
    });
    return std::all_of(parts_.begin(), parts_.end(), [](const PassPart& part) { return part.is_exact; });
  }

 private:
  static constexpr size_t kRowsPerTask = 2048;
  static constexpr size_t kCachedBytes = size_t{256} << 10;
  static constexpr size_t kBatchPersons = Population<L, OneBlock>::kBatchPersons;
  static constexpr size_t kBatchTerms = 256;
  static constexpr size_t kMaxSlots = kBatchPersons + (OneBlock ? 0 : kMaxComponents / L::kCount);

  // One slot for each person and block.
  struct Batch {
    size_t first;
    size_t persons;
    V values[kMaxSlots];   // NOLINT(*-avoid-c-arrays): log-likelihoods, and then the people in each component
    V factors[kMaxSlots];  // NOLINT(*-avoid-c-arrays): of the likelihoods, that those logs leave out
    std::array<size_t, kMaxSlots> term_ends;
  };

  [[nodiscard]] size_t blocks() const { return OneBlock ? 1 : (components_ + L::kCount - 1) / L::kCount; }
  [[nodiscard]] size_t lanes_in(size_t block) const {
    return std::min(L::kCount, components_ - block * L::kCount);
  }
  // The cell for the items' sum lies between the items and the features.
  [[nodiscard]] size_t cell_of(size_t row) const { return row < items_ ? row : row + 1; }

  // Calls visit(mixture, component, lane) for the first component that each mixture has in the block.
  template <class Visit>
  void for_each_mixture(size_t block, const Visit& visit) const {
    for (size_t number = 0; number < mixtures_.size(); ++number)
      visit(mixtures_[number], block * L::kCount, number * lanes_for(components_));
  }

  void fill_weights(size_t first, size_t last) {
    for (size_t block = 0; block < blocks(); ++block) {
      const size_t lanes = lanes_in(block);
      V* weights = weights_ + block * stride_;
      for (size_t row = first; row < last; ++row) weights[cell_of(row)] = V{};
      for_each_mixture(block, [&](const Evaluation& mixture, size_t k, size_t lane) {
        const double* middles = &range_.middles[k + lane];
        for (size_t row = first; row < last; ++row) {
          const double* values = &mixture.parameters->values[row * components_ + k];
          T* centred = reinterpret_cast<T*>(weights + cell_of(row)) + lane;
          for (size_t own = 0; own < lanes; ++own)
            centred[own] = static_cast<T>(values[own] - (row < items_ ? middles[own] : 0));
        }
      });
      for (size_t item = first; item < std::min(last, items_); ++item) weights[item] = L::exp(weights[item]);
    }
  }

  // Kahan's sum, because ballots subtract from it.
  void fill_totals() {
    for (size_t block = 0; block < blocks(); ++block) {
      V* weights = weights_ + block * stride_;
      V total{};
      V excess{};
      for (size_t item = 0; item < items_; ++item) {
        const V addend = weights[item] - excess;
        const V sum = total + addend;
        excess = (sum - total) - addend;
        total = sum;
      }
      weights[items_] = total;
    }
  }

  void sum_part(PassPart& part) const {
    const size_t cells = blocks() * stride_;
    V* table = part.table.hold<L>(2 * cells);
    for (size_t cell = 0; cell < cells; ++cell) {
      poll_at(cell);
      table[2 * cell] = weights_[cell];
      table[2 * cell + 1] = V{};
    }
    if (order_ >= Order::diagonal) std::fill_n(part.diagonals.hold<L>(cells), cells, V{});
    PersonLikelihood<L> person(part.terms, items_, rows_ > items_, order_ == Order::diagonal, range_.spread,
                               ties_);
    part.populations.resize(std::max(part.populations.size(), mixtures_.size()));
    Population<L, OneBlock> population(panel_, *mixtures_[0].parameters, posteriors_, part.populations[0]);
    for (size_t number = 1; number < mixtures_.size(); ++number)
      population.add_rival(*mixtures_[number].parameters, number);
    const Terms<L>& terms = person.terms;
    Batch batch;  // NOLINT(*-member-init): each step fills what the next reads
    size_t unpolled = 0;
    for (batch.first = part.first; batch.first < part.last; batch.first += batch.persons) {
      read_rows(part, person, batch);
      fixed_.empty() ? population.weigh(batch.first, batch.persons, batch.values, batch.factors)
                     : population.weigh_by(fixed_, batch.first, batch.persons, batch.values, batch.factors);
      if (order_ == Order::gradient) scatter<false>(batch, terms, part);
      if (order_ == Order::diagonal) scatter<true>(batch, terms, part);
      if ((unpolled += terms.size) > 8192) {
        poll();
        unpolled = 0;
      }
    }
    for (size_t number = 0; number < mixtures_.size(); ++number)
      population.finish(number, part.populations[number]);
    part.is_exact = person.is_exact();
  }

  void read_rows(PassPart& part, PersonLikelihood<L>& likelihood, Batch& batch) const {
    likelihood.terms.clear();
    size_t person = batch.first;
    size_t slot = 0;
    for (; slot < kBatchPersons && likelihood.terms.size < kBatchTerms && person < part.last; ++person) {
      if (blocks() * stride_ * sizeof(V) > kCachedBytes && person + 1 < part.last) prefetch(person + 1, part);
      for (size_t block = 0; block < blocks(); ++block, ++slot) {
        const auto [product, powers] =
            likelihood.add_rows(panel_.words_of(person), {part.table.as<L>() + 2 * block * stride_});
        batch.values[slot] = product.log_scale() + powers;
        batch.factors[slot] = product.mantissa();
        batch.term_ends[slot] = likelihood.terms.size;
      }
    }
    batch.persons = person - batch.first;
  }

  // Starts to load the table cells that a person's rows will touch. Taking every word for an item is quicker
  // than telling them apart.
  // GCC drops calls to a function that only prefetches, unless it must inline it.
  [[gnu::always_inline]] void prefetch(size_t person, PassPart& part) const {
    const std::span<const Word> words = panel_.words_of(person);
    for (size_t base = 0; base < blocks() * stride_; base += stride_) {
      for (const Word word : words.first(std::min(words.size(), kBatchTerms))) {
        const size_t cell = base + std::min<size_t>(word, items_);
        __builtin_prefetch(part.table.as<L>() + 2 * cell);
        if (order_ == Order::diagonal) __builtin_prefetch(part.diagonals.as<L>() + cell);
      }
    }
  }

  template <bool WithDiagonal>
  void scatter(const Batch& batch, const Terms<L>& terms, PassPart& part) const {
    const Item* cells = terms.cells;
    const V* gradients = terms.gradients;
    const V* diagonals = terms.diagonals;
    size_t term = 0;
    for (size_t slot = 0, block = 0; slot < batch.persons * blocks(); ++slot) {
      const V members = batch.values[slot];
      V* gradient_sums = part.table.as<L>() + 2 * block * stride_ + 1;
      V* diagonal_sums = WithDiagonal ? part.diagonals.as<L>() + block * stride_ : nullptr;
      if (batch.term_ends[slot] > 100'000) poll();
      for (const size_t end = batch.term_ends[slot]; term < end; ++term) {
        const size_t cell = cells[term];
        gradient_sums[2 * cell] += members * gradients[term];
        if constexpr (WithDiagonal) diagonal_sums[cell] += members * diagonals[term];
      }
      block = block + 1 == blocks() ? 0 : block + 1;
    }
  }

  void gather_population(size_t number) const {
    Statistics& result = *mixtures_[number].result;
    result.log_likelihood = 0;
    result.members.assign(components_, 0);
    for (const PassPart& part : parts_) {
      result.log_likelihood += part.populations[number].log_likelihood;
      for (size_t k = 0; k < components_; ++k) result.members[k] += part.populations[number].members[k];
    }
    const auto gather = [&](std::vector<double> PopulationSums::*sums, Buffer<double>& total) {
      total.resize(layout_.size());
      for (size_t first = rows_ * components_, cell = first; cell < total.size(); ++cell) {
        total[cell] = 0;
        for (const PassPart& part : parts_) total[cell] += (part.populations[number].*sums)[cell - first];
      }
    };
    if (order_ >= Order::gradient) gather(&PopulationSums::gradient, result.gradient);
    if (order_ >= Order::diagonal) gather(&PopulationSums::diagonal, result.diagonal);
  }

  [[nodiscard]] V sum_parts(LaneMemory PassPart::*table, size_t cell) const {
    V sum{};
    for (PassPart& part : parts_) sum += (part.*table).as<L>()[cell];
    return sum;
  }

  void gather_derivatives(size_t first, size_t last) const {
    const bool with_diagonal = order_ == Order::diagonal;
    for (size_t block = 0; block < blocks(); ++block) {
      const size_t base = block * stride_;
      const size_t lanes = lanes_in(block);
      const V ballot_gradient = sum_parts(&PassPart::table, 2 * (base + items_) + 1);
      const V ballot_diagonal = with_diagonal ? sum_parts(&PassPart::diagonals, base + items_) : V{};
      const auto store = [&](V sums, size_t row, Buffer<double> Statistics::*table) {
        for_each_mixture(block, [&](const Evaluation& mixture, size_t k, size_t lane) {
          std::copy_n(reinterpret_cast<const T*>(&sums) + lane, lanes,
                      &(mixture.result->*table)[row * components_ + k]);
        });
      };
      for (size_t row = first; row < last; ++row) {
        const size_t cell = base + cell_of(row);
        const V score = row < items_ ? weights_[cell] / weights_[base + items_] : V{};
        store(sum_parts(&PassPart::table, 2 * cell + 1) + score * ballot_gradient, row,
              &Statistics::gradient);
        if (!with_diagonal) continue;
        const V own = sum_parts(&PassPart::diagonals, cell);
        store(L::max(own - score * (ballot_gradient + score * ballot_diagonal), V{}), row,
              &Statistics::diagonal);
      }
    }
  }

  const Panel& panel_;
  std::vector<PassPart>& parts_;
  const Buffer<double>& fixed_;
  Ties ties_;
  std::span<const Evaluation> mixtures_;
  const Layout& layout_;
  const UtilityRange& range_;
  Order order_;
  Posteriors* posteriors_;
  size_t components_;
  size_t items_;
  size_t rows_;  // of the parameters that have a cell: items and features
  size_t stride_;
  V* weights_;
};

}  // namespace mmnl
