#include "search/multistart.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/host.h"
#include "base/threads.h"
#include "optimise/maximiser.h"
#include "search/moves.h"
#include "search/spare.h"
#include "spectral/spectral.h"

namespace mmnl {
namespace {

struct Try {
  Start start;
  double value = std::numeric_limits<double>::lowest();  // which all abandoned starts share
  size_t passes = 0;
  bool has_spare_component = false;
  std::optional<size_t> least_useful = {};  // component, once a move has asked
};

class Multistart {
 public:
  Multistart(const Evidence& evidence, const Panel& glimpse, const Prior& prior, const SearchOptions& options,
             double resolution)
      : evidence_(evidence),
        panel_(evidence.panel),
        glimpse_(glimpse),
        prior_(prior),
        options_(options),
        resolution_(resolution),
        pooled_(layout_of(panel_, 1)) {}

  Start run() {
    PanelLikelihood data(glimpse_, Ties::approximate);
    Maximiser pooled({data, prior_}, evidence_.counts.rows, pooled_, &weak_);
    pooled.run(2, 0);
    pooled_ = pooled.point().parameters;
    while (!is_done()) {
      report_progress(concat("racing start ", tries_ + 1));
      for (Try& result : race_round()) judge(result);
    }
    return std::move(leader_.start);
  }

 private:
  // After n starts have found w optima, the basins of all others are expected to hold w (w + 1) / (n (n - 1))
  // of all starts (Boender and Rinnooy Kan 1987). The cheaper a start, the smaller that must be. Short of it,
  // the search goes on until the budget, and a try for every other component, has gone into bettering the
  // leader in vain.
  [[nodiscard]] bool is_done() const {
    if (tries_ <= options_.starts.size()) return false;
    const auto starts = static_cast<double>(tries_);
    const auto optima = static_cast<double>(optima_.size());
    const double unexplored = std::clamp(3 * work_ / starts / options_.effort.budget, 0.04, 0.17);
    // With attributes there are many more optima, and no spectral start. A move that only comes back to the
    // leader then says too little for it.
    const bool is_confirmed = panel_.features == 0 ? leader_hits_ > 1 : random_hits_ > 2;
    if (is_confirmed && optima * (optima + 1) < unexplored * starts * (starts - 1)) return true;
    return tries_ - leader_since_ > options_.components / 2 &&
           work_ - work_of_leader_ >= options_.effort.budget;
  }

  void judge(Try& result) {
    ++tries_;
    work_ += static_cast<double>(result.passes * evidence_.pass_cost() * ((options_.components + 7) / 8));
    const auto is_level = [&](double value) { return std::abs(result.value - value) <= resolution_; };
    if (std::none_of(optima_.begin(), optima_.end(), is_level)) optima_.push_back(result.value);
    if (is_level(leader_.value)) {
      ++leader_hits_;
    } else if (result.value > leader_.value) {
      leader_hits_ = 1;
      random_hits_ = 0;
      leader_since_ = tries_;
      work_of_leader_ = work_;
    }
    if (result.start.name == "random" && result.value >= leader_.value - resolution_) ++random_hits_;
    if (result.value > leader_.value) leader_ = std::move(result);
  }

  [[nodiscard]] Maximiser start_at(Parameters start) {
    return {{data_, prior_}, evidence_.counts.rows, std::move(start), &weak_};
  }

  // As many starts as can share a pass, or else two, unless their vectors would take much memory.
  [[nodiscard]] size_t round_size() const {
    constexpr size_t kMostParameters = 500'000;
    const Layout layout = layout_of(panel_, options_.components);
    return std::clamp<size_t>(kMostParameters / layout.size(), 1,
                              std::max<size_t>(2, mixtures_per_pass(layout)));
  }

  std::vector<Try> race_round() {
    constexpr size_t kFewestPasses = 10;
    constexpr size_t kMostPasses = 300;
    constexpr double kStepsOfGrace = 30;
    std::vector<Try> round(round_size());
    for (size_t lane = 0; lane < round.size(); ++lane) {
      Random random = random_stream(options_.seed, 1 + tries_ + lane);
      round[lane].start = choose_start(tries_ + lane, random);
    }
    std::vector<Maximiser> racers;
    racers.reserve(round.size());
    for (Try& own : round) racers.push_back(start_at(std::move(own.start.parameters)));
    std::vector<char> is_dropped(round.size());
    Maximiser::run_together(data_, racers, resolution_ / 20, [&](const Maximiser& own) {
      double best = leader_.value;
      for (const Maximiser& rival : racers) best = std::max(best, rival.point().value);
      const bool cannot_catch_up = own.point().value + kStepsOfGrace * own.pace() < best - resolution_;
      is_dropped[&own - racers.data()] = own.passes() > kFewestPasses && cannot_catch_up ? 1 : 0;
      return is_dropped[&own - racers.data()] != 0 || own.passes() >= kMostPasses;
    });
    for (size_t lane = 0; lane < round.size(); ++lane) {
      const Point& point = racers[lane].point();
      round[lane].passes = racers[lane].passes();
      if (is_dropped[lane] != 0) continue;
      round[lane].start.parameters = point.parameters;
      round[lane].value = point.value;
      round[lane].has_spare_component =
          point.value > leader_.value && has_spare_component(racers[lane].objective(), point.parameters);
    }
    return round;
  }

  Start choose_start(size_t number, Random& random) {
    const size_t given = options_.starts.size();
    if (number < given)
      return {resized(options_.starts[number].parameters, random), options_.starts[number].name};
    if (number == given && panel_.features + panel_.traits == 0) {
      const std::optional<Mixture> estimate =
          spectral_start(glimpse_, options_.components, options_.prior, options_.seed);
      if (estimate) return {*estimate, "spectral"};
    }
    // Moves are for a leader that is in doubt. One with a spare component has an obvious move to make.
    if (leader_.has_spare_component ? number % 4 != 0 : optima_.size() > 1 && number % 2 == 1)
      return move_from_leader(random);
    Parameters parameters = pooled_.select(std::vector<size_t>(options_.components, 0));
    std::normal_distribution<double> noise;
    for (const Block block : {Block::utilities, Block::coefficients}) {
      for (size_t cell = 0; double& value : parameters[block]) {
        poll_at(cell++);
        value += noise(random);
      }
    }
    return {std::move(parameters), "random"};
  }

  Start move_from_leader(Random& random) {
    const Parameters& leader = leader_.start.parameters;
    if (!leader_.least_useful) leader_.least_useful = Moves(data_, leader).least_useful();
    const bool drops_any = !leader_.has_spare_component && draw_index(random, 3) == 0;
    const Moves rest(data_, drop_component(leader, drops_any ? draw_index(random, leader.components())
                                                             : *leader_.least_useful));
    if (draw_index(random, 2) == 0) return {rest.split(random), "split"};
    return {rest.seed(random), "seeded"};
  }

  Parameters resized(Parameters parameters, Random& random) {
    while (parameters.components() != options_.components) {
      Maximiser maximiser = start_at(std::move(parameters));
      maximiser.run(3, 0);
      const Parameters& nearer = maximiser.point().parameters;
      const Moves moves(data_, nearer);
      parameters = nearer.components() < options_.components ? moves.split(random)
                                                             : drop_component(nearer, moves.least_useful());
    }
    return parameters;
  }

  const Evidence& evidence_;
  const Panel& panel_;
  const Panel& glimpse_;
  const Prior& prior_;
  const SearchOptions& options_;
  double resolution_;
  PanelLikelihood data_{panel_, Ties::approximate};
  WeakDirections weak_{panel_};
  Parameters pooled_;  // one component, roughly fitted
  Try leader_;
  std::vector<double> optima_;  // their values
  size_t leader_hits_ = 0;
  size_t random_hits_ = 0;  // those among them from random starts
  size_t tries_ = 0;
  double work_ = 0;
  size_t leader_since_ = 0;  // the tries and the work when it last rose by more than the resolution
  double work_of_leader_ = 0;
};

}  // namespace

Start best_of_starts(const Evidence& evidence, const Panel& glimpse, const Prior& prior,
                     const SearchOptions& options, double resolution) {
  return Multistart(evidence, glimpse, prior, options, resolution).run();
}

}  // namespace mmnl
