#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <numbers>

#include "kernel/likelihood.h"
#include "kernel/terms.h"
#include "kernel/ties.h"

namespace mmnl {

// From a row's weights, exp(utility), to its probability and its Terms, for every form of row.
template <class L>
class RowLikelihood {
  using V = typename L::V;
  using T = typename L::Scalar;
  using Product = typename L::Product;

 public:
  // `spread` bounds the range of a row's utilities. A tight bound saves work.
  RowLikelihood(Terms<L>& terms, size_t universe, double spread, Ties ties)
      : terms_(terms), universe_(universe), ties_(ties) {
    for (size_t bits = 0; bits < safe_factors_.size(); ++bits) {
      const double bits_per_factor = spread * std::numbers::log2e + static_cast<double>(bits + 1);
      safe_factors_[bits] = std::max<size_t>(1, static_cast<size_t>(L::kRoomInBits / bits_per_factor));
    }
  }

  // The row's alternatives are these cells of `weights`. Its probability, before `times`, is what this
  // multiplies `product` by, times the exp of the result.
  V add_row(Row row, std::span<const Item> cells, Table<L> weights, Product& product) {
    weights_ = weights;
    terms_.make_room(2 * cells.size() + 1);
    switch (row.form()) {
      case Form::ranking:
      case Form::choice:
      case Form::top_k:
        add_picks(cells, row.picks(), product);
        break;
      case Form::ballot:
        add_ballot(cells, product);
        break;
      case Form::match:
        return add_match(cells, static_cast<T>(row.value()));
      case Form::best_worst:
        add_picks(cells, 1, product);
        cells = cells.subspan(1);
        [[fallthrough]];
      case Form::worst:
        add_worst(cells, product);
        break;
      case Form::tiers:
        return add_tiers(cells, row.tier_sizes(), product);
      case Form::rating:  // says nothing alone
        break;
    }
    return V{};
  }

  // The commonest row has a loop of its own, which keeps everything in registers. Takes a run of plain pairs,
  // and returns where it stopped.
  const Word* add_pairs(const Word* place, const Word* end, Table<L> weights, Product& total) {
    const Word* stop = place + std::min<size_t>(end - place, 3 * safe_factors(2));
    terms_.make_room(stop - place);
    Item* cells = terms_.cells;
    V* gradients = terms_.gradients;
    V* diagonals = terms_.with_diagonals ? terms_.diagonals : nullptr;
    size_t size = terms_.size;
    Product product = total;
    do {
      const V winner = weights[place[1]];
      const V loser = weights[place[2]];
      const V inverse = 1 / (winner + loser);
      const V won = winner * inverse;
      const V lost = loser * inverse;
      product.include(won);
      std::memcpy(cells + size, place + 1, 2 * sizeof(Item));
      gradients[size] = lost;
      gradients[size + 1] = -lost;
      if (diagonals != nullptr) diagonals[size] = diagonals[size + 1] = won * lost;
      size += 2;
      place += 3;
    } while (place < stop && *place == Row::kPairHeader);
    product.rescale();
    total = product;
    terms_.size = size;
    return place;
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

  // Over a row's picks, the sums of 1 / S and of 1 / S^2, where S is the weight still on offer.
  struct Exposure {
    V first{};
    V second{};
  };

  // The first `picks` items are picked in turn. An item of weight w was expected to be picked w *
  // exposure.first times.
  void add_picks(std::span<const Item> listed, size_t picks, Product& product) {
    const Table<L> weights = weights_;
    const size_t count = listed.size();
    Item* items = terms_.cells + terms_.size;
    V* gradients = terms_.gradients + terms_.size;
    V* diagonals = terms_.with_diagonals ? terms_.diagonals + terms_.size : nullptr;
    terms_.size += count;
    V offered = weights[listed[count - 1]];
    for (size_t place = picks; place < count - 1; ++place) offered += weights[listed[place]];
    multiply_picks(picks, count, product, [&](size_t place) {
      const V weight = weights[listed[place]];
      offered += weight;
      return weight * (gradients[place] = 1 / offered);
    });
    Exposure exposure;
    const auto list_term = [&](size_t place, T picked) {
      const V weight = weights[items[place] = listed[place]];
      gradients[place] = picked - weight * exposure.first;
      if (diagonals != nullptr) diagonals[place] = weight * (exposure.first - weight * exposure.second);
    };
    for (size_t place = 0; place < picks; ++place) {
      exposure.first += gradients[place];
      if (diagonals != nullptr) exposure.second += gradients[place] * gradients[place];
      list_term(place, 1);
    }
    for (size_t place = picks; place < count; ++place) list_term(place, 0);
  }

  void add_ballot(std::span<const Item> listed, Product& product) {
    if (universe_ == 1) return;
    if (listed.size() == universe_) return add_picks(listed, universe_ - 1, product);
    const Table<L> weights = weights_;
    const V total = weights[universe_];
    V offered = total;
    for (const Item item : listed) offered -= weights[item];
    if (any_above<L>(total * T{L::kSingle ? 1e-3 : 1e-6}, offered)) [[unlikely]] {
      // The subtraction has lost too many digits.
      terms_.make_room(universe_);
      return add_picks({terms_.memory.spell_out(listed, universe_), universe_}, listed.size(), product);
    }
    // The term for every item exposes the listed ones to the picks after their own too, so take those back.
    Item* items = terms_.cells + terms_.size;
    V* gradients = terms_.gradients + terms_.size;
    V* diagonals = terms_.with_diagonals ? terms_.diagonals + terms_.size : nullptr;
    terms_.size += listed.size();
    Exposure later;
    multiply_picks(listed.size(), universe_, product, [&](size_t place) {
      const V weight = weights[items[place] = listed[place]];
      gradients[place] = 1 + weight * later.first;
      offered += weight;
      const V inverse = 1 / offered;
      if (diagonals != nullptr) {
        diagonals[place] = weight * (weight * later.second - later.first);
        later.second += inverse * inverse;
      }
      later.first += inverse;
      return weight * inverse;
    });
    terms_.add(static_cast<Item>(universe_), -total * later.first, total * later.second * total);
  }

  V add_match(std::span<const Item> sides, T outcome) {
    const V inverse = 1 / (weights_[sides[0]] + weights_[sides[1]]);
    const V won = weights_[sides[0]] * inverse;
    const V lost = weights_[sides[1]] * inverse;
    const V gradient = outcome * lost - (1 - outcome) * won;
    terms_.add(sides[0], gradient, won * lost);
    terms_.add(sides[1], -gradient, won * lost);
    return outcome * L::log(won) + (1 - outcome) * L::log(lost);
  }

  // One pick with the utilities negated.
  void add_worst(std::span<const Item> listed, Product& product) {
    V offered{};
    for (const Item item : listed) offered += 1 / weights_[item];
    for (size_t place = 0; place < listed.size(); ++place) {
      const V probability = 1 / (weights_[listed[place]] * offered);
      if (place == 0) product.multiply(probability);
      terms_.add(listed[place], probability - T(place == 0 ? 1 : 0), probability * (1 - probability));
    }
  }

  [[nodiscard]] bool is_approximated(size_t tied) const { return ties_ == Ties::approximate && tied > 4; }

  // From an item's gradient against the tiers below. Exact for an item alone, and close in a large tie.
  [[nodiscard]] V tied_diagonal(V own, size_t count) const {
    if (count == 1 || !terms_.with_diagonals) return own * (1 - own);
    if (is_approximated(count)) return L::max(own, L::all(T{0.5})) * (1 - own);
    const auto size = static_cast<T>(count);
    return -own * size * L::expm1(L::log(L::max(own, L::all(std::numeric_limits<T>::min()))) / size);
  }

  V add_tiers(std::span<const Item> listed, std::span<const Word> tier_sizes, Product& product) {
    // Upwards: each tier against the weight below it. Its pull on that weight waits in the diagonal of its
    // first item.
    V* gradients = terms_.gradients + terms_.size;
    V* pulls = terms_.diagonals + terms_.size;
    V logs{};
    V below{};
    size_t begin = listed.size();
    for (size_t tier = tier_sizes.size(); tier-- > 0;) {
      begin -= tier_sizes[tier];
      const std::span<const Item> tied = listed.subspan(begin, tier_sizes[tier]);
      const bool is_lowest = tier + 1 == tier_sizes.size();
      if (is_lowest) {
        for (size_t place = begin; place < listed.size(); ++place) gradients[place] = V{};
      } else if (tied.size() == 1) {
        const V inverse = 1 / (below + weights_[tied[0]]);
        product.multiply(weights_[tied[0]] * inverse);
        gradients[begin] = below * inverse;
      } else if (is_approximated(tied.size())) {
        Tie<L>(weights_, tied, below).approximate(gradients + begin, product);
      } else {
        logs += Tie<L>(weights_, tied, below).log_probability(gradients + begin, pulls + begin);
      }
      V own{};
      for (size_t place = begin; place < begin + tied.size(); ++place) own += gradients[place];
      pulls[begin] = is_lowest ? V{} : own / below;
      for (const Item item : tied) below += weights_[item];
    }
    // Downwards: each item meets the pulls of the tiers above it.
    Exposure exposure;
    for (const Word count : tier_sizes) {
      const V pull = pulls[begin];
      for (const size_t end = begin + count; begin < end; ++begin) {
        const V weight = weights_[listed[begin]];
        const V own = gradients[begin];
        terms_.add(listed[begin], own - weight * exposure.first,
                   tied_diagonal(own, count) + weight * (exposure.first - weight * exposure.second));
      }
      exposure.first += pull;
      exposure.second += pull * pull / static_cast<T>(count);
    }
    return logs;
  }

  Terms<L>& terms_;
  size_t universe_;
  Ties ties_;
  std::array<size_t, 32> safe_factors_{};
  Table<L> weights_{};
};

}  // namespace mmnl
