#include "selection/folds.h"

#include <algorithm>
#include <cmath>

#include "base/host.h"

namespace mmnl {
namespace {

double draw_from_count(double count, double chance, Random& random) {
  const double whole = std::floor(count);
  double drawn = count > whole && draw_uniform(random) < chance ? count - whole : 0;
  if (whole <= 1000) {
    for (auto left = static_cast<int>(whole); left > 0; --left)
      drawn += draw_uniform(random) < chance ? 1 : 0;
    return drawn;
  }
  // The normal approximation serves counts beyond any integer type.
  const double spread = std::sqrt(whole * chance * (1 - chance));
  const double noise = spread * std::normal_distribution<double>()(random);
  return drawn + std::clamp(std::round(whole * chance + noise), 0.0, whole);
}

// Takes people from `weights` with this chance. Of the named ones it takes just that fraction, so that a few
// people still spread over the folds.
std::vector<double> draw_people(std::span<const double> weights, size_t named, double chance,
                                Random& random) {
  auto left = static_cast<double>(named - std::count(weights.data(), weights.data() + named, 0));
  double wanted = std::round(left * chance);
  std::vector<double> drawn(weights.size());
  for (size_t person = 0; person < weights.size(); ++person) {
    poll_at(person);
    if (weights[person] == 0) continue;
    if (person >= named) {
      drawn[person] = draw_from_count(weights[person], chance, random);
    } else if (draw_uniform(random) * left-- < wanted) {
      drawn[person] = weights[person];
      --wanted;
    }
  }
  return drawn;
}

template <class WeightOf>
Panel reweighted(const Panel& whole, const WeightOf& weight_of) {
  size_t words = 0;
  for (size_t person = 0; person < whole.persons(); ++person) {
    if (weight_of(person) > 0) words += whole.words_of(person).size();
  }
  Panel part;
  part.items = whole.items;
  part.words.reserve(words);
  for (size_t person = 0; person < whole.persons(); ++person) {
    poll_at(person);
    if (weight_of(person) <= 0) continue;
    part.add_person(whole.words_of(person), weight_of(person));
    part.named += person < whole.named ? 1 : 0;
  }
  return part;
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
    fold.training =
        reweighted(panel, [&](size_t person) { return panel.weights[person] - fold.held_out[person]; });
  }
  return folds;
}

Panel thin_panel(const Panel& panel, double fraction, Random& random) {
  require_panels(panel, 1 + fraction);
  const std::vector<double> drawn = draw_people(panel.weights, panel.named, fraction, random);
  return reweighted(panel, [&](size_t person) { return drawn[person]; });
}

}  // namespace mmnl
