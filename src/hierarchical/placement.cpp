#include "hierarchical/placement.h"

#include "hierarchical/catalogue_posterior.h"
#include "hierarchical/full_posterior.h"

namespace mmnl {
namespace {

constexpr size_t kPlacingDraws = 128;

// With one set of draws, nobody's result depends on their place in the panel.
double integrate_everyone(const Panel& panel, const Parameters& means, const Spread& spread, size_t count,
                          size_t sets, const VisitPlaced& visit) {
  require_memory(static_cast<double>(panel.persons() * (means.components() + 1) * sizeof(double)),
                 "listing every membership");
  std::unique_ptr<Normals> normals;
  if (spread.is_full()) {
    normals = std::make_unique<FullNormals>(means, full_covariance(spread), sets);
  } else {
    normals = std::make_unique<CatalogueNormals>(means, spread);
  }
  const Draws draws = normals->draws(count, sets);
  const auto integral = [&](Posterior& posterior, size_t person, size_t component, size_t site_length) {
    std::vector<float> site(site_length);
    const size_t set = sets == 1 ? 0 : person;
    posterior.wants_moments = sets == 1;
    settle(posterior, component, {site.data()}, set);
    return posterior.integrate(component, {site.data()}, draws, set);
  };
  return sweep(panel, means, *normals, integral, visit).log_likelihood;
}

}  // namespace

void settle(Posterior& posterior, size_t component, Site site, size_t set) {
  constexpr size_t kMostSteps = 30;
  constexpr double kTolerance = 0.01;
  // The gain sees only the mean, which may be right before the Hessian is.
  posterior.refine(component, site, set);
  for (size_t step = 1; step < kMostSteps && posterior.refine(component, site, set).gain > kTolerance;)
    ++step;
}

Posteriors hierarchical_posteriors(const Panel& panel, const Parameters& means, const Spread& spread,
                                   size_t draws) {
  const size_t components = means.components();
  Posteriors result{Buffer<double>(panel.persons() * components), Buffer<double>(panel.persons())};
  integrate_everyone(panel, means, spread, draws, kDrawSets, [&](const Placed& placed) {
    result.log_likelihoods[placed.person] = placed.log_likelihood;
    std::copy_n(placed.membership.begin(), components, &result.memberships[placed.person * components]);
  });
  return result;
}

double hierarchical_log_likelihood(const Panel& panel, const Parameters& means, const Spread& spread) {
  return integrate_everyone(panel, means, spread, accurate_draws(panel), kDrawSets, {});
}

void place_people(const Panel& panel, const Parameters& means, const Spread& spread,
                  const VisitPlaced& visit) {
  integrate_everyone(panel, means, spread, kPlacingDraws, 1, visit);
}

size_t accurate_draws(const Panel& panel) {
  constexpr size_t kWords = 100'000'000;
  return std::clamp(kWords / (panel.words.size() + 100 * panel.persons() + 1), kQuickDraws, kAccurateDraws);
}

}  // namespace mmnl
