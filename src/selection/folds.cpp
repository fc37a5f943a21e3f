#include "selection/folds.h"

#include <algorithm>
#include <cmath>

#include "base/host.h"
#include "summary/sampling.h"

namespace mmnl {
namespace {

double draw_from_count(double count, double probability, Random& random) {
  const double whole = std::floor(count);
  double drawn = count > whole && draw_uniform(random) < probability ? count - whole : 0;
  if (whole <= 1000) {
    for (auto left = static_cast<int>(whole); left > 0; --left)
      drawn += draw_uniform(random) < probability ? 1 : 0;
    return drawn;
  }
  // The normal approximation serves counts beyond any integer type.
  const double spread = std::sqrt(whole * probability * (1 - probability));
  const double noise = spread * std::normal_distribution<double>()(random);
  return drawn + std::clamp(std::round(whole * probability + noise), 0.0, whole);
}

// Takes people from `weights` with this probability. Of the named ones it takes just that fraction, so that a
// few people still spread over the folds.
std::vector<double> draw_people(std::span<const double> weights, size_t named, double probability,
                                Random& random) {
  auto left = static_cast<double>(named - std::count(weights.data(), weights.data() + named, 0));
  double wanted = std::round(left * probability);
  std::vector<double> drawn(weights.size());
  for (size_t person = 0; person < weights.size(); ++person) {
    poll_at(person);
    if (weights[person] == 0) continue;
    if (person >= named) {
      drawn[person] = draw_from_count(weights[person], probability, random);
    } else if (draw_uniform(random) * left-- < wanted) {
      drawn[person] = weights[person];
      --wanted;
    }
  }
  return drawn;
}

void require_panels(const Panel& panel, double copies) {
  require_memory(copies * static_cast<double>(panel.words.size() * sizeof(Word) + 48 * panel.persons()),
                 "holding people out");
}

}  // namespace

std::vector<Fold> deal_folds(const Panel& panel, size_t count, Random& random) {
  require_panels(panel, static_cast<double>(count));
  std::vector<double> left(panel.weights.begin(), panel.weights.end());
  std::vector<Fold> folds(count);
  for (Fold& fold : folds) {
    fold.held_out =
        count == 1 ? left : draw_people(left, panel.named, 1 / static_cast<double>(count), random);
    --count;
    for (size_t person = 0; person < left.size(); ++person) left[person] -= fold.held_out[person];
    std::vector<double> training = fold.held_out;
    for (size_t person = 0; person < left.size(); ++person)
      training[person] = panel.weights[person] - training[person];
    fold.training = reweighted(panel, training);
  }
  return folds;
}

Panel thin_panel(const Panel& panel, double fraction, Random& random) {
  require_panels(panel, 1 + fraction);
  return reweighted(panel, draw_people(panel.weights, panel.named, fraction, random));
}

}  // namespace mmnl
