// Rows to a summary, and what is counted from one.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "summary/counts.h"
#include "summary/resolve.h"
#include "summary/row_builder.h"
#include "summary/sampling.h"
#include "summary/survey_weights.h"
#include "summary/wins.h"
#include "support/answers.h"
#include "support/scoped_host.h"

namespace mmnl::test {
namespace {

// As the state of a parallel worker reaches its leader.
void hand_over(Accumulator& worker, Accumulator& leader) {
  ByteWriter measured;
  worker.write(measured);
  std::vector<char> bytes(measured.size());
  ByteWriter out(bytes.data());
  worker.write(out);
  leader.absorb(bytes);
}

// Every other worker goes through one who also has rows of their own.
Summary combine_workers(std::span<const Answer> answers, size_t workers) {
  Accumulator leader;
  Accumulator deputy;
  for (size_t worker = 0; worker < workers; ++worker) {
    const size_t first = answers.size() * worker / workers;
    Accumulator state;
    add_answers(answers.subspan(first, answers.size() * (worker + 1) / workers - first),
                worker == 2 ? deputy : state);
    hand_over(state, worker % 2 == 1 ? deputy : leader);
  }
  hand_over(deputy, leader);
  return leader.finish();
}

Summary merge_all(const std::vector<Summary>& parts, double times = 1) {
  Accumulator state;
  for (const Summary& part : parts) state.merge(part, times);
  return state.finish();
}

TEST(Summary, OrderAndWorkersChangeNoBit) {
  Random random(1);
  for (size_t round = 0; round < 40; ++round) {
    const Survey survey{.items = 3 + round, .rows = 300, .times = {1, 0.1, 0.7, 3, 1e-9, 1e9}};
    std::vector<Answer> answers = random_answers(survey, random);
    const Summary wanted = summarise(answers);
    std::shuffle(answers.begin(), answers.end(), random);
    EXPECT_TRUE(summarise(answers) == wanted) << round;
    EXPECT_TRUE(combine_workers(answers, 1 + round % 5) == wanted) << round;
  }
}

// Enough of them to be counted in a table, which then grows.
TEST(Summary, ManyAnonymousVotesAreCountedExactly) {
  Random random(11);
  std::vector<Answer> votes;
  std::map<std::tuple<Item, Item, double>, double> counts;
  for (size_t row = 0; row < 60'000; ++row) {
    const auto a = static_cast<Item>(draw_index(random, row < 30'000 ? 5 : 19));
    const auto b = static_cast<Item>(a + 1 + draw_index(random, 2));
    const double outcome = static_cast<double>(draw_index(random, 5)) / 4;
    votes.push_back({Answer::Kind::match, {a, b}, 0, {outcome}, {}, row % 9 == 0 ? 0.5 : 1});
    counts[{a, b, outcome}] += votes.back().times;
  }
  std::vector<Answer> counted;
  counted.reserve(counts.size());
  for (const auto& [vote, times] : counts)
    counted.push_back({Answer::Kind::match, {get<0>(vote), get<1>(vote)}, 0, {get<2>(vote)}, {}, times});
  EXPECT_TRUE(summarise(votes).panel == summarise(counted).panel);
  EXPECT_TRUE(combine_workers(votes, 2).panel == summarise(counted).panel);
}

TEST(Summary, EachPersonsPairsAreSortedAndAddedUp) {
  Random random(12);
  for (size_t rows = 1; rows < 40; ++rows) {
    std::vector<Answer> pairs;
    std::map<std::pair<Item, Item>, double> counts;
    for (size_t row = 0; row < rows; ++row) {
      pairs.push_back(random_answer(Answer::Kind::pair, rows % 2 == 0 ? 9 : 90, random));
      pairs.back().respondent = 1;
      ++counts[{pairs.back().shown[0], pairs.back().shown[1]}];
    }
    const Summary summary = summarise(pairs);
    std::vector<std::pair<const std::pair<Item, Item>, double>> found;
    const auto id_of = [&](Item item) {
      return static_cast<Item>(std::stoi(std::string(summary.items[item])));
    };
    for (const Row row : summary.panel.rows_of(0))
      found.push_back({{id_of(row.items()[0]), id_of(row.items()[1])}, row.times()});
    EXPECT_TRUE(std::ranges::equal(found, counts)) << rows;
  }
}

// Serial keys are first hashed, and later looked up by their value.
TEST(Ids, AnIntegerKeepsItsCodeHoweverItIsFound) {
  Random random(13);
  IdTable ids;
  ids.set_kind(IdKind::integer);
  std::vector<int64_t> given(60'000);
  std::vector<Code> codes(given.size());
  for (size_t index = 0; index < given.size(); ++index) {
    given[index] = static_cast<int64_t>(draw_index(random, 50'000)) * std::array{1, 1, -1, 1000}[index % 4];
    index % 7 == 0 ? void(codes[index] = ids.code_of(given[index]))
                   : ids.fill_in(given[index], &codes[index]);
  }
  ids.settle();
  EXPECT_EQ(ids.size(), std::set(given.begin(), given.end()).size());
  for (size_t index = 0; index < given.size(); ++index)
    ASSERT_EQ(ids.text(codes[index]), std::to_string(given[index]));
}

TEST(Sampling, SeesEveryGroupWhenIdsWereDealtInTurn) {
  Random random(14);
  const std::vector<double> weights(24'000, 1);
  for (const size_t groups : {2, 3, 4, 6, 12}) {
    const std::vector<double> drawn = draw_sample(weights, 1.0 / 12, random);
    std::vector<double> members(groups);
    for (size_t person = 0; person < drawn.size(); ++person) members[person % groups] += drawn[person];
    const double expected = 2000.0 / static_cast<double>(groups);
    for (const double own : members) EXPECT_NEAR(own, expected, 4 * std::sqrt(expected)) << groups;
  }
}

TEST(Sampling, IsUnbiasedForUnevenWeights) {
  Random random(15);
  const std::vector<double> weights{1, 40, 0, 2, 9, 1, 1, 0.1, 5};
  std::vector<double> means(weights.size());
  for (int round = 0; round < 20'000; ++round)
    std::ranges::transform(means, draw_sample(weights, 0.4, random), means.begin(),
                           [](double mean, double own) { return mean + own / 20'000; });
  for (size_t person = 0; person < weights.size(); ++person)
    EXPECT_NEAR(means[person], 0.4 * weights[person], 0.02 * weights[person]) << person;
}

TEST(Summary, ThreadsChangeNoBit) {
  Random random(2);
  const std::vector<Answer> answers =
      random_answers({.items = 30, .rows = 40'000, .respondents = 9000, .times = {1, 0.3}}, random);
  const Summary wanted = summarise(answers);
  const Counts counted_alone = count_rows(wanted.panel);
  for (size_t threads = 2; threads <= 4; ++threads) {
    const ScopedHost scope(threads);
    EXPECT_TRUE(summarise(answers) == wanted);
    EXPECT_EQ(count_rows(wanted.panel).appearances, counted_alone.appearances);
  }
}

TEST(Summary, MergeIsAssociativeAndGivesTheWhole) {
  Random random(3);
  for (size_t round = 0; round < 40; ++round) {
    const std::vector<Answer> answers =
        random_answers({.items = 3 + round, .rows = 200, .times = {1, 2, 0.25}}, random);
    const std::span<const Answer> all = answers;
    const size_t cut = draw_index(random, 100);
    const Summary a = summarise(all.first(cut));
    const Summary b = summarise(all.subspan(cut, 100));
    const Summary c = summarise(all.subspan(cut + 100));
    EXPECT_TRUE(merge_all({merge_all({a, b}), c}) == summarise(all)) << round;
    EXPECT_TRUE(merge_all({merge_all({c, b}), a}) == summarise(all)) << round;
  }
}

TEST(Summary, TimesIsAsManyRows) {
  Random random(4);
  std::vector<Answer> answers = random_answers({.items = 4, .rows = 200}, random);
  const Summary once = summarise(answers);
  std::vector<Answer> repeated;
  for (Answer& answer : answers) {
    repeated.insert(repeated.end(), 3, answer);
    answer.times = 3;
  }
  const Panel wanted = summarise(repeated).panel;
  EXPECT_TRUE(summarise(answers).panel == wanted);
  EXPECT_TRUE(merge_all({once}, 3).panel == wanted);
}

TEST(Summary, EqualAnswersCollapseHoweverTheyAreWritten) {
  using Kind = Answer::Kind;
  const std::vector<std::vector<Answer>> spellings{
      {{Kind::pair, {1, 0}},
       {Kind::ranking, {1, 0}},
       {Kind::choice, {1, 0}, 1},
       {Kind::match, {0, 1}, 0, {0}},
       {Kind::worst, {0, 1}},
       {Kind::best_worst, {1, 0}},
       {Kind::rated, {0, 1}, 0, {2, 5}}},
      {{Kind::choice, {2, 0, 1}, 1},
       {Kind::top_k, {2, 1, 0}, 1},
       {Kind::rated, {0, 1, 2}, 0, {0.0, -0.0, 4}}},
      {{Kind::match, {0, 1}, 0, {0.5}}, {Kind::match, {1, 0}, 0, {0.5}}},
      {{Kind::match, {0, 1}, 0, {0.25}}, {Kind::match, {1, 0}, 0, {0.75}}},
      {{Kind::rated, {0, 1, 2}, 0, {2, 2, 1}}, {Kind::rated, {2, 1, 0}, 0, {-9, 7, 7}}}};
  for (const std::vector<Answer>& alike : spellings) {
    EXPECT_EQ(summarise(alike).panel.weights, Buffer<double>{static_cast<double>(alike.size())});
  }
}

TEST(Summary, IdsGoByLengthThenBytes) {
  Random random(5);
  std::set<std::pair<size_t, std::string>> wanted;
  Accumulator state;
  RowBuilder builder;
  for (int round = 0; round < 2000; ++round) {
    const std::string id = concat("shared", std::string(draw_index(random, 3) * 130, 'x'),
                                  round % 2 == 0 ? "é" : "", draw_index(random, 500));
    wanted.emplace(id.size(), id);
    const Code code = state.items.code_of(id);
    builder.ballot({&code, 1});
    state.add(kNullCode, builder.row(), 1);
  }
  Names names;
  for (const auto& [size, id] : wanted) names.push_back(id);
  EXPECT_TRUE(state.finish().items == names);
}

// The same ratings in long form.
Summary summarise_long_form(const std::vector<Answer>& lists) {
  Accumulator state;
  RowBuilder builder;
  for (const Answer& list : lists) {
    for (size_t place = 0; place < list.shown.size(); ++place) {
      builder.rating(state.items.code_of(std::to_string(list.shown[place])), list.numbers[place]);
      builder.count(state.tally);
      state.add(state.respondents.code_of(std::to_string(*list.respondent)), builder.row(), list.times);
    }
  }
  return state.finish();
}

TEST(Ratings, MakeOneRankingOfEachRespondent) {
  Random random(6);
  std::vector<Answer> lists = random_answers({.times = {1, 0.3}, .kind = Answer::Kind::rated}, random);
  for (size_t index = 0; index < lists.size(); ++index) lists[index].respondent = index;
  lists[3].numbers.assign(lists[3].shown.size(), 5);
  const Summary resolved = resolve_summary(summarise_long_form(lists));
  EXPECT_TRUE(resolved.panel == summarise(lists).panel);
  EXPECT_EQ(resolved.tally.skipped_nothing_to_compare, lists[3].shown.size());
}

TEST(Ratings, OfOneItemTakeTheirWeightedMean) {
  using Kind = Answer::Kind;
  // Item 0 averages (1 * 3 + 5 * 1) / 4, which ties it with item 1.
  const Summary rated =
      summarise_long_form({{Kind::rated, {0, 1, 2}, 0, {1, 2, 0}, 7, 3}, {Kind::rated, {0}, 0, {5}, 7, 1}});
  EXPECT_TRUE(resolve_summary(rated).panel ==
              summarise({{{Kind::rated, {0, 1, 2}, 0, {2, 2, 0}, 7, 3}}}).panel);
}

TEST(SurveyWeights, AverageOneOverTheRespondentsWhoCount) {
  using Kind = Answer::Kind;
  const std::vector<Answer> lists{{Kind::rated, {0, 1}, 0, {1, 2}, 0},
                                  {Kind::rated, {0, 1}, 0, {2, 1}, 1},
                                  {Kind::rated, {0, 1}, 0, {3, 3}, 2}};
  Names respondents;
  for (const char* id : {"2", "1", "0", "absent"}) respondents.push_back(id);
  for (Summary summary : {summarise(lists), summarise_long_form(lists)}) {
    apply_survey_weights(summary, respondents, std::array<double, 4>{1000, 30, 10, 77});
    const Panel panel = resolve_summary(summary).panel;
    ASSERT_EQ(panel.persons(), 2);
    EXPECT_DOUBLE_EQ(panel.weights[0], 0.5);
    EXPECT_DOUBLE_EQ(panel.weights[1], 1.5);
  }
}

// wins[a][b] is how often a was placed above b.
std::vector<std::vector<double>> wins_by_brute_force(const std::vector<Answer>& answers, size_t items) {
  std::vector<std::vector<double>> wins(items, std::vector<double>(items));
  for (const Answer& answer : answers) {
    if (answer.kind == Answer::Kind::match) {
      wins[answer.shown[0]][answer.shown[1]] += answer.times * answer.numbers[0];
      wins[answer.shown[1]][answer.shown[0]] += answer.times * (1 - answer.numbers[0]);
    }
    const auto levels = levels_of(answer, items);
    for (const Item a : answer.shown) {
      for (Item b = 0; b < items; ++b) wins[a][b] += levels[b] && levels[a] > levels[b] ? answer.times : 0;
    }
  }
  return wins;
}

// Adds a draw for each item that no answer names, so that the summary numbers items as the answers do.
std::vector<Answer> naming_every_item(std::vector<Answer> answers, size_t items) {
  std::set<Item> named;
  for (const Answer& answer : answers) named.insert(answer.shown.begin(), answer.shown.end());
  for (Item item = 0; item < items; ++item) {
    if (!named.contains(item)) answers.push_back({Answer::Kind::match, {item, item ^ 1}, 0, {0.5}});
  }
  return answers;
}

TEST(Wins, CountEveryPairOfEveryForm) {
  Random random(7);
  for (const size_t items : {2, 10, 1100}) {  // the last is past the dense table
    const auto answers =
        naming_every_item(random_answers({.items = items, .times = {1, 2, 0.25}}, random), items);
    std::vector<std::vector<double>> found(items, std::vector<double>(items));
    std::pair<Item, Item> previous;
    for (const PairWins& pair : count_wins(summarise(answers).panel)) {
      EXPECT_TRUE(pair.a < pair.b && std::exchange(previous, {pair.a, pair.b}) < std::pair(pair.a, pair.b));
      found[pair.a][pair.b] = pair.wins_a;
      found[pair.b][pair.a] = pair.wins_b;
    }
    EXPECT_TRUE(found == wins_by_brute_force(answers, items)) << items;
  }
}

// So few rows that islands and one-sided items are common.
void for_each_sparse_survey(const std::function<void(const std::vector<Answer>&, const Panel&)>& check) {
  Random random(8);
  for (size_t round = 0; round < 400; ++round) {
    SCOPED_TRACE(round);
    const size_t items = 2 + round % 7 * 2;
    const auto answers = naming_every_item(
        random_answers({.items = items, .rows = 1 + round % 5, .times = {1, 0.5, 4}}, random), items);
    check(answers, summarise(answers).panel);
  }
}

TEST(Counts, CountsRowsAndAppearances) {
  for_each_sparse_survey([](const std::vector<Answer>& answers, const Panel& panel) {
    std::vector<double> appearances(panel.items);
    double rows = 0;
    for (const Answer& answer : answers) {
      rows += answer.times;
      const auto levels = levels_of(answer, panel.items);
      for (Item item = 0; item < panel.items; ++item) appearances[item] += levels[item] ? answer.times : 0;
    }
    const Counts counts = count_rows(panel);
    EXPECT_EQ(counts.rows, rows);
    EXPECT_EQ(counts.appearances, appearances);
  });
}

TEST(Counts, FindsIslandsLargestFirst) {
  for_each_sparse_survey([](const std::vector<Answer>& answers, const Panel& panel) {
    std::vector<Item> labels(panel.items);
    for (Item item = 0; item < panel.items; ++item) labels[item] = item;
    for (const Answer& answer : answers) {
      const auto levels = levels_of(answer, panel.items);
      for (Item item = 0; item < panel.items; ++item) {
        if (levels[item])
          std::replace(labels.begin(), labels.end(), Item{labels[item]}, Item{labels[answer.shown[0]]});
      }
    }
    const Islands islands = find_islands(panel);
    ASSERT_EQ(islands.count, std::set(labels.begin(), labels.end()).size());
    std::vector<size_t> sizes(islands.count);
    for (Item item = 0; item < panel.items; ++item) {
      EXPECT_EQ(islands.of_item[item], islands.of_item[labels[item]]);
      ++sizes.at(islands.of_item[item]);
    }
    EXPECT_TRUE(sizes.back() > 0 && std::is_sorted(sizes.rbegin(), sizes.rend()));
  });
}

TEST(Counts, FindsItemsThatNeverLostOrNeverWon) {
  for_each_sparse_survey([](const std::vector<Answer>& answers, const Panel& panel) {
    const auto wins = wins_by_brute_force(answers, panel.items);
    OneSidedItems wanted;
    for (Item item = 0; item < panel.items; ++item) {
      const auto positive = [](double count) { return count > 0; };
      if (std::none_of(wins[item].begin(), wins[item].end(), positive)) wanted.winless.push_back(item);
      if (std::none_of(wins.begin(), wins.end(), [&](const auto& of) { return of[item] > 0; })) {
        wanted.unbeaten.push_back(item);
      }
    }
    const OneSidedItems found = find_one_sided_items(panel);
    EXPECT_EQ(found.unbeaten, wanted.unbeaten);
    EXPECT_EQ(found.winless, wanted.winless);
  });
}

}  // namespace
}  // namespace mmnl::test
