#include "search/race.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/host.h"
#include "base/limits.h"
#include "base/threads.h"
#include "search/moves.h"
#include "spectral/spectral.h"

namespace mmnl {
namespace {

constexpr double kNoValue = -std::numeric_limits<double>::infinity();

struct Finisher {
  Start start;
  double value = kNoValue;
  bool is_independent = false;  // of the leader
  bool has_spare_component = false;
};

class Race {
 public:
  Race(const Evidence& evidence, bool is_whole, const SearchOptions& options, double tolerance)
      : panel_(evidence.panel),
        options_(options),
        objective_{options.prior, evidence.islands, evidence.counts.rows},
        tolerance_(tolerance),
        is_whole_(is_whole),
        pass_cost_(evidence.pass_cost() * ((options.components + 7) / 8)),
        data_(panel_) {}

  Start run() {
    if (options_.seeks_rare_component) {
      // The moves need a leader.
      std::vector<Finisher> first{try_start(0)};
      judge(first);
    } else {
      Ascent pooled(data_, objective_, Mixture(panel_.items, 1));
      pooled.climb(2, tolerance_);
      pooled_ = pooled.mixture();
    }
    // Long passes keep the threads busy by themselves.
    const bool is_long = pass_cost_ > 500'000 && data_.parts() > 1;
    const size_t width = is_long ? 1 : is_quick() || pass_cost_ > 100'000 ? 2 : 4;
    while (!is_decided()) {
      report_progress(concat("racing start ", tries_ + 1));
      std::vector<Finisher> round(width);
      parallel_for(width, [&](size_t lane) { round[lane] = try_start(tries_ + lane); });
      judge(round);
    }
    return std::move(leader_.start);
  }

 private:
  [[nodiscard]] bool is_quick() const { return options_.effort == Effort::quick; }

  [[nodiscard]] bool is_costly() const { return !is_whole_ || pass_cost_ >= kCostlyPass; }
  [[nodiscard]] bool fits_noise(const Finisher& finisher) const {
    return is_costly() && finisher.has_spare_component;
  }

  // Cheap tries are worth more patience: real data has optima that one try in ten finds.
  [[nodiscard]] bool is_decided() const {
    if (tries_ < options_.starts.size() + 1 || leader_.value == kNoValue) return false;
    if (options_.seeks_rare_component) return tries_ - last_gain_ >= 3;
    if (fits_noise(leader_)) return tries_ - last_gain_ >= (is_quick() ? 1 : 2 + options_.components / 2);
    const size_t affordable = (is_quick() ? 100'000 : 1'000'000) / pass_cost_;
    // With more components, more starts can agree on the wrong optimum.
    const size_t cautious = is_whole_ ? std::min(affordable, 2 * options_.components - 2) : 0;
    const size_t quorum = is_quick() ? 2 : std::max(cautious, std::clamp<size_t>(affordable / 3, 3, 6));
    const size_t weight_of_dissent = is_quick() ? 1 : 2 * (quorum - 3);
    if (support_ >= quorum + weight_of_dissent * dissent_) return true;
    // With many components, most starts get one or two wrong, and each move mends one only by luck.
    const size_t doubt = support_ < 2                  ? options_.components
                         : leader_.has_spare_component ? options_.components / 2
                                                       : 0;
    const size_t least = is_quick() ? 2 : 4 + doubt;
    const size_t patience = std::max(least, std::min<size_t>(affordable, is_quick() ? 6 : 48));
    return tries_ - last_gain_ >= patience || tries_ >= 8 * patience + 4 * options_.components;
  }

  void judge(std::vector<Finisher>& round) {
    const double value_before = leader_.value;
    for (Finisher& finisher : round) {
      ++tries_;
      if (finisher.value == kNoValue) continue;
      const double margin = 10 * tolerance_ * std::abs(finisher.value);
      if (finisher.value > leader_.value + margin) {
        dissent_ += std::exchange(support_, 1);
        const bool is_luck = fits_noise(leader_) && fits_noise(finisher) &&
                             finisher.value < leader_.value + chance_gain(finisher.start.mixture) / 2;
        if (!is_luck) last_gain_ = tries_;
        leader_ = std::move(finisher);
      } else if (finisher.is_independent) {
        ++(finisher.value >= leader_.value - margin ? support_ : dissent_);
      }
    }
    if (leader_.value != value_before)
      leader_posteriors_ = data_.posteriors(leader_.start.mixture, Precision::single);
  }

  [[nodiscard]] Finisher try_start(size_t number) const {
    Random random = random_stream(options_.seed, 1 + number);
    PanelLikelihood data(panel_);
    const size_t given = options_.starts.size();
    if (number < given) {
      const Start& start = options_.starts[number];
      return climb(data, {resized(data, start.mixture, random), start.name}, true);
    }
    if (options_.seeks_rare_component) return climb(data, move_from_leader(data, random), false);
    if (number == given && !is_quick()) {
      std::optional<Mixture> estimate =
          spectral_start(panel_, options_.components, options_.prior, options_.seed);
      if (estimate) return climb(data, {std::move(*estimate), "spectral"}, true);
    }
    // A leader with a component to spare has an obvious move to make.
    const size_t turn = (number - given) % 4;
    if (leader_.value != kNoValue &&
        (leader_.has_spare_component ? turn != 0 : dissent_ > 0 && turn % 2 == 1)) {
      return climb(data, move_from_leader(data, random), false);
    }
    return climb(data, {random_start(random), "random"}, true);
  }

  [[nodiscard]] Mixture random_start(Random& random) const {
    Mixture mixture = pooled_.select(std::vector<size_t>(options_.components, 0));
    std::normal_distribution<double> noise;
    for (size_t cell = 0; cell < mixture.utilities.size(); ++cell) {
      poll_at(cell);
      mixture.utilities[cell] += noise(random);
    }
    return mixture;
  }

  [[nodiscard]] Start move_from_leader(PanelLikelihood& data, Random& random) const {
    const Mixture& leader = leader_.start.mixture;
    const std::vector<size_t> order = by_usefulness(panel_, leader, leader_posteriors_);
    const bool drop_any = !leader_.has_spare_component && draw_index(random, 3) == 0;
    const Mixture rest = drop_component(leader, order[drop_any ? draw_index(random, order.size()) : 0]);
    const Posteriors posteriors = data.posteriors(rest, Precision::single);
    if (!options_.seeks_rare_component && draw_index(random, 2) == 0)
      return {split_component(panel_, rest, posteriors, random), "split"};
    return {seed_component(panel_, rest, posteriors, random), "seeded"};
  }

  [[nodiscard]] Mixture resized(PanelLikelihood& data, Mixture mixture, Random& random) const {
    while (mixture.components() != options_.components) {
      Ascent ascent(data, objective_, std::move(mixture));
      ascent.climb(3, tolerance_);
      const Mixture& climbed = ascent.mixture();
      const Posteriors posteriors = data.posteriors(climbed, Precision::single);
      mixture = climbed.components() < options_.components
                    ? split_component(panel_, climbed, posteriors, random)
                    : drop_component(climbed, by_usefulness(panel_, climbed, posteriors)[0]);
    }
    return mixture;
  }

  [[nodiscard]] Finisher climb(PanelLikelihood& data, Start start, bool is_independent) const {
    constexpr size_t kPassesPerTry = 300;
    constexpr double kStepsOfGrace = 30;
    Ascent ascent(data, objective_, std::move(start.mixture));
    for (size_t passes = 10; !ascent.climb(passes, tolerance_) && ascent.passes() < kPassesPerTry;
         passes = 3) {
      if (ascent.value() + kStepsOfGrace * ascent.pace() < leader_.value) break;
      if (is_costly() && ascent.pace() < chance_gain(ascent.mixture()) / 50 &&
          ascent.overlap().has_spare_component)
        break;
    }
    return {{ascent.mixture(), std::move(start.name)},
            ascent.value(),
            is_independent,
            ascent.overlap().has_spare_component};
  }

  const Panel& panel_;
  const SearchOptions& options_;
  Objective objective_;
  double tolerance_;
  bool is_whole_;
  size_t pass_cost_;
  PanelLikelihood data_;
  Mixture pooled_;
  Finisher leader_;
  Posteriors leader_posteriors_;
  size_t tries_ = 0;
  size_t last_gain_ = 0;  // the try that last bettered the leader
  size_t support_ = 0;    // independent starts that ended level with the leader
  size_t dissent_ = 0;    // and below it
};

}  // namespace

Start race_starts(const Sample& sample, const SearchOptions& options, double tolerance) {
  return Race(sample.evidence(), sample.is_whole(), options, tolerance).run();
}

}  // namespace mmnl
