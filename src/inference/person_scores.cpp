#include "inference/person_scores.h"

#include <algorithm>

#include "base/vectorised.h"
#include "kernel/person_likelihood.h"

namespace mmnl {
namespace {

struct UtilitySpan {
  double middle;
  double width;
};

UtilitySpan utility_span(const Mixture& mixture) {
  const auto [low, high] = std::minmax_element(mixture.utilities.begin(), mixture.utilities.end());
  return {(*low + *high) / 2, *high - *low};
}

template <class L>
class KernelScorer final : public PersonScorer {
  using V = typename L::V;
  using T = typename L::Scalar;

 public:
  KernelScorer(const Mixture& mixture, double middle, double spread)
      : universe_(mixture.items()),
        blocks_((mixture.components() + L::kCount - 1) / L::kCount),
        stride_(blocks_ * L::kCount),
        places_(universe_ + 1, kUnseen),
        person_(term_memory_, universe_, false, true, spread) {
    weight_memory_.hold<L>(2 * blocks_ * (universe_ + 1));
    for (size_t k = 0; k < stride_; ++k) {
      T total = 0;
      for (size_t item = 0; item < universe_; ++item) {
        poll_at(item);
        total += weight(item, k) =
            k < mixture.components() ? std::exp(T{mixture.utility(item, k) - middle}) : 1;
      }
      weight(universe_, k) = total;
    }
  }

  void score(std::span<const Word> rows, PersonScores& scores) override {
    scores.stride = stride_;
    scores.items.clear();
    scores.log_likelihoods.resize(stride_);
    vectorised([&] {
      for (size_t block = 0; block < blocks_; ++block) {
        terms_.clear();
        store(person_.add_rows(rows, {weights(block)}).log(), &scores.log_likelihoods[block * L::kCount]);
        place_terms(scores);
        add_terms(terms_.gradients, scores.slopes.data() + block * L::kCount);
        add_terms(terms_.diagonals, scores.bends.data() + block * L::kCount);
      }
    });
    for (const Item item : scores.items) places_[item] = kUnseen;
  }

  const double* couplings(Row row) override {
    const size_t size = row.size();
    couplings_.resize(std::max(couplings_.size(), size * (size - 1) / 2 * stride_));
    slopes_.resize(std::max(slopes_.size(), 2 * size * L::kCount));
    vectorised([&] {
      for (size_t block = 0; block < blocks_; ++block) couple(row, block);
    });
    return couplings_.data();
  }

 private:
  static constexpr uint32_t kUnseen = UINT32_MAX;

  V* weights(size_t block) { return weight_memory_.as<L>() + 2 * block * (universe_ + 1); }
  T& weight(size_t item, size_t k) {
    return reinterpret_cast<T*>(weights(k / L::kCount) + 2 * item)[k % L::kCount];
  }

  static void store(V lanes, double* place) {
    for (size_t lane = 0; lane < L::kCount; ++lane) place[lane] = static_cast<double>(L::get(lanes, lane));
  }
  static V load(const double* place) {
    if constexpr (L::kCount == 1) {
      return *place;
    } else {
      return V{place[0], place[1], place[2], place[3]};
    }
  }

  void place_terms(PersonScores& scores) {
    const size_t before = scores.items.size();
    for (const Item item : std::span(terms_.cells, terms_.size)) {
      if (places_[item] != kUnseen) continue;
      places_[item] = static_cast<uint32_t>(scores.items.size());
      scores.items.push_back(item);
    }
    for (std::vector<double>* sums : {&scores.slopes, &scores.bends}) {
      sums->resize(scores.items.size() * stride_);
      std::fill(sums->begin() + static_cast<ptrdiff_t>(before * stride_), sums->end(), 0);
    }
  }

  void add_terms(const V* terms, double* sums) const {
    for (size_t term = 0; term < terms_.size; ++term) {
      double* sum = sums + places_[terms_.cells[term]] * stride_;
      store(load(sum) + terms[term], sum);
    }
  }

  // The kernel lists a term for each of the row's items, and for a best-worst row another for all but the
  // first.
  [[nodiscard]] V slope_at(size_t place, size_t size) const {
    const V* slopes = terms_.gradients;
    return terms_.size == size || place == 0 ? slopes[place] : slopes[place] + slopes[size + place - 1];
  }

  // Nudges each item's weight in turn, and sees how the later items' slopes move. That serves every row form,
  // to six digits, at the cost that writing the couplings down has anyway.
  void couple(Row row, size_t block) {
    constexpr double kNudge = 1e-6;
    const size_t size = row.size();
    double* coupling = &couplings_[block * L::kCount];
    V* table = weights(block);
    for (size_t round = 0; round < size; ++round) {
      V& nudged = table[2 * row.items()[round == 0 ? 0 : round - 1]];
      const V original = nudged;
      if (round > 0) nudged *= T{1 + kNudge + kNudge * kNudge / 2};
      terms_.clear();
      person_.add_rows({row.words(), row.length()}, {table});
      nudged = original;
      // Only the difference of a pair's utilities matters, so its bend is its coupling.
      if (terms_.size == 2) return store(terms_.diagonals[0], coupling);
      for (size_t place = round; place < size; ++place) {
        double* before = &slopes_[place * L::kCount];
        if (round == 0) {
          store(slope_at(place, size), before);
        } else {
          store((slope_at(place, size) - load(before)) * T{1 / kNudge}, coupling);
          coupling += stride_;
        }
      }
      if (size > 100) poll();
    }
  }

  size_t universe_;
  size_t blocks_;
  size_t stride_;
  LaneMemory weight_memory_;
  std::vector<uint32_t> places_;  // of each item in the current person's scores
  std::vector<double> slopes_;
  std::vector<double> couplings_;
  TermMemory term_memory_;
  PersonLikelihood<L> person_;
  Terms<L>& terms_ = person_.terms;
};

}  // namespace

std::unique_ptr<PersonScorer> PersonScorer::of(const Mixture& mixture) {
  const auto [middle, width] = utility_span(mixture);
  if (width <= FourDoubles::kMaxSpread)
    return std::make_unique<KernelScorer<FourDoubles>>(mixture, middle, width);
  return std::make_unique<KernelScorer<OneLongDouble>>(mixture, middle, width);
}

void find_membership(const PersonScores& scores, const Mixture& mixture, std::vector<double>& membership) {
  const size_t components = mixture.components();
  membership.assign(components, 1);
  if (components == 1) return;
  double top = -std::numeric_limits<double>::infinity();
  for (size_t k = 0; k < components; ++k) {
    if (mixture.shares[k] > 0) top = std::max(top, scores.log_likelihoods[k]);
  }
  double total = 0;
  for (size_t k = 0; k < components; ++k) {
    total += membership[k] = mixture.shares[k] * std::exp(std::min(0.0, scores.log_likelihoods[k] - top));
  }
  for (double& probability : membership) probability /= total;
}

}  // namespace mmnl
