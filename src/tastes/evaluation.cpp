#include "tastes/evaluation.h"

#include <numeric>

#include "base/interner.h"
#include "base/pacer.h"
#include "base/threads.h"
#include "hierarchical/draw_likelihood.h"
#include "model/units.h"
#include "tastes/tastes.h"

namespace mmnl {
namespace {

struct ScoreSums {
  double answers = 0;
  double weight = 0;
  double log_likelihood = 0;
  double chance_log_likelihood = 0;
  double decisive_weight = 0;
  double hits = 0;
  double chance_hits = 0;
};

class AnswerScorer {
  using L = Belief::Lanes;

 public:
  AnswerScorer(const Predictor& predictor, const Aligned& aligned)
      : predictor_(predictor), aligned_(aligned), offer_(predictor.model()) {}

  void score(Row row, const Person& person, double weight, ScoreSums& sums) {
    lay_out(row);
    const Tastes* tastes = predictor_.tastes();
    const Draws* draws = tastes == nullptr ? nullptr : &tastes->draws(false);
    const Belief belief(offer_, person);
    const std::vector<double> picks = belief.picks(draws);
    sums.weight += weight;
    count_hit(picks, weight, sums);
    // The commonest answer is one pick, which needs no more unless its chance has underflowed.
    if (row.form() <= Form::ballot && row.picks() == 1 && picks[0] > 1e-200) {
      sums.log_likelihood += weight * std::log(picks[0]);
      sums.chance_log_likelihood -= weight * std::log(picks.size());
      return;
    }
    const OwnRows rows{words_, offer_.size(), 0};
    L::V* zeros = memory_.hold<L>(offer_.size() + 1);
    L::V* log = zeros + offer_.size();
    std::fill_n(zeros, offer_.size(), L::V{});
    likelihood_.evaluate(rows, zeros, log);
    sums.chance_log_likelihood += weight * (*log)[0];
    // The sum of the cases' probabilities times their likelihoods, over exp(top).
    double sum = 0;
    double top = -HUGE_VAL;
    belief.for_each_case(draws, [&](const L::V* utilities, const L::V* probabilities) {
      likelihood_.evaluate(rows, utilities, log);
      for (size_t lane = 0; lane < L::kCount; ++lane) {
        if ((*probabilities)[lane] == 0) continue;
        const double own = (*log)[lane];
        if (own > top) sum *= std::exp(std::exchange(top, own) - own);
        sum += (*probabilities)[lane] * std::exp(own - top);
      }
    });
    sums.log_likelihood += weight * (top + std::log(sum));
  }

 private:
  // The row's alternatives become the offer, and the row speaks of their places.
  void lay_out(Row row) {
    words_.assign(row.words(), row.words() + row.answer_length());
    words_[0] = Row::make_header(row.form(), row.size());
    std::iota(&words_[1], &words_[1] + row.size(), 0);
    offer_.clear();
    const size_t items = aligned_.means.layout.items;
    offer_.reserve(row.form() == Form::ballot ? items : row.size());
    for (size_t place = 0; place < row.size(); ++place) {
      offer_.add_blank();
      add_term(row.items()[place], 1);
      if (!row.has_attributes()) continue;
      const RowAttributes attributes = row.attributes();
      for (size_t number = 0; number < attributes.numbers(); ++number)
        add_term(items + attributes.feature_of(number), attributes.value(place, number));
      for (const Word level : attributes.levels_of(place)) {
        if (level != RowAttributes::kNoLevel) add_term(items + level, 1);
      }
    }
    if (row.form() != Form::ballot) return;
    std::vector<bool> is_listed(items);
    for (const Item item : row.items()) is_listed[item] = true;
    for (size_t item = 0; item < items; ++item) {
      if (is_listed[item]) continue;
      offer_.add_blank();
      add_term(item, 1);
    }
  }

  void add_term(size_t term, double value) {
    pacer_.advance(offer_.components + offer_.directions);
    for (size_t k = 0; k < offer_.components; ++k)
      offer_.last_means()[k] += value * aligned_.means.at(term, k);
    for (size_t row = 0; row < offer_.directions; ++row)
      offer_.last_loadings()[row] += value * aligned_.spread.of(term)[row];
    offer_.add_own(aligned_.terms[term], value * aligned_.scales[term]);
  }

  // Alternatives that are equally the likeliest share the hit.
  void count_hit(const std::vector<double>& picks, double weight, ScoreSums& sums) const {
    std::span<const Item> top;
    Row(words_.data()).for_each_tier([&](std::span<const Item> tier) { top = top.empty() ? tier : top; });
    if (top.size() == picks.size()) return;
    const double least = std::ranges::max(picks) * (1 - 1e-12);
    const auto hits = std::ranges::count_if(top, [&](Item place) { return picks[place] >= least; });
    const auto likeliest = std::ranges::count_if(picks, [&](double pick) { return pick >= least; });
    sums.decisive_weight += weight;
    sums.hits += weight * static_cast<double>(hits) / static_cast<double>(likeliest);
    sums.chance_hits += weight * static_cast<double>(top.size()) / static_cast<double>(picks.size());
  }

  const Predictor& predictor_;
  const Aligned& aligned_;
  Offer offer_;
  std::vector<Word> words_;
  DrawLikelihood likelihood_;
  LaneMemory memory_;
  Pacer pacer_;
};

// Of each respondent in `held_out`, or empty if `known` has no row of theirs.
std::vector<std::vector<double>> known_memberships(const Predictor& predictor, const Summary& held_out,
                                                   const Summary* known) {
  std::vector<std::vector<double>> memberships(held_out.panel.named);
  if (known == nullptr || memberships.empty()) return memberships;
  Interner numbers;
  for (size_t person = 0; person < memberships.size(); ++person) {
    poll_at(person);
    numbers.intern(held_out.respondents[person]);
  }
  predictor.place(*known, [&](size_t person, std::span<const double> membership) {
    const uint32_t number = numbers.find(known->respondents[person]);
    if (number != Interner::kAbsent) memberships[number].assign(membership.begin(), membership.end());
  });
  return memberships;
}

}  // namespace

HeldOutScores evaluate_model(const Predictor& predictor, const Summary& held_out, const Summary* known) {
  const Panel& panel = held_out.panel;
  const std::vector<std::vector<double>> memberships = known_memberships(predictor, held_out, known);
  const Aligned aligned = predictor.aligned(held_out);
  const Mixture mixture = aligned.means.mixture();
  constexpr size_t kPersonsPerTask = 64;
  std::vector<ScoreSums> parts(1 + panel.persons() / kPersonsPerTask);
  parallel_slices(panel.persons(), kPersonsPerTask, [&](size_t first, size_t last) {
    AnswerScorer scorer(predictor, aligned);
    ScoreSums& sums = parts[first / kPersonsPerTask];
    for (size_t person = first; person < last; ++person) {
      const bool is_known = person < panel.named && !memberships[person].empty();
      const std::vector<double> membership =
          is_known ? memberships[person] : shares_of(mixture, panel, person);
      for (const Row row : panel.rows_of(person)) {
        sums.answers += row.times() * (person < panel.named ? 1 : panel.weights[person]);
        scorer.score(row, Person::split(membership, predictor.components()),
                     row.times() * panel.weights[person], sums);
      }
    }
  });
  const auto total = [&](double ScoreSums::*sum) {
    return std::accumulate(parts.begin(), parts.end(), 0.0,
                           [&](double before, const ScoreSums& part) { return before + part.*sum; });
  };
  const auto mean = [&](double ScoreSums::*sum, double ScoreSums::*weight) {
    return total(weight) > 0 ? std::optional(total(sum) / total(weight)) : std::nullopt;
  };
  return {total(&ScoreSums::answers), mean(&ScoreSums::log_likelihood, &ScoreSums::weight),
          mean(&ScoreSums::hits, &ScoreSums::decisive_weight),
          mean(&ScoreSums::chance_log_likelihood, &ScoreSums::weight),
          mean(&ScoreSums::chance_hits, &ScoreSums::decisive_weight)};
}

}  // namespace mmnl
