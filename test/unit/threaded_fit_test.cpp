// Whole fits on several threads, which also gives ThreadSanitizer every parallel loop of a fit to watch.

#include <gtest/gtest.h>

#include "fit/fit.h"
#include "inference/intervals.h"
#include "search/sample.h"
#include "support/scoped_host.h"
#include "support/simulation.h"

namespace mmnl::test {
namespace {

Summary summary_of_pairs(size_t items, size_t components, size_t respondents) {
  Random random(1);
  Summary summary;
  summary.panel = simulate_panel(random_mixture(items, components, random), {respondents, 10, 2}, random);
  for (size_t item = 0; item < items; ++item) summary.items.push_back(concat(item));
  for (size_t person = 0; person < respondents; ++person) summary.respondents.push_back(concat(person));
  summary.tally.used = 10 * respondents;
  return summary;
}

Model fit_on_threads(size_t threads, const Summary& summary, size_t components) {
  const ScopedHost scope(threads);
  FitOptions options;
  options.components = components;
  return fit_model(summary, options).model;
}

TEST(ThreadedFit, RacesStartsAndFindsIntervalsToTheSameBits) {
  const Summary summary = summary_of_pairs(20, 2, 2000);
  const Model model = fit_on_threads(1, summary, 2);
  EXPECT_TRUE(fit_on_threads(3, summary, 2) == model);

  const auto errors_on = [&](size_t threads) {
    const ScopedHost scope(threads);
    std::vector<double> errors;
    for (const Interval& interval : find_intervals(model, summary, 0.95).utilities)
      errors.push_back(interval.std_error);
    return errors;
  };
  EXPECT_EQ(errors_on(3), errors_on(1));
}

TEST(ThreadedFit, SearchesOnASampleToTheSameBits) {
  const Summary summary = summary_of_pairs(20, 2, 12'000);
  const Evidence evidence(summary.panel);
  ASSERT_LT(Sample(evidence, 2, 1, 0).evidence().panel.persons(), summary.panel.persons());
  EXPECT_TRUE(fit_on_threads(3, summary, 2) == fit_on_threads(1, summary, 2));
}

TEST(ThreadedFit, SharesLongVectorsToTheSameBits) {
  const Summary summary = summary_of_pairs(9000, 1, 7000);
  EXPECT_TRUE(fit_on_threads(3, summary, 1) == fit_on_threads(1, summary, 1));
}

}  // namespace
}  // namespace mmnl::test
