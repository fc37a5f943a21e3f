// Whether an attribute of the items helps on a long-tailed catalogue. Of 20,000 items' utilities, half the
// variance comes from 12 genres. It prints held-out log-likelihoods with and without the attribute, and how
// the utilities of unseen items correlate with their genres' true effects.

#include <cstdio>
#include <numeric>

#include "attributes/standardise.h"
#include "attributes/tasks.h"
#include "base/random.h"
#include "fit/fit.h"
#include "predict/described.h"
#include "predict/predictor.h"

namespace mmnl::test {
namespace {

constexpr size_t kItems = 20'000;
constexpr size_t kGenres = 12;

struct Catalogue {
  std::vector<double> effects;
  std::vector<double> utilities;
  std::discrete_distribution<int64_t> exposure;

  explicit Catalogue(Random& random) {
    std::normal_distribution<double> noise(0, 0.7);
    std::vector<double> weights;
    for (size_t genre = 0; genre < kGenres; ++genre) effects.push_back(noise(random));
    for (size_t item = 0; item < kItems; ++item) {
      utilities.push_back(effects[item % kGenres] + noise(random));
      weights.push_back(1 / static_cast<double>(item + 1));
    }
    exposure = {weights.begin(), weights.end()};
  }
};

NamedValue genre_value(const std::string& genre) { return {.name = "genre", .is_text = true, .text = genre}; }

// Picks from five distinct items, ten by each person.
Summary draw_picks(Catalogue& catalogue, int64_t tasks, bool with_genre, uint64_t seed) {
  Random random(seed);
  std::extreme_value_distribution<double> gumbel;
  AlternativeLog log;
  for (IdTable* ids : {&log.respondents, &log.tasks, &log.items}) ids->set_kind(IdKind::integer);
  for (int64_t task = 0; task < tasks; ++task) {
    std::vector<std::pair<double, int64_t>> shown;
    while (shown.size() < 5) {
      const int64_t item = catalogue.exposure(random);
      if (std::ranges::count(shown, item, &std::pair<double, int64_t>::second) == 0)
        shown.emplace_back(catalogue.utilities[item] + gumbel(random), item);
    }
    const int64_t picked = std::ranges::max(shown).second;
    for (const auto& [utility, item] : shown) {
      const std::string genre = concat(item % kGenres);
      const NamedValue value = genre_value(genre);
      const NamedValues values(&value, with_genre ? 1 : 0);
      log.declare(values);
      log.add(log.respondents.code_of(task / 10), log.tasks.code_of(task), log.items.code_of(item),
              item == picked ? 1 : 0, values);
    }
  }
  return standardise(summarise_tasks(log));
}

double unseen_correlation(const Model& model, const std::vector<double>& effects) {
  const double mean = std::reduce(effects.begin(), effects.end()) / kGenres;
  std::vector<double> found(kGenres);
  for (size_t genre = 0; genre < kGenres; ++genre) {
    const std::string level = concat(genre);
    const NamedValue value = genre_value(level);
    utilities_with(model, kUnseenItem, {&value, 1}, {&found[genre], 1});
  }
  const double found_mean = std::reduce(found.begin(), found.end()) / kGenres;
  double products = 0;
  double squares = 0;
  double found_squares = 0;
  for (size_t genre = 0; genre < kGenres; ++genre) {
    products += (effects[genre] - mean) * (found[genre] - found_mean);
    squares += std::pow(effects[genre] - mean, 2);
    found_squares += std::pow(found[genre] - found_mean, 2);
  }
  return products / std::sqrt(squares * found_squares);
}

void study() {
  constexpr int64_t kHeldOut = 20'000;
  Random random(1);
  Catalogue catalogue(random);
  FitOptions options;
  options.components = 1;
  for (const int64_t tasks : {20'000, 200'000}) {
    for (const bool with_genre : {false, true}) {
      const Predictor predictor(fit_model(draw_picks(catalogue, tasks, with_genre, 2), options).model);
      const Model& model = predictor.model();
      std::printf("%6ld picks, %5zu items seen, %-7s the genre: %.4f a held-out pick, %3lu iterations", tasks,
                  model.items.size(), with_genre ? "with" : "without",
                  predictor.log_likelihood(draw_picks(catalogue, kHeldOut, with_genre, 3)) / kHeldOut,
                  model.report.value_or(FitReport()).iterations);
      with_genre
          ? std::printf("; unseen items correlate %.4f\n", unseen_correlation(model, catalogue.effects))
          : std::puts("");
    }
  }
}

}  // namespace
}  // namespace mmnl::test

int main() {
  try {
    mmnl::test::study();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "genres: %s\n", error.what());
    return 1;
  }
}
