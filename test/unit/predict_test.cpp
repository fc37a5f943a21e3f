#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "predict/recommend.h"

namespace mmnl {
namespace {

std::vector<std::string> integer_ids(int64_t first, int64_t step, int64_t count) {
  std::vector<std::string> ids;
  for (int64_t index = 0; index < count; ++index) ids.push_back(std::to_string(first + index * step));
  return ids;
}

Names names_listing(const std::vector<std::string>& ids) {
  Names names;
  for (const std::string& id : ids) names.push_back(id);
  return names;
}

TEST(ItemIndex, FindsWhatAMapOfTextFinds) {
  const std::vector<std::vector<std::string>> lists{integer_ids(1, 1, 50'000),
                                                    integer_ids(-20, 3, 100),
                                                    integer_ids(60, -1, 100),
                                                    integer_ids(-5000, 1000, 100),
                                                    integer_ids(INT64_MAX, -1, 3),
                                                    integer_ids(INT64_MIN, 1, 3),
                                                    {std::to_string(INT64_MIN), std::to_string(INT64_MAX)},
                                                    {"1", "02", "3", "+4", "5 ", "-0", "", "6a"},
                                                    {"0", "99999999999999999999"},
                                                    {"7"}};
  std::vector<int64_t> probes{INT64_MIN, INT64_MIN + 3, INT64_MAX - 3, INT64_MAX, 50'000, 50'001, 1LL << 32};
  for (int64_t probe = -1100; probe <= 1100; ++probe) probes.push_back(probe);

  for (const auto& ids : lists) {
    const ItemIndex index(names_listing(ids));
    std::map<std::string, Item> numbers;
    for (Item item = 0; item < ids.size(); ++item) {
      numbers[ids[item]] = item;
      ASSERT_EQ(index.find(ids[item]), item);
    }
    for (const int64_t probe : probes) {
      const std::string text = std::to_string(probe);
      const Item expected = numbers.contains(text) ? numbers[text] : kUnseenItem;
      ASSERT_EQ(index.find(probe), expected) << probe << " among " << ids[0];
      ASSERT_EQ(index.find(text), expected);
      ASSERT_EQ(index.find(probe, int64_t{7}), (std::array{expected, index.find("7")}));
      ASSERT_EQ(index.find(ids[0], text), (std::array{Item{0}, expected}));
    }
  }
}

// The scores, by their definition and with no underflow.
std::vector<long double> exact_scores(const Mixture& mixture, Membership membership) {
  std::vector<long double> scores(mixture.items());
  for (size_t k = 0; k < mixture.components(); ++k) {
    long double total = 0;
    for (size_t item = 0; item < scores.size(); ++item) total += expl(mixture.utility(item, k));
    for (size_t item = 0; item < scores.size(); ++item)
      scores[item] += membership[k] * expl(mixture.utility(item, k)) / total;
  }
  return scores;
}

// Skipping items by their ceiling must lose none, also for a member of a tiny or an empty component.
TEST(Recommend, MatchesSortingEveryScore) {
  constexpr size_t kItems = 2000;
  std::mt19937_64 random(1);  // NOLINT(cert-*): seeded on purpose
  for (const double spread : {0.01, 3.0, 4900.0}) {
    Model model{names_listing(integer_ids(1, 1, kItems)), Mixture(kItems, 4), {}, {}, {}};
    model.mixture.shares = {0.7, 0.3, 1e-300, 0};
    for (double& utility : model.mixture.utilities)
      utility = std::uniform_real_distribution<>(-spread, spread)(random);
    const Predictor predictor(model);
    std::vector<bool> excluded(kItems);
    for (size_t item = 0; item < kItems; item += 3) excluded[item] = true;

    for (const std::vector<double>& membership :
         {model.mixture.shares, {0, 1, 0, 0}, {0.2, 0.8, 0, 0}, {0.4, 0, 0.6, 0}, {0.1, 0, 0, 0.9}}) {
      const std::vector<long double> scores = exact_scores(model.mixture, membership);
      std::vector<Item> order(kItems);
      std::iota(order.begin(), order.end(), 0);
      std::erase_if(order, [&](Item item) { return excluded[item]; });
      std::sort(order.begin(), order.end(), [&](Item a, Item b) { return scores[a] > scores[b]; });
      for (const size_t count : {size_t{1}, size_t{10}, size_t{500}, kItems}) {
        const std::vector<Ranked> ranking = recommend(predictor, count, membership, excluded);
        ASSERT_EQ(ranking.size(), std::min(count, order.size()));
        for (size_t place = 0; place < ranking.size(); ++place) {
          ASSERT_EQ(ranking[place].item, order[place]) << "spread " << spread << ", top " << count;
          ASSERT_EQ(ranking[place].rank, place + 1);
        }
      }
    }
  }
}

}  // namespace
}  // namespace mmnl
