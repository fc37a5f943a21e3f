#include "inference/diagonals.h"

#include <algorithm>

#include "base/host.h"
#include "inference/person_scores.h"
#include "model/scores.h"

namespace mmnl {
namespace {

// What ballots add for an item with score s that they do not list: factors of s and of s^2.
struct Unlisted {
  double curvature_linear = 0;
  double curvature_squared = 0;
  double scatter_squared = 0;
};

}  // namespace

Diagonals gather_diagonals(const Panel& panel, const Mixture& mixture) {
  const size_t components = mixture.components();
  const size_t utilities = mixture.utilities.size();
  Diagonals sums{std::vector<double>(utilities + components), std::vector<double>(utilities)};
  const std::vector<double> item_scores = scores_of(mixture);
  std::vector<Unlisted> unlisted(components);
  const std::unique_ptr<PersonScorer> scorer = PersonScorer::of(mixture);
  PersonScores scores;
  std::vector<double> membership;
  size_t steps = 0;
  for (size_t person = 0; person < panel.persons(); ++person) {
    scorer->score(panel.words_of(person), scores);
    find_membership(scores, mixture, membership);
    const size_t count = scores.items.size();
    const size_t ballots =
        std::find(scores.items.begin(), scores.items.end(), panel.items) - scores.items.begin();
    for (size_t k = 0; k < components; ++k) {
      const double member = panel.weights[person] * membership[k];
      const double doubt = member * (1 - membership[k]);
      const double scatter = panel.variance_weight(person) * membership[k] * membership[k];
      const double common = ballots < count ? scores.slope(ballots, k) : 0;
      if (ballots < count) {
        unlisted[k].curvature_linear -= member * common;
        unlisted[k].curvature_squared -= member * scores.bend(ballots, k) + doubt * common * common;
        unlisted[k].scatter_squared += scatter * common * common;
      }
      for (size_t place = 0; place < count; ++place) {
        poll_at(steps++);
        if (place == ballots) continue;
        const size_t cell = scores.items[place] * components + k;
        const double slope = scores.slope(place, k);
        // The square of the whole slope, less that of the part which every item has.
        const double square = slope * (common == 0 ? slope : slope + 2 * common * item_scores[cell]);
        sums.curvature[cell] += member * scores.bend(place, k) - doubt * square;
        sums.scatter[cell] += scatter * square;
      }
      const double share = mixture.shares[k];
      sums.curvature[utilities + k] += panel.weights[person] * share * (1 - share) - doubt;
    }
  }
  for (size_t cell = 0; cell < utilities; ++cell) {
    const Unlisted& common = unlisted[cell % components];
    const double score = item_scores[cell];
    sums.curvature[cell] += score * (common.curvature_linear + score * common.curvature_squared);
    sums.scatter[cell] += score * score * common.scatter_squared;
  }
  return sums;
}

}  // namespace mmnl
