#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "base/host.h"
#include "base/limits.h"
#include "kernel/lanes.h"
#include "kernel/ties.h"
#include "summary/row.h"

namespace mmnl {

// Scratch memory of RowTerms, which outlives a pass.
struct TermMemory {
  Buffer<Item> items;
  LaneMemory slopes;
  LaneMemory bends;
  size_t bytes = 0;  // of slopes, and of bends
  std::vector<Item> everyone;
  std::vector<char> listed;

  // Makes room for `count` terms of `width` bytes, and keeps the first `kept`.
  void reserve(size_t count, size_t width, size_t kept);
  // A ballot's items, then all the others.
  const Item* spell_out(std::span<const Item> ballot, size_t universe);
};

// The kernel: the log-likelihood of a person's rows under one vector of components, for every row form. As it
// goes it lists terms (item, slope, bend): the first derivative by that item's utility, and minus the second.
// The caller weights them once it knows which component the person is in. Bends of ties are approximate.
//
// A ballot touches every item, so it lists one term for the item `universe` instead: with s_i = w_i / sum(w),
// it stands for a slope of s_i * slope and a bend of -s_i * slope - s_i^2 * bend for every item i.
template <class L, class Weights = const typename L::V*>
class RowTerms {
  using V = typename L::V;
  using T = typename L::Scalar;
  using Product = typename L::Product;
  static constexpr size_t kTermsBetweenPolls = 16384;

 public:
  // `spread` bounds the range of a component's utilities. A tight bound saves work.
  RowTerms(TermMemory& memory, size_t universe, bool with_bends, double spread = 2 * kMaxUtility)
      : memory_(memory), universe_(universe), with_bends_(with_bends) {
    for (size_t bits = 0; bits < safe_factors_.size(); ++bits) {
      const double bits_per_factor = spread * std::numbers::log2e + static_cast<double>(bits + 1);
      safe_factors_[bits] = std::max<size_t>(1, static_cast<size_t>(L::kRoomInBits / bits_per_factor));
    }
  }

  // A likelihood whose logarithm is still to be taken, which goes faster for many at once.
  struct Chance {
    Product product;
    V powers{};  // the log of what is not a plain factor
    [[nodiscard]] V log() const { return product.log() + powers; }
  };

  // `weights` holds exp(utility) for each item, then their sum.
  Chance add_rows(std::span<const Word> words, Weights weights) {
    weights_ = weights;
    Chance chance;
    const Word* end = words.data() + words.size();
    for (const Word* place = words.data(); place != end;) {
      if (*place == Row::kPairHeader) {
        const Word* stop = place + std::min<size_t>(end - place, 3 * safe_factors(2));
        make_room(stop - place);
        place = add_pairs(place, stop, chance.product);
      } else {
        const Row row(place);
        add_row(row, chance.product, chance.powers);
        place += row.length();
      }
    }
    return chance;
  }
  V add_person(std::span<const Word> words, Weights weights) { return add_rows(words, weights).log(); }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] const Item* items() const { return items_; }
  [[nodiscard]] const V* slopes() const { return slopes_; }
  [[nodiscard]] const V* bends() const { return bends_; }
  void clear() {
    size_ = 0;
    room_ = std::min(room_, kTermsBetweenPolls);
  }

 private:
  // How many picks from this many items a product can take between rescales.
  [[nodiscard]] size_t safe_factors(size_t offered) const {
    return safe_factors_[std::bit_width(offered - 1) - 1];
  }

  // Calls factor_at(place) from place = picks - 1 down to 0, and multiplies by the results.
  template <class Factor>
  void multiply_picks(size_t picks, size_t offered, Product& product, const Factor& factor_at) const {
    const size_t run = safe_factors(offered);
    for (size_t place = picks; place > 0;) {
      const size_t stop = place - std::min(place, run);
      do {
        product.include(factor_at(--place));
      } while (place > stop);
      product.rescale();
    }
  }

  void make_room(size_t terms) {
    if (size_ + terms <= room_) [[likely]]
      return;
    // Coming back here now and then is what lets one respondent with millions of rows be cancelled.
    poll();
    room_ = size_ + terms + std::min(size_ + 256, kTermsBetweenPolls);
    memory_.reserve(room_, sizeof(V), size_);
    items_ = memory_.items.data();
    slopes_ = memory_.slopes.as<L>();
    bends_ = memory_.bends.as<L>();
  }

  // The commonest row has a loop of its own, which keeps everything in registers.
  const Word* add_pairs(const Word* place, const Word* stop, Product& total) {
    const Word header = *place;
    const Weights weights = weights_;
    Item* items = items_;
    V* slopes = slopes_;
    V* bends = with_bends_ ? bends_ : nullptr;
    size_t size = size_;
    Product product = total;
    do {
      const V winner = weights[place[1]];
      const V loser = weights[place[2]];
      const V inverse = 1 / (winner + loser);
      const V won = winner * inverse;
      const V lost = loser * inverse;
      product.include(won);
      std::memcpy(items + size, place + 1, 2 * sizeof(Item));
      slopes[size] = lost;
      slopes[size + 1] = -lost;
      if (bends != nullptr) bends[size] = bends[size + 1] = won * lost;
      size += 2;
      place += 3;
    } while (place < stop && *place == header);
    product.rescale();
    total = product;
    size_ = size;
    return place;
  }

  void add_row(Row row, Product& total, V& powers) {
    const size_t first = size_;
    const std::span<const Item> items = row.items();
    make_room(2 * items.size() + 1);
    Product product = row.has_times() ? Product() : total;
    V logs{};
    const Form form = row.form();
    if (form <= Form::top_k) {
      add_picks(items, row.picks(), product);
    } else if (form == Form::ballot) {
      add_ballot(items, product);
    } else if (form == Form::match) {
      logs = add_match(items, static_cast<T>(row.value()));
    } else if (form == Form::tiers) {
      logs = add_tiers(items, row.tier_sizes(), product);
    } else {
      if (form == Form::best_worst) add_picks(items, 1, product);
      add_worst(items.subspan(form == Form::best_worst ? 1 : 0), product);
    }
    if (!row.has_times()) {
      total = product;
      powers += logs;
      return;
    }
    const auto times = static_cast<T>(row.times());
    powers += times * (logs + product.log());
    for (size_t term = first; term < size_; ++term) {
      slopes_[term] *= times;
      if (with_bends_) bends_[term] *= times;
    }
  }

  // Over a row's picks, the sums of 1 / S and of 1 / S^2, where S is the weight still on offer.
  struct Exposure {
    V first{};
    V second{};
  };

  // The first `picks` items are picked in turn. An item of weight w was expected to be picked w *
  // exposure.first times.
  void add_picks(std::span<const Item> listed, size_t picks, Product& product) {
    const Weights weights = weights_;
    const size_t count = listed.size();
    Item* items = items_ + size_;
    V* slopes = slopes_ + size_;
    V* bends = with_bends_ ? bends_ + size_ : nullptr;
    size_ += count;
    V offered = weights[listed[count - 1]];
    for (size_t place = picks; place < count - 1; ++place) offered += weights[listed[place]];
    multiply_picks(picks, count, product, [&](size_t place) {
      const V weight = weights[listed[place]];
      offered += weight;
      return weight * (slopes[place] = 1 / offered);
    });
    Exposure exposure;
    const auto list_term = [&](size_t place, T picked) {
      const V weight = weights[items[place] = listed[place]];
      slopes[place] = picked - weight * exposure.first;
      if (bends != nullptr) bends[place] = weight * (exposure.first - weight * exposure.second);
    };
    for (size_t place = 0; place < picks; ++place) {
      exposure.first += slopes[place];
      if (bends != nullptr) exposure.second += slopes[place] * slopes[place];
      list_term(place, 1);
    }
    for (size_t place = picks; place < count; ++place) list_term(place, 0);
  }

  void add_ballot(std::span<const Item> listed, Product& product) {
    if (universe_ == 1) return;
    if (listed.size() == universe_) return add_picks(listed, universe_ - 1, product);
    const Weights weights = weights_;
    const V total = weights[universe_];
    V offered = total;
    for (const Item item : listed) offered -= weights[item];
    if (any_above<L>(total * T{L::kSingle ? 1e-3 : 1e-6}, offered)) [[unlikely]] {
      // The subtraction has lost too many digits.
      make_room(universe_);
      return add_picks({memory_.spell_out(listed, universe_), universe_}, listed.size(), product);
    }
    // The term for every item exposes the listed ones to the picks after their own too, so take those back.
    Item* items = items_ + size_;
    V* slopes = slopes_ + size_;
    V* bends = with_bends_ ? bends_ + size_ : nullptr;
    size_ += listed.size();
    Exposure later;
    multiply_picks(listed.size(), universe_, product, [&](size_t place) {
      const V weight = weights[items[place] = listed[place]];
      slopes[place] = 1 + weight * later.first;
      offered += weight;
      const V inverse = 1 / offered;
      if (bends != nullptr) {
        bends[place] = weight * (weight * later.second - later.first);
        later.second += inverse * inverse;
      }
      later.first += inverse;
      return weight * inverse;
    });
    add_term(static_cast<Item>(universe_), -total * later.first, total * later.second * total);
  }

  V add_match(std::span<const Item> sides, T outcome) {
    const V inverse = 1 / (weights_[sides[0]] + weights_[sides[1]]);
    const V won = weights_[sides[0]] * inverse;
    const V lost = weights_[sides[1]] * inverse;
    const V slope = outcome * lost - (1 - outcome) * won;
    add_term(sides[0], slope, won * lost);
    add_term(sides[1], -slope, won * lost);
    return outcome * L::log(won) + (1 - outcome) * L::log(lost);
  }

  // One pick with the utilities negated.
  void add_worst(std::span<const Item> listed, Product& product) {
    V offered{};
    for (const Item item : listed) offered += 1 / weights_[item];
    for (size_t place = 0; place < listed.size(); ++place) {
      const V chance = 1 / (weights_[listed[place]] * offered);
      if (place == 0) product.multiply(chance);
      add_term(listed[place], chance - T(place == 0 ? 1 : 0), chance * (1 - chance));
    }
  }

  V add_tiers(std::span<const Item> listed, std::span<const Word> tier_sizes, Product& product) {
    // Upwards: each tier against the weight below it. Its pull on that weight waits in the bend of its first
    // item.
    V* slopes = slopes_ + size_;
    V* pulls = bends_ + size_;
    V logs{};
    V below{};
    size_t begin = listed.size();
    for (size_t tier = tier_sizes.size(); tier-- > 0;) {
      begin -= tier_sizes[tier];
      const std::span<const Item> tied = listed.subspan(begin, tier_sizes[tier]);
      const bool is_lowest = tier + 1 == tier_sizes.size();
      if (is_lowest) {
        for (size_t place = begin; place < listed.size(); ++place) slopes[place] = V{};
      } else if (tied.size() == 1) {
        const V inverse = 1 / (below + weights_[tied[0]]);
        product.multiply(weights_[tied[0]] * inverse);
        slopes[begin] = below * inverse;
      } else {
        logs += Tie<L, Weights>(weights_, tied, below).log_probability(slopes + begin, pulls + begin);
      }
      V own{};
      for (size_t place = begin; place < begin + tied.size(); ++place) own += slopes[place];
      pulls[begin] = is_lowest ? V{} : own / below;
      for (const Item item : tied) below += weights_[item];
    }
    // Downwards: each item meets the pulls of the tiers above it.
    Exposure exposure;
    for (const Word count : tier_sizes) {
      const V pull = pulls[begin];
      for (const size_t end = begin + count; begin < end; ++begin) {
        const V weight = weights_[listed[begin]];
        const V own = slopes[begin];
        add_term(listed[begin], own - weight * exposure.first,
                 own * (1 - own) + weight * (exposure.first - weight * exposure.second));
      }
      exposure.first += pull;
      exposure.second += pull * pull / static_cast<T>(count);
    }
    return logs;
  }

  void add_term(Item item, V slope, V bend) {
    items_[size_] = item;
    slopes_[size_] = slope;
    bends_[size_++] = bend;
  }

  TermMemory& memory_;
  size_t universe_;
  bool with_bends_;
  std::array<size_t, 32> safe_factors_{};
  Weights weights_{};
  Item* items_ = nullptr;
  V* slopes_ = nullptr;
  V* bends_ = nullptr;
  size_t size_ = 0;
  size_t room_ = 0;
};

}  // namespace mmnl
