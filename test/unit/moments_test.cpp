#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/random.h"

#include "moments/moment_accumulator.h"
#include "support/scoped_host.h"

namespace mmnl {
namespace {

using test::fault_of;

// A ranking, or else pairs.
struct Respondent {
  std::vector<int64_t> first;
  std::vector<int64_t> losers;
  double times = 1;
};

std::vector<Respondent> draw_respondents(size_t count, size_t items, size_t longest) {
  Random random(items);
  std::vector<Respondent> all(count);
  for (Respondent& one : all) {
    one.times = std::array{1.0, 1.0, 3.0, 0.25}[draw_index(random, 4)];
    if (draw_index(random, 3) == 0) {
      for (size_t left = 1 + draw_index(random, 9); left > 0; --left) {
        const size_t winner = draw_index(random, items);
        one.first.push_back(static_cast<int64_t>(winner));
        one.losers.push_back(static_cast<int64_t>((winner + 1 + draw_index(random, items - 1)) % items));
      }
    } else {
      one.first.resize(items);
      std::iota(one.first.begin(), one.first.end(), 0);
      std::shuffle(one.first.begin(), one.first.end(), random);
      one.first.resize(2 + draw_index(random, longest - 1));
    }
  }
  return all;
}

void feed(MomentAccumulator& state, std::span<const Respondent> respondents) {
  state.items.set_kind(IdKind::integer);
  const auto codes = [&](const std::vector<int64_t>& ids) {
    std::vector<Code> result(ids.size());
    std::transform(ids.begin(), ids.end(), result.begin(),
                   [&](int64_t id) { return state.items.code_of(id); });
    return result;
  };
  for (const Respondent& one : respondents) {
    if (one.losers.empty()) {
      state.add_ranking(codes(one.first), one.times);
    } else {
      state.add_pairs(codes(one.first), codes(one.losers), one.times);
    }
  }
}

MomentSummary moments_of(std::span<const Respondent> respondents) {
  MomentAccumulator state;
  feed(state, respondents);
  return state.finish();
}

using Pair = std::pair<int64_t, int64_t>;  // high, low: so that they sort as their numbers do

std::map<Pair, double> mean_answers(const Respondent& one) {
  std::map<Pair, std::vector<double>> answers;
  const auto note = [&](int64_t winner, int64_t loser) {
    answers[{std::max(winner, loser), std::min(winner, loser)}].push_back(winner < loser ? 1 : -1);
  };
  for (size_t place = 0; place < one.first.size(); ++place) {
    if (!one.losers.empty()) note(one.first[place], one.losers[place]);
    for (size_t later = place + 1; one.losers.empty() && later < one.first.size(); ++later) {
      note(one.first[place], one.first[later]);
    }
  }
  std::map<Pair, double> means;
  for (const auto& [pair, all] : answers) {
    means[pair] = std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
  }
  return means;
}

// By order and cell: the sum of the products, and of the weights.
using Reference = std::map<std::pair<size_t, size_t>, std::pair<double, double>>;

void add_sets(const Respondent& one, const std::map<Pair, double>& answers, const std::vector<Pair>& chosen,
              Reference& reference) {
  if (!chosen.empty()) {
    std::set<int64_t> items;
    size_t cell = 0;
    double product = 1;
    for (size_t place = 0; place < chosen.size(); ++place) {
      items.insert({chosen[place].first, chosen[place].second});
      cell += choose(pair_number(chosen[place].second, chosen[place].first), place + 1);
      product *= answers.at(chosen[place]);
    }
    if (one.losers.empty() && items.size() < 2 * chosen.size()) return;
    reference[{chosen.size(), cell}].first += one.times * product;
    reference[{chosen.size(), cell}].second += one.times;
  }
  if (chosen.size() == 3) return;
  for (auto next = chosen.empty() ? answers.begin() : answers.upper_bound(chosen.back());
       next != answers.end(); ++next) {
    std::vector<Pair> longer = chosen;
    longer.push_back(next->first);
    add_sets(one, answers, longer, reference);
  }
}

void expect_brute_force(const std::vector<Respondent>& respondents, size_t items) {
  Reference reference;
  for (const Respondent& one : respondents) add_sets(one, mean_answers(one), {}, reference);
  const MomentSummary moments = moments_of(respondents);
  ASSERT_EQ(moments.sums.items(), items);
  for (const auto& [place, sums] : reference) {
    const MomentCell cell = moments.sums.cells(place.first)[place.second];
    ASSERT_NEAR(respondents_in(cell.product), sums.first, 1e-4);
    ASSERT_EQ(respondents_in(cell.shown), sums.second);
  }
  size_t filled = 0;
  for (size_t order = 1; order <= 3; ++order) {
    for (const MomentCell cell : moments.sums.cells(order)) filled += cell == MomentCell{} ? 0 : 1;
  }
  EXPECT_EQ(filled, reference.size());
}

std::string stored(const MomentSummary& moments) {
  std::string bytes;
  write_moments(moments, [&](size_t size) {
    bytes.resize(size);
    return bytes.data();
  });
  return bytes;
}

TEST(Moments, EqualABruteForceCalculation) { expect_brute_force(draw_respondents(60, 10, 10), 10); }

TEST(Moments, EqualABruteForceCalculationWithTheMostItems) {
  expect_brute_force(draw_respondents(60, kMaxMomentItems, 8), kMaxMomentItems);
}

TEST(Moments, AreTheSameOnOlderProcessors) {
  const std::vector<Respondent> respondents = draw_respondents(50, 14, 14);
  const MomentSummary widest = moments_of(respondents);
  test::on_each_instruction_set([&] { EXPECT_TRUE(moments_of(respondents) == widest); });
}

TEST(Moments, DoNotDependOnOrderWorkersOrMerges) {
  std::vector<Respondent> respondents = draw_respondents(300, 9, 9);
  Random random(1);
  for (Respondent& one : respondents) one.times *= 0.1 + draw_uniform(random);
  const MomentSummary whole = moments_of(respondents);
  std::shuffle(respondents.begin(), respondents.end(), random);

  MomentAccumulator worker;
  feed(worker, std::span(respondents).first(3));
  ByteWriter measured;
  worker.write(measured);
  std::string state(measured.size(), '\0');
  ByteWriter out(state.data());
  worker.write(out);

  MomentAccumulator leader;
  leader.absorb(state);
  leader.merge(verify_moments(stored(moments_of(std::span(respondents).subspan(3)))), 1);
  EXPECT_TRUE(leader.finish() == whole);
}

TEST(Moments, TimesEqualRepetitionPastTheNarrowLanes) {
  const Respondent once{{3, 1, 4, 0, 5, 2}, {}, 1};
  EXPECT_TRUE(moments_of(std::vector(70'000, once)) ==
              moments_of(std::vector{Respondent{once.first, {}, 70'000}}));
}

TEST(Moments, DecayAsIfEachRowHadFewerTimes) {
  std::vector<Respondent> respondents = draw_respondents(40, 8, 8);
  std::erase_if(respondents, [](const Respondent& one) { return !one.losers.empty(); });
  MomentAccumulator state;
  state.merge(moments_of(respondents), 0.75);
  for (Respondent& one : respondents) one.times *= 0.75;
  EXPECT_TRUE(state.finish() == moments_of(respondents));
}

TEST(Moments, HaveASizeThatOnlyTheItemsDecide) {
  EXPECT_EQ(stored(moments_of(draw_respondents(20, 8, 8))).size(),
            stored(moments_of(draw_respondents(2000, 8, 8))).size());
}

TEST(Moments, RefuseTooManyItemsOrRespondents) {
  Respondent many;
  for (int64_t item = 0; item <= static_cast<int64_t>(kMaxMomentItems); ++item) many.first.push_back(item);
  EXPECT_EQ(fault_of([&] { moments_of(std::vector{many}); }), Fault::limit);
  EXPECT_EQ(fault_of([] { moments_of(std::vector{Respondent{{1, 2}, {}, 1e30}}); }), Fault::limit);
  EXPECT_EQ(fault_of([] { moments_of(std::vector(2, Respondent{{1, 2}, {}, 3e12})); }), Fault::limit);
}

TEST(Moments, RejectDamagedValues) {
  const std::string good = stored(moments_of(draw_respondents(20, 4, 4)));
  for (size_t place = 0; place < good.size(); ++place) {
    std::string changed = good;
    changed[place] ^= 0x40;
    EXPECT_TRUE(fault_of([&] { verify_moments(changed); })) << place;
    EXPECT_TRUE(fault_of([&] { read_moments(Bytes(good).first(place)); })) << place;
  }
  std::string heavy = good;  // the last cell's weight, past the total
  heavy.back() = 0x10;
  EXPECT_EQ(fault_of([&] { read_moments(heavy); }), Fault::bad_binary);
}

}  // namespace
}  // namespace mmnl
