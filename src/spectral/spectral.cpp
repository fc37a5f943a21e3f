#include "spectral/spectral.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/host.h"
#include "base/limits.h"
#include "spectral/independent_answers.h"
#include "spectral/item_moments.h"
#include "spectral/lanczos.h"
#include "spectral/matrix_alt_min.h"
#include "spectral/pair_moments.h"
#include "spectral/rank_centrality.h"
#include "spectral/tensor_ls.h"
#include "spectral/tensor_power.h"
#include "spectral/unbiased_walk.h"
#include "spectral/view_moments.h"
#include "spectral/whitening.h"

namespace mmnl {
namespace {

constexpr SpectralEffort kThorough{.steps = 200, .restarts = 24, .tolerance = 1e-4};
constexpr SpectralEffort kBrief{.steps = 5, .restarts = 4, .tolerance = 0.1};
constexpr SpectralEffort kBriefWalk{.steps = 2, .restarts = 0, .tolerance = 0.1};

// A walk along a chain needs a step for each link, and a small panel can afford them.
Mixture rank_thoroughly(const Comparisons& comparisons, double prior) {
  report_progress("RankCentrality");
  const size_t step_cost = comparisons.panel->words.size() + 20 * comparisons.panel->items + 1;
  const size_t steps = std::clamp<size_t>(200'000'000 / step_cost, 100, 20'000);
  return unbiased_rank_centrality(comparisons, prior, {.steps = steps, .restarts = 0, .tolerance = 1e-9});
}

Error refusal(size_t components, const std::string& cause, std::string_view way_out) {
  return {Fault::unanswerable, concat("the moments cannot identify ", components, " components: ", cause),
          concat(way_out, ", or fit a summary with the default method => 'likelihood'.")};
}

[[noreturn]] void refuse(size_t components, const std::string& cause, std::string_view way_out) {
  throw refusal(components, cause, way_out);
}

[[noreturn]] void refuse_few_answers(size_t components, std::string_view enough) {
  refuse(components, concat("no respondent has three independent answers (", enough, ")"),
         "Give each respondent's answers together, ask for 1 component");
}

[[noreturn]] void refuse_few_items(size_t components, size_t items) {
  refuse(components, concat("too few items are compared (", items, ")"), "Ask for fewer components");
}

Components find_components(const Moments& moments, const Spectrum& second, const SpectralEffort& effort,
                           Random& random) {
  const Whitening whitening(second);
  report_progress("TensorLS");
  const Matrix first = moments.first();
  const Matrix tensor = whitening.whiten(tensor_ls(moments, second.vectors, effort));
  return whitening.components(tensor_power(whitening.reconcile(tensor, first), effort, random), first);
}

bool is_finite(const Comparisons& comparisons) {
  return std::isfinite(dot(comparisons.weights, comparisons.weights));
}

Spectrum clear_second_moments(const Moments& moments, size_t components, Random& random) {
  report_progress("MatrixAltMin");
  Spectrum second = matrix_alt_min(moments, components, kThorough, random);
  if (second.values.size() == components) return second;
  refuse(components,
         concat("the second moments have ", counted(second.values.size(), "direction"),
                " clear of their noise, so there are fewer components, or too few respondents, or components "
                "that are exact opposites"),
         "Ask for fewer components, add respondents");
}

Mixture finish_fit(const Moments& moments, const Spectrum& second, double prior, Random& random) {
  const Components components = find_components(moments, second, kThorough, random);
  // The shares add up to 1 if these components explain the first moments.
  constexpr double kLeastExplained = 0.25;
  if (std::accumulate(components.shares.begin(), components.shares.end(), 0.0) < kLeastExplained) {
    throw TooFewComponents(refusal(second.values.size(),
                                   "so few would account for under a quarter of the respondents",
                                   "Ask for more components"));
  }
  const Comparisons comparisons = moments.comparisons(components);
  if (!is_finite(comparisons)) {
    refuse(second.values.size(), "the third moments do not separate them", "Add respondents");
  }
  return rank_thoroughly(comparisons, prior);
}

// Views of the questions remove the bias of dependent questions, but add noise. The constants are from
// simulations.
bool views_would_help(const Panel& panel, const Questions& questions, size_t components, double prior) {
  if (questions.dependence() == 0) return false;
  double mean = 0;
  double squares = 0;
  for (const double utility : rank_centrality(pooled(panel), prior, kBriefWalk).utilities) {
    mean += utility / static_cast<double>(panel.items);
    squares += utility * utility / static_cast<double>(panel.items);
  }
  // Pooling averages the components' utilities, and so hides part of their spread.
  const auto rank = static_cast<double>(components);
  const double bias = 4 * questions.dependence() * std::sqrt(rank * (squares - mean * mean));
  return bias > 2 * rank * std::sqrt(static_cast<double>(panel.items) / questions.answers());
}

Mixture fit_questions(const Panel& panel, const Questions& questions, size_t components, double prior,
                      Random& random) {
  const ItemMoments moments(panel, questions);
  if (!moments.has_triples()) refuse_few_answers(components, "rows that show three different sets of items");
  std::vector<uint8_t> view_of;
  for (uint8_t view = 0; view < 3; ++view) view_of.insert(view_of.end(), panel.items, view);
  return finish_fit(moments, align_views(moments, clear_second_moments(moments, components, random), view_of),
                    prior, random);
}

Mixture fit_rows(const Panel& panel, size_t components, double prior, Random& random) {
  if (const Questions questions(panel);
      components < panel.items && views_would_help(panel, questions, components, prior)) {
    return fit_questions(panel, questions, components, prior, random);
  }
  const ItemMoments moments(panel);
  if (!moments.has_triples()) refuse_few_answers(components, "three rows, or a full ranking of six items");
  if (components >= panel.items) refuse_few_items(components, panel.items);
  return finish_fit(moments, clear_second_moments(moments, components, random), prior, random);
}

Mixture fit_views(const Panel& panel, size_t components, double prior, Random& random) {
  if (components >= panel.items / 3) refuse_few_items(components, panel.items);
  const Views views(panel);
  const ViewMoments moments(views);
  if (!moments.has_triples()) refuse_few_answers(components, "two items from each third of the items");
  const Spectrum seen = clear_second_moments(moments, components, random);
  return finish_fit(moments, align_views(moments, seen, views.view_of), prior, random);
}

Mixture fit_pairs(const PairMoments& moments, size_t components, double prior, Random& random) {
  if (!moments.has_triples())
    refuse_few_answers(components, "three different pairs, or a ranking of six items");
  if (components > moments.highest_rank()) refuse_few_items(components, moments.items());
  return finish_fit(moments, clear_second_moments(moments, components, random), prior, random);
}

}  // namespace

Mixture spectral_fit(const MomentSums& sums, size_t components, double prior, uint64_t seed) {
  if (components == 1) return spectral_fit(sums.outcomes(), 1, prior, seed);
  Random random = random_stream(seed, 0);
  return fit_pairs(PairMoments(sums), components, prior, random);
}

size_t clear_components(const MomentSums& sums, uint64_t seed) {
  const PairMoments moments(sums);
  if (!moments.has_triples()) return 1;
  Random random = random_stream(seed, 0);
  const size_t most = std::min(moments.highest_rank(), kMaxComponents);
  return std::max<size_t>(1, matrix_alt_min(moments, most, kThorough, random).values.size());
}

Mixture spectral_fit(const Panel& panel, size_t components, double prior, uint64_t seed) {
  require_untied_leaders(panel);
  if (components == 1) return rank_thoroughly(pooled(panel), prior);
  Random random = random_stream(seed, 0);
  if (!rests_on_lone_rankings(panel)) return fit_rows(panel, components, prior, random);
  if (panel.items > kMaxMomentItems) return fit_views(panel, components, prior, random);
  MomentSums sums;
  const double one = sum_rankings(panel, random, sums);
  return fit_pairs(PairMoments(sums, one), components, prior, random);
}

std::optional<Mixture> spectral_start(const Panel& panel, size_t components, double prior, uint64_t seed) {
  if (components == 1) return rank_centrality(pooled(panel), prior, kBriefWalk);
  // With a handful of entries for each utility, the eigenvectors would be noise, and cost more than the
  // passes.
  if (components >= panel.items || panel.words.size() < 4 * panel.items * components) return std::nullopt;
  Random random = random_stream(seed, 0);
  const ItemMoments moments(panel, ItemMoments::Use::start);
  if (!moments.has_triples()) return std::nullopt;
  const Spectrum second = leading_eigenvectors([&](const Matrix& basis) { return moments.second(basis); },
                                               panel.items, components, kBrief, random);
  if (!(second.values[0] > 0)) return std::nullopt;
  const Comparisons comparisons = moments.comparisons(find_components(moments, second, kBrief, random));
  if (!is_finite(comparisons)) return std::nullopt;
  return rank_centrality(comparisons, prior, kBriefWalk);
}

}  // namespace mmnl
