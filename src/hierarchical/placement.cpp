#include "hierarchical/placement.h"

#include "hierarchical/catalogue_posterior.h"
#include "hierarchical/full_posterior.h"

namespace mmnl {
namespace {

double integrate_spread(const Panel& panel, const Parameters& means, const Spread& spread, Sampling sampling,
                        const VisitPlaced& visit) {
  if (spread.is_full())
    return integrate_everyone(panel, means, FullNormals(means, spread, sampling.sets), sampling, visit)
        .log_likelihood;
  return integrate_everyone(panel, means, CatalogueNormals(means, spread), sampling, visit).log_likelihood;
}

}  // namespace

PopulationSums integrate_everyone(const Panel& panel, const Parameters& means, const Normals& normals,
                                  Sampling sampling, const VisitPlaced& visit) {
  const Draws draws = normals.draws(sampling.draws, sampling.sets);
  const auto integral = [&](Posterior& posterior, size_t person, size_t component, size_t site_length) {
    std::vector<float> site(site_length);
    const size_t set = sampling.sets == 1 ? 0 : person;
    posterior.wants_moments = sampling.wants_moments;
    settle(posterior, component, {site.data()}, set);
    return posterior.integrate(component, {site.data()}, draws, set);
  };
  return sweep(panel, means, normals, integral, visit);
}

void settle(Posterior& posterior, size_t component, Site site, size_t set) {
  constexpr size_t kMostSteps = 30;
  constexpr double kTolerance = 0.01;
  // The gain sees only the mean, which may be right before the Hessian is.
  posterior.refine(component, site, set);
  for (size_t step = 1; step < kMostSteps && posterior.refine(component, site, set).gain > kTolerance;)
    ++step;
}

double hierarchical_log_likelihood(const Panel& panel, const Parameters& means, const Spread& spread) {
  return integrate_spread(panel, means, spread, {accurate_draws(panel), kDrawSets, false}, {});
}

void place_people(const Panel& panel, const Parameters& means, const Spread& spread,
                  const VisitPlaced& visit) {
  // In a catalogue, the draws serve only to weigh the components.
  const size_t draws = spread.is_full() ? kPlacingDraws : means.components() > 1 ? kQuickDraws : 1;
  integrate_spread(panel, means, spread, {draws, 1, true}, visit);
}

size_t accurate_draws(const Panel& panel) {
  constexpr size_t kWords = 100'000'000;
  return std::clamp(kWords / (panel.words.size() + 100 * panel.persons() + 1), kQuickDraws, kAccurateDraws);
}

}  // namespace mmnl
