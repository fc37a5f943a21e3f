#include "spectral/spectral.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/host.h"
#include "spectral/independent_answers.h"
#include "spectral/item_moments.h"
#include "spectral/matrix_alt_min.h"
#include "spectral/rank_centrality.h"
#include "spectral/tensor_ls.h"
#include "spectral/tensor_power.h"
#include "spectral/whitening.h"

namespace mmnl {
namespace {

constexpr Effort kThorough{.steps = 200, .restarts = 24, .tolerance = 1e-4};
constexpr Effort kBrief{.steps = 5, .restarts = 4, .tolerance = 0.1};
constexpr Effort kBriefWalk{.steps = 2, .restarts = 0, .tolerance = 0.1};

// A walk along a chain needs a step for each link, and a small panel can afford them.
Effort thorough_walk(const Panel& panel) {
  const size_t step_cost = panel.words.size() + 20 * panel.items + 1;
  return {
      .steps = std::clamp<size_t>(200'000'000 / step_cost, 100, 20'000), .restarts = 0, .tolerance = 1e-9};
}

[[noreturn]] void refuse(size_t components, const std::string& cause, std::string_view way_out) {
  throw Error(Fault::unanswerable, concat("the moments cannot identify ", components, " components: ", cause),
              concat(way_out, ", or fit a summary with the default method => 'likelihood'."));
}

Components find_components(const Moments& moments, const Spectrum& second, const Effort& effort,
                           Random& random) {
  const Whitening whitening(second);
  report_progress("TensorLS");
  const Matrix tensor = whitening.whiten(tensor_ls(moments, second.vectors, effort));
  return whitening.components(tensor_power(tensor, effort, random), moments.first());
}

bool is_finite(const Comparisons& comparisons) {
  return std::isfinite(dot(comparisons.weights, comparisons.weights));
}

void require_clear_of_noise(const Moments& moments, const Spectrum& second) {
  const size_t components = second.values.size();
  const auto is_clear = [&](size_t rank) {
    return second.values[rank - 1] > std::max(moments.noise(second.leading(rank)), 1e-9 * second.values[0]);
  };
  size_t clear = components;
  while (clear > 0 && !is_clear(clear)) --clear;
  if (clear == components) return;
  refuse(components,
         concat("the second moments have ", counted(clear, "direction"),
                " clear of their noise, so there are fewer components, or too few respondents, or components "
                "that are exact opposites"),
         "Ask for fewer components, add respondents");
}

Mixture fit_moments(const Moments& moments, size_t components, double prior, Random& random) {
  report_progress("MatrixAltMin");
  const Spectrum second = matrix_alt_min(moments, components, kThorough, random);
  require_clear_of_noise(moments, second);
  const Comparisons comparisons = moments.comparisons(find_components(moments, second, kThorough, random));
  if (!is_finite(comparisons))
    refuse(components, "the third moments do not separate them", "Add respondents");
  report_progress("RankCentrality");
  return rank_centrality(comparisons, prior, thorough_walk(*comparisons.panel));
}

}  // namespace

Mixture spectral_fit(const Panel& panel, size_t components, double prior, uint64_t seed) {
  if (components == 1) return rank_centrality(pooled(panel), prior, thorough_walk(panel));
  Random random = random_stream(seed, 0);
  const AnswerCounts census = count_answers(panel);
  if (census.by_rows + census.by_parts == 0) {
    refuse(components,
           "no respondent has three independent answers (three rows, or a full ranking of six items)",
           "Name the respondents");
  }
  if (components >= panel.items) {
    refuse(components, concat(counted(panel.items, "item"), " are too few"), "Ask for fewer components");
  }
  if (census.by_parts == 0) {
    return fit_moments(ItemMoments(panel, ItemMoments::Use::estimate, random), components, prior, random);
  }
  const Panel parts = split_rankings(panel, random);
  return fit_moments(ItemMoments(parts, ItemMoments::Use::estimate, random), components, prior, random);
}

std::optional<Mixture> spectral_start(const Panel& panel, size_t components, double prior, uint64_t seed) {
  if (components == 1) return rank_centrality(pooled(panel), prior, kBriefWalk);
  // With a handful of entries for each utility, the eigenvectors would be noise, and cost more than the
  // passes.
  if (components >= panel.items || panel.words.size() < 4 * panel.items * components) return std::nullopt;
  Random random = random_stream(seed, 0);
  const ItemMoments moments(panel, ItemMoments::Use::start, random);
  if (!moments.has_triples()) return std::nullopt;
  const Spectrum second = matrix_alt_min(moments, components, kBrief, random);
  if (!(second.values[0] > 0)) return std::nullopt;
  const Comparisons comparisons = moments.comparisons(find_components(moments, second, kBrief, random));
  if (!is_finite(comparisons)) return std::nullopt;
  return rank_centrality(comparisons, prior, kBriefWalk);
}

}  // namespace mmnl
