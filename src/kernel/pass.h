#pragma once

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "base/threads.h"
#include "base/vectorised.h"
#include "kernel/panel_likelihood.h"
#include "kernel/row_terms.h"

namespace mmnl {

// A run of persons with sums of its own.
struct PassPart {
  size_t first = 0;
  size_t last = 0;
  double log_likelihood = 0;
  std::array<double, kMaxComponents> members{};
  LaneMemory pairs;  // each item's weight beside the sum of its slopes: one cache miss fetches both
  LaneMemory bends;
  TermMemory terms;
};

// What passes over one panel reuse.
struct PassMemory {
  std::vector<PassPart> parts;
  LaneMemory weights;
};

// Each component's utilities, centred on the middle of their range, have the most room in exp().
struct UtilityRange {
  std::array<double, kMaxComponents> middles{};
  double spread = 0;
};

// One pass, with the components laid across blocks of L's lanes. Tables hold one block after another, each
// with a place for every item and one more for what concerns them all.
// Knowing that one block holds them all saves much of each person's work.
template <class L, bool OneBlock>
class Pass {
  using V = typename L::V;
  using T = typename L::Scalar;

 public:
  Pass(const Panel& panel, PassMemory& memory, const Mixture& mixture, const UtilityRange& range, Order order,
       Posteriors* posteriors)
      : panel_(panel),
        parts_(memory.parts),
        mixture_(mixture),
        range_(range),
        order_(order),
        posteriors_(posteriors),
        components_(mixture.components()),
        items_(mixture.items()),
        stride_(items_ + 1),
        weights_(memory.weights.hold<L>(blocks() * stride_ + blocks())),
        log_shares_(weights_ + blocks() * stride_) {}

  void run(Statistics& result) {
    parallel_slices(items_, kItemsPerTask,
                    [&](size_t first, size_t last) { vectorised([&] { fill_weights(first, last); }); });
    vectorised([&] { fill_totals(); });
    parallel_for(parts_.size(), [&](size_t index) { vectorised([&] { sum_part(parts_[index]); }); });

    result.log_likelihood = 0;
    result.members.assign(components_, 0);
    for (const PassPart& part : parts_) {
      result.log_likelihood += part.log_likelihood;
      for (size_t k = 0; k < components_; ++k) result.members[k] += part.members[k];
    }
    if (order_ == Order::value) return;
    result.gradient.resize(items_ * components_);
    if (order_ == Order::curvature) result.curvature.resize(items_ * components_);
    parallel_slices(items_, kItemsPerTask, [&](size_t first, size_t last) {
      vectorised([&] { gather_derivatives(first, last, result); });
    });
  }

 private:
  static constexpr size_t kItemsPerTask = 8192;
  static constexpr size_t kCachedBytes = size_t{256} << 10;
  // Persons go through each step in batches, so that the processor can overlap their long chains of
  // arithmetic.
  static constexpr size_t kBatchPersons = 16;
  static constexpr size_t kBatchTerms = 256;
  static constexpr size_t kMaxSlots = kBatchPersons + (OneBlock ? 0 : kMaxComponents / L::kCount);

  struct PairedWeights {
    const V* pairs;
    V operator[](size_t item) const { return pairs[2 * item]; }
  };
  using Terms = RowTerms<L, PairedWeights>;

  // One slot for each person and block.
  struct Batch {
    size_t first;
    size_t persons;
    V values[kMaxSlots];  // NOLINT(*-avoid-c-arrays): log-likelihoods, and then the people in each component
    typename Terms::Chance chances[kMaxSlots];  // NOLINT(*-avoid-c-arrays)
    std::array<size_t, kMaxSlots> term_ends;
  };

  [[nodiscard]] size_t blocks() const { return OneBlock ? 1 : (components_ + L::kCount - 1) / L::kCount; }
  static T* scalars(V* lanes) { return reinterpret_cast<T*>(lanes); }
  [[nodiscard]] size_t lanes_in(size_t block) const {
    return std::min(L::kCount, components_ - block * L::kCount);
  }

  void fill_weights(size_t first, size_t last) {
    for (size_t block = 0; block < blocks(); ++block) {
      const size_t k = block * L::kCount;
      const size_t lanes = lanes_in(block);
      V* weights = weights_ + block * stride_;
      for (size_t item = first; item < last; ++item) {
        const double* utilities = &mixture_.utilities[item * components_ + k];
        T* centred = scalars(weights + item);
        for (size_t lane = 0; lane < L::kCount; ++lane) {
          centred[lane] = lane < lanes ? static_cast<T>(utilities[lane] - range_.middles[k + lane]) : 0;
        }
      }
      for (size_t item = first; item < last; ++item) weights[item] = L::exp(weights[item]);
    }
  }

  void fill_totals() {
    for (size_t block = 0; block < blocks(); ++block) {
      V* weights = weights_ + block * stride_;
      // Kahan's sum, because ballots subtract from it.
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
    for (size_t k = 0; k < blocks() * L::kCount; ++k) {
      scalars(log_shares_)[k] = static_cast<T>(std::log(k < components_ ? mixture_.shares[k] : 0));
    }
  }

  void sum_part(PassPart& part) const {
    part.log_likelihood = 0;
    part.members.fill(0);
    const size_t cells = blocks() * stride_;
    V* pairs = part.pairs.hold<L>(2 * cells);
    for (size_t cell = 0; cell < cells; ++cell) {
      poll_at(cell);
      pairs[2 * cell] = weights_[cell];
      pairs[2 * cell + 1] = V{};
    }
    if (order_ >= Order::curvature) std::fill_n(part.bends.hold<L>(cells), cells, V{});
    Terms terms(part.terms, items_, order_ == Order::curvature, range_.spread);
    Batch batch;  // NOLINT(*-member-init): each step fills what the next reads
    size_t unpolled = 0;
    for (batch.first = part.first; batch.first < part.last; batch.first += batch.persons) {
      score_rows(part, terms, batch);
      weigh_components(batch, part);
      if (order_ >= Order::gradient) scatter<2>(batch, terms.items(), terms.slopes(), pairs + 1);
      if (order_ >= Order::curvature) scatter<1>(batch, terms.items(), terms.bends(), part.bends.as<L>());
      if ((unpolled += terms.size()) > 8192) {
        poll();
        unpolled = 0;
      }
    }
  }

  void score_rows(PassPart& part, Terms& terms, Batch& batch) const {
    terms.clear();
    size_t person = batch.first;
    for (size_t slot = 0; slot < kBatchPersons && terms.size() < kBatchTerms && person < part.last;
         ++person) {
      if (blocks() * stride_ * sizeof(V) > kCachedBytes && person + 1 < part.last) prefetch(person + 1, part);
      for (size_t block = 0; block < blocks(); ++block, ++slot) {
        batch.chances[slot] =
            terms.add_rows(panel_.words_of(person), {part.pairs.as<L>() + 2 * block * stride_});
        batch.term_ends[slot] = terms.size();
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
        __builtin_prefetch(part.pairs.as<L>() + 2 * cell);
        if (order_ == Order::curvature) __builtin_prefetch(part.bends.as<L>() + cell);
      }
    }
  }

  // Bayes' rule, and each person's log-likelihood.
  void weigh_components(Batch& batch, PassPart& part) const {
    std::array<T, kBatchPersons> tops;  // NOLINT(*-member-init)
    V sums[kBatchPersons / L::kCount];  // NOLINT(*-avoid-c-arrays): one person to a lane
    for (V& sum : sums) sum = L::all(1);
    for (size_t slot = 0; slot < batch.persons * blocks(); ++slot)
      batch.values[slot] = batch.chances[slot].log();
    for (size_t index = 0; index < batch.persons; ++index) {
      V* values = batch.values + index * blocks();
      for (size_t block = 0; block < blocks(); ++block) values[block] += log_shares_[block];
      V top = values[0];
      for (size_t block = 1; block < blocks(); ++block) top = L::max(top, values[block]);
      top = L::max_across(top);
      for (size_t block = 0; block < blocks(); ++block) values[block] -= top;
      tops[index] = L::get(top, 0);
    }
    for (size_t slot = 0; slot < batch.persons * blocks(); ++slot)
      batch.values[slot] = L::exp(batch.values[slot]);
    for (size_t index = 0; index < batch.persons; ++index) {
      V* values = batch.values + index * blocks();
      V sum = values[0];
      for (size_t block = 1; block < blocks(); ++block) sum += values[block];
      sum = L::sum_across(sum);
      scalars(sums)[index] = L::get(sum, 0);
      if (posteriors_ != nullptr) keep_membership(batch.first + index, scalars(values), L::get(sum, 0));
      const V scale = static_cast<T>(panel_.weights[batch.first + index]) / sum;
      for (size_t block = 0; block < blocks(); ++block) values[block] *= scale;
    }
    for (size_t start = 0; start < batch.persons; start += L::kCount) {
      sums[start / L::kCount] = L::log(sums[start / L::kCount]);
    }
    double log_likelihood = 0;
    for (size_t index = 0; index < batch.persons; ++index) {
      const auto own = static_cast<double>(tops[index] + scalars(sums)[index]);
      log_likelihood += panel_.weights[batch.first + index] * own;
      if (posteriors_ != nullptr) posteriors_->log_likelihoods[batch.first + index] = own;
    }
    part.log_likelihood += log_likelihood;
    for (size_t block = 0; block < blocks(); ++block) {
      V members{};
      for (size_t index = 0; index < batch.persons; ++index)
        members += batch.values[index * blocks() + block];
      for (size_t lane = 0; lane < L::kCount; ++lane) {
        part.members[block * L::kCount + lane] += static_cast<double>(L::get(members, lane));
      }
    }
  }

  void keep_membership(size_t person, const T* odds, T sum) const {
    for (size_t k = 0; k < components_; ++k) {
      posteriors_->memberships[person * components_ + k] = static_cast<double>(odds[k] / sum);
    }
  }

  template <size_t Spacing>
  void scatter(const Batch& batch, const Item* items, const V* terms, V* table) const {
    size_t term = 0;
    for (size_t slot = 0, block = 0; slot < batch.persons * blocks(); ++slot) {
      const V members = batch.values[slot];
      V* sums = table + Spacing * block * stride_;
      if (batch.term_ends[slot] > 100'000) poll();
      for (const size_t end = batch.term_ends[slot]; term < end; ++term)
        sums[Spacing * items[term]] += members * terms[term];
      block = block + 1 == blocks() ? 0 : block + 1;
    }
  }

  [[nodiscard]] V sum_parts(LaneMemory PassPart::*table, size_t cell) const {
    V sum{};
    for (PassPart& part : parts_) sum += (part.*table).as<L>()[cell];
    return sum;
  }

  void gather_derivatives(size_t first, size_t last, Statistics& result) const {
    const bool curved = order_ == Order::curvature;
    for (size_t block = 0; block < blocks(); ++block) {
      const size_t base = block * stride_;
      const size_t lanes = lanes_in(block);
      const V common_slope = sum_parts(&PassPart::pairs, 2 * (base + items_) + 1);
      const V common_bend = curved ? sum_parts(&PassPart::bends, base + items_) : V{};
      const auto store = [&](V sums, size_t item, Buffer<double>& table) {
        double* place = &table[item * components_ + block * L::kCount];
        for (size_t lane = 0; lane < L::kCount; ++lane) {
          if (lane < lanes) place[lane] = static_cast<double>(L::get(sums, lane));
        }
      };
      for (size_t item = first; item < last; ++item) {
        const V score = weights_[base + item] / weights_[base + items_];
        store(sum_parts(&PassPart::pairs, 2 * (base + item) + 1) + score * common_slope, item,
              result.gradient);
        if (!curved) continue;
        const V bend =
            sum_parts(&PassPart::bends, base + item) - score * (common_slope + score * common_bend);
        store(L::max(bend, V{}), item, result.curvature);
      }
    }
  }

  const Panel& panel_;
  std::vector<PassPart>& parts_;
  const Mixture& mixture_;
  const UtilityRange& range_;
  Order order_;
  Posteriors* posteriors_;
  size_t components_;
  size_t items_;
  size_t stride_;
  V* weights_;
  V* log_shares_;
};

}  // namespace mmnl
