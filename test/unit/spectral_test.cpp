#include "spectral/spectral.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.h"
#include "support/scoped_host.h"
#include "support/spectral_settings.h"

namespace mmnl::test {
namespace {

constexpr double kPrior = 0.1;

template <class Data>
void expect_refusal(const Data& data, size_t components, std::string_view cause) {
  try {
    spectral_fit(data, components, kPrior, 0);
    ADD_FAILURE() << "fitted, despite " << cause;
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), Fault::unanswerable);
    EXPECT_NE(std::string_view(error.what()).find(cause), std::string_view::npos) << error.what();
    EXPECT_NE(error.hint().find("likelihood"), std::string::npos);
  }
}

void expect_sound(const Mixture& mixture) {
  for (const double utility : mixture.utilities) ASSERT_LT(std::abs(utility), 300);
  for (const double share : mixture.shares) EXPECT_GT(share, 0);
  EXPECT_NEAR(std::accumulate(mixture.shares.begin(), mixture.shares.end(), 0.0), 1, 1e-12);
}

void add_pair(Panel& panel, Item winner, Item loser, double people) {
  panel.add_person(std::array{Row::kPairHeader, winner, loser}, people);
}

// The panel with each person's rows passed through rewrite(rows), which returns patterns and their times.
using Patterns = std::map<std::vector<Word>, double>;
template <class Rewrite>
Panel rewritten(const Panel& panel, const Rewrite& rewrite) {
  Panel result;
  result.items = panel.items;
  result.named = panel.named;
  for (size_t person = 0; person < panel.persons(); ++person) {
    Patterns patterns;
    for (const Row row : panel.rows_of(person))
      patterns[rewrite(std::vector(row.words(), row.words() + row.length()))] += 1;
    std::vector<Word> words(2 * panel.words_of(person).size());
    Word* end = words.data();
    for (const auto& [pattern, times] : patterns) end = write_row(Row(pattern.data()), times, end);
    result.add_person({words.data(), end}, 1);
  }
  return result;
}

TEST(SpectralFit, ComesNearTheTruthInEverySetting) {
  for (const SpectralSetting& setting : spectral_settings()) {
    const Distance error = spectral_error(setting, 1, 0);
    EXPECT_LT(error.utility_rmse, 0.25) << setting.name;
    EXPECT_LT(error.share_error, 0.06) << setting.name;
  }
}

TEST(SpectralFit, SeparatesThePapersCloseComponents) {
  Random random(1);
  const Mixture truth = paper_mixture(30, random);
  // A tenth of the respondents, so three times the error.
  EXPECT_LT(distance(spectral_fit(simulate_panel(truth, {10'000, 30, 2}, random), 2, kPrior, 0), truth)
                .utility_rmse,
            0.1);
}

TEST(SpectralFit, IsUnbiasedWhenEveryoneAnswersTheSameQuestions) {
  Random random(9);
  const Mixture truth = random_mixture(7, 2, random);
  Panel panel;
  panel.items = truth.items();
  panel.named = 20'000;
  for (size_t person = 0; person < panel.named; ++person) {
    const size_t component = draw_uniform(random) < truth.shares[0] ? 0 : 1;
    std::vector<Word> rows;
    for (Item item = 0; item < 14; ++item) {
      rows.insert(rows.end(), {Row::kPairHeader, item % 7, (item + 1 + item / 7) % 7});
      rank_items(truth, component, std::span(rows).last(2), random);
    }
    panel.add_person(rows, 1);
  }
  EXPECT_LT(distance(spectral_fit(panel, 2, kPrior, 0), truth).utility_rmse, 0.06);
}

TEST(SpectralFit, TakesTimesAsRepetition) {
  Random random(2);
  const Panel panel = simulate_panel(random_mixture(5, 2, random), {1000, 20, 2}, random);
  const Panel counted = rewritten(panel, [](std::vector<Word> row) { return row; });
  ASSERT_LT(counted.words.size(), panel.words.size());
  EXPECT_LT(distance(spectral_fit(counted, 2, kPrior, 0), spectral_fit(panel, 2, kPrior, 0)).utility_rmse,
            1e-6);
}

TEST(SpectralFit, ReadsBallotsAndTopKs) {
  Random random(3);
  const Mixture truth = random_mixture(12, 2, random);
  const Panel panel = simulate_panel(truth, {3000, 4, 12}, random);
  const Panel ballots = rewritten(panel, [](std::vector<Word> row) {
    row[0] = Row::make_header(Form::ballot, 4);
    row.resize(5);
    return row;
  });
  const Panel top_ks = rewritten(panel, [](std::vector<Word> row) {
    row[0] = Row::make_header(Form::top_k, 12);
    row.push_back(4);
    return row;
  });
  EXPECT_LT(distance(spectral_fit(ballots, 2, kPrior, 0), truth).utility_rmse, 0.15);
  EXPECT_LT(distance(spectral_fit(top_ks, 2, kPrior, 0), truth).utility_rmse, 0.15);
}

TEST(SpectralFit, SharesCountWeightedPeopleAndNotTheirRows) {
  Random random(4);
  Mixture truth = random_mixture(15, 2, random);
  Panel panel = simulate_panel(truth.select({0}), {2000, 30, 2}, random);
  const Panel terse = simulate_panel(truth.select({1}), {2000, 10, 2}, random);
  for (size_t person = 0; person < terse.persons(); ++person) panel.add_person(terse.words_of(person), 3);
  panel.named = panel.persons();
  truth.shares = {0.25, 0.75};
  EXPECT_LT(distance(spectral_fit(panel, 2, kPrior, 0), truth).share_error, 0.03);
}

TEST(SpectralFit, RefusesWhatTheMomentsCannotIdentify) {
  Random random(5);
  Mixture truth = random_mixture(10, 2, random);
  const Panel two_pairs = simulate_panel(truth, {1000, 2, 2}, random);
  expect_refusal(two_pairs, 2, "three independent answers");
  expect_refusal(sums_of(two_pairs), 2, "three independent answers");
  expect_refusal(simulate_panel(truth, {1000, 1, 5}, random), 2, "three independent answers");
  expect_refusal(simulate_panel(truth, {1000, 1, 8, Form::choice}, random), 2, "three independent answers");

  const Panel three_items = simulate_panel(random_mixture(3, 2, random), {1000, 9, 2}, random);
  expect_refusal(three_items, 3, "too few items");
  expect_refusal(sums_of(three_items), 2, "too few items");

  for (const Design& design : {Design{5000, 10, 2}, Design{5000, 1, 10}}) {
    expect_refusal(simulate_panel(truth, design, random), 3, "have 2 directions clear");
  }
  for (Item item = 0; item < truth.items(); ++item) truth.utility(item, 1) = -truth.utility(item, 0);
  for (const Design& design : {Design{5000, 10, 2}, Design{5000, 1, 10}}) {
    expect_refusal(simulate_panel(truth, design, random), 2, "have 1 direction clear");
  }
}

TEST(SpectralFit, CountsTheClearComponents) {
  for (const size_t components : {1, 2, 3}) {
    Random random(components);
    const Panel panel = simulate_panel(random_mixture(10, components, random), {10'000, 1, 10}, random);
    EXPECT_EQ(clear_components(sums_of(panel), 0), components);
  }
}

TEST(SpectralFit, FindsOneComponentInFewPairsFromOnePopulation) {
  Random random(1);
  for (const double spread : {0.3, 1.0, 2.5}) {
    for (const Design& design : {Design{30, 25, 2}, {100, 60, 2}, {200, 10, 2}, {500, 4, 2}, {5000, 10, 2}}) {
      const Panel panel = simulate_panel(random_mixture(15, 1, random, spread), design, random);
      EXPECT_EQ(clear_components(sums_of(panel), 0), 1) << spread << ", " << design.respondents;
    }
  }
}

TEST(SpectralFit, OrdersChainsAndIslandsFinitely) {
  for (const double people : {1e-3, 1.0, 1e30}) {
    for (const double prior : {0.0, 1e-4, 0.5}) {
      Panel panel;
      panel.items = 14;  // a chain of 12, and an island of 2
      for (Item item = 0; item < 13; ++item) {
        if (item != 11) add_pair(panel, item, item + 1, people);
      }
      const Mixture found = spectral_fit(panel, 1, prior, 0);
      expect_sound(found);
      EXPECT_GT(found.utilities[12], found.utilities[13]);
      EXPECT_GT(found.utilities[0], found.utilities[11]);
      for (Item item = 0; item < 11; ++item) {
        EXPECT_GE(found.utilities[item], found.utilities[item + 1] - 1e-6)
            << people << ' ' << prior << ' ' << item;
      }
    }
  }
}

TEST(SpectralFit, MirrorsWhenEveryPairIsReversed) {
  Panel chain;
  chain.items = 15;
  for (Item item = 0; item < 14; ++item) add_pair(chain, item, item + 1, 1);
  const std::vector<double> links = spectral_fit(chain, 1, kPrior, 0).utilities;
  for (Item item = 0; item < 15; ++item) EXPECT_NEAR(links[item] + links[14 - item], 2 * links[7], 1e-7);

  Random random(9);
  Panel panel = simulate_panel(random_mixture(10, 1, random), {20, 3, 2}, random);
  Mixture mirrored = spectral_fit(panel, 1, kPrior, 0);
  for (double& utility : mirrored.utilities) utility = -utility;
  for (size_t row = 0; row < panel.words.size(); row += 3)
    std::swap(panel.words[row + 1], panel.words[row + 2]);
  EXPECT_LT(distance(spectral_fit(panel, 1, kPrior, 0), mirrored).utility_rmse, 1e-7);
}

TEST(SpectralFit, IsUnbiasedOrRefusesUnderTies) {
  Random random(10);
  const Mixture truth = random_mixture(8, 1, random);
  const Panel rankings = simulate_panel(truth, {40'000, 1, 5}, random);
  const auto coarsened = [&](Form form, const std::vector<Word>& tiers) {
    Panel panel;
    panel.items = truth.items();
    for (const Row ranking : Rows(rankings.words)) {
      std::vector<Word> row{Row::make_header(form, 5)};
      row.insert(row.end(), ranking.items().begin(), ranking.items().end());
      if (form == Form::best_worst) std::swap(row[2], row[5]);
      if (form == Form::tiers) row.push_back(tiers.size());
      row.insert(row.end(), tiers.begin(), tiers.end());
      panel.add_person(row, 1);
    }
    return panel;
  };
  for (const Panel& panel : {coarsened(Form::best_worst, {}), coarsened(Form::tiers, {1, 2, 2})})
    EXPECT_LT(distance(spectral_fit(panel, 1, kPrior, 0), truth).utility_rmse, 0.03);
  for (const Panel& panel : {coarsened(Form::worst, {}), coarsened(Form::tiers, {2, 2, 1})})
    EXPECT_EQ(fault_of([&] { spectral_fit(panel, 1, kPrior, 0); }), Fault::unanswerable);
}

TEST(SpectralFit, TakesLongRankingsAndLongHistories) {
  Random random(6);
  const Mixture wide = random_mixture(5000, 1, random);
  Panel panel;
  panel.items = wide.items();
  std::vector<Word> row(panel.items + 1);
  for (int person = 0; person < 30; ++person) {
    row[0] = Row::make_header(Form::ranking, panel.items);
    std::iota(row.begin() + 1, row.end(), 0);
    rank_items(wide, 0, std::span(row).subspan(1), random);
    panel.add_person(row, 1);
  }
  EXPECT_LT(distance(spectral_fit(panel, 1, kPrior, 0), wide).utility_rmse, 0.35);

  const Mixture truth = random_mixture(12, 2, random);
  panel = simulate_panel(truth, {2000, 10, 2}, random);
  panel.add_person(simulate_panel(truth, {1, 100'000, 2}, random).words, 1);
  panel.named = panel.persons();
  EXPECT_LT(distance(spectral_fit(panel, 2, kPrior, 0), truth).utility_rmse, 0.25);
}

TEST(SpectralStart, LandsNearTheTruth) {
  for (const Design& design : {Design{3000, 15, 2}, Design{3000, 1, 12}, Design{3000, 8, 4, Form::choice}}) {
    Random random(7);
    const Mixture truth = random_mixture(20, 3, random);
    const std::optional<Mixture> start = spectral_start(simulate_panel(truth, design, random), 3, kPrior, 0);
    EXPECT_LT(distance(start.value_or(Mixture(20, 3)), truth).utility_rmse, 0.4);
  }
}

TEST(Spectral, IsSoundOrDeclinesOnTinyPanels) {
  Random random(8);
  size_t starts = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const size_t items = 2 + draw_index(random, 8);
    const Design design{1 + draw_index(random, 60), 1 + draw_index(random, 5),
                        2 + draw_index(random, items - 1)};
    Panel panel = simulate_panel(random_mixture(items, 2, random, seed % 2 == 0 ? 1 : 30), design, random);
    for (double& weight : panel.weights) weight = std::array{1.0, 1e30, 1e-300}[seed % 3];
    panel.named = 0;
    const size_t components = 1 + draw_index(random, 4);
    if (const auto start = spectral_start(panel, components, kPrior, seed)) {
      expect_sound(*start);
      ++starts;
    }
    try {
      expect_sound(spectral_fit(panel, components, kPrior, seed));
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::unanswerable) << error.what();
    }
  }
  EXPECT_GT(starts, 100);
}

}  // namespace
}  // namespace mmnl::test
