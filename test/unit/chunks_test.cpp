#include <gtest/gtest.h>

#include "chunks/answer.h"
#include "chunks/fit_table.h"
#include "chunks/split_respondents.h"
#include "chunks/table_counts.h"
#include "chunks/table_likelihood.h"
#include "chunks/table_sample.h"
#include "kernel/panel_likelihood.h"
#include "summary/summary_format.h"
#include "support/answers.h"
#include "support/scoped_host.h"
#include "support/shuffled_table.h"
#include "support/simulation.h"
#include "support/tastes.h"

namespace mmnl::test {
namespace {

// Person p gets the id `first` + p.
Summary named_summary(const Panel& panel, size_t first) {
  Summary summary{{}, {}, panel, {.used = panel.words.size() / 3}, {}};
  for (size_t item = 0; item < panel.items; ++item) summary.items.push_back(std::to_string(item));
  for (size_t person = 0; person < panel.named; ++person)
    summary.respondents.push_back(std::to_string(first + person));
  return summary;
}

Summary one_pair_each(const std::vector<std::string>& respondents) {
  Panel nobody;
  nobody.items = 2;
  Summary summary = named_summary(nobody, 0);
  for (const std::string& id : respondents) {
    summary.respondents.push_back(id);
    summary.panel.add_person(std::vector<Word>{Row::kPairHeader, 0, 1}, 1);
  }
  return summary;
}

// Changes one byte of the body, and seals it again.
void garble(const Format& format, std::string& value, Random& random) {
  std::string body = value.substr(kEnvelopeBytes);
  body[draw_index(random, body.size())] ^= static_cast<char>(1 + draw_index(random, 255));
  seal(
      format, [&](ByteWriter& out) { out.put_bytes(body.data(), body.size()); }, allocate_in(value));
}

TEST(OrderlessSum, GivesTheSameBitsInAnyOrder) {
  Random random(1);
  for (const double spread : {1, 40, 900}) {
    std::vector<double> addends(200);
    long double exact = 0;
    double largest = 0;
    for (double& addend : addends) {
      addend = (draw_uniform(random) - 0.5) * std::exp2(spread * (2 * draw_uniform(random) - 1));
      exact += addend;
      largest = std::max(largest, std::abs(addend));
    }
    std::optional<double> first;
    for (int order = 0; order < 20; ++order) {
      std::shuffle(addends.begin(), addends.end(), random);
      OrderlessSum sum;
      for (const double addend : addends) sum.add(addend);
      first = first.value_or(sum.value());
      EXPECT_EQ(sum.value(), *first);
    }
    EXPECT_NEAR(*first, static_cast<double>(exact), 2e-15 * largest);
  }
  OrderlessSum cancelled;
  for (const double addend : {0x1p60, 3.0, -0x1p60, 0.0}) cancelled.add(addend);
  EXPECT_EQ(cancelled.value(), 3);
}

// So few rows over so many items that most chunks miss most items, and islands and one-sided items are
// common.
TEST(Chunks, AddUpToTheWholeInEveryForm) {
  Random random(2);
  for (size_t trial = 0; trial < 6 * (Answer::kKinds + 1); ++trial) {
    Survey survey{.items = 25, .rows = 4 + trial % 7 * 3, .times = {1, 2.5}};
    if (trial % (Answer::kKinds + 1) < Answer::kKinds)
      survey.kind = Answer::Kind(trial % (Answer::kKinds + 1));
    const std::vector<Answer> answers = random_answers(survey, random);
    const Summary whole = summarise(answers);
    ShuffledTable table;
    deal_answers(answers, 5, table);
    Passes passes(table);
    const Inventory inventory = take_inventory(passes, 100);
    ASSERT_EQ(inventory.items, whole.items);
    EXPECT_EQ(inventory.tally, whole.tally);

    TableCounts counts(whole.items.size());
    TableSample sample(inventory, {});
    passes.ask("", whole.items, {counts.question(), sample.question()});
    const Evidence evidence(whole.panel);
    EXPECT_EQ(sample.finish().panel, whole.panel);
    EXPECT_EQ(counts.people(), whole.panel.people());
    EXPECT_EQ(counts.counts().appearances, evidence.counts.appearances);
    EXPECT_EQ(counts.counts().rows, evidence.counts.rows);
    EXPECT_EQ(counts.counts().only_single_pairs, evidence.counts.only_single_pairs);
    EXPECT_EQ(counts.counts().only_single_picks, evidence.counts.only_single_picks);
    EXPECT_EQ(counts.islands().of_item, evidence.islands.of_item);
    EXPECT_EQ(counts.one_sided_items().unbeaten, find_one_sided_items(whole.panel).unbeaten);
    EXPECT_EQ(counts.one_sided_items().winless, find_one_sided_items(whole.panel).winless);

    const Mixture mixture = random_mixture(whole.items.size(), 3, random);
    Statistics wanted;
    Statistics found;
    PanelLikelihood(whole.panel).evaluate(mixture, Order::diagonal, Precision::full, wanted);
    TableLikelihood(passes, whole.items).evaluate(mixture, Order::diagonal, Precision::full, found);
    EXPECT_NEAR(found.log_likelihood, wanted.log_likelihood, 1e-10);
    for (size_t k = 0; k < 3; ++k) EXPECT_NEAR(found.members[k], wanted.members[k], 1e-10);
    for (size_t cell = 0; cell < mixture.utilities.size(); ++cell) {
      EXPECT_NEAR(found.gradient[cell], wanted.gradient[cell], 1e-10);
      EXPECT_NEAR(found.diagonal[cell], wanted.diagonal[cell], 1e-10);
    }
  }
}

// All of the rare component's people are in the last bucket.
TEST(Chunks, FitFindsARareComponentInAnyOrderOfAnswers) {
  Random random(3);
  Mixture truth = random_mixture(8, 3, random, 2);
  truth.shares = {0.598, 0.399, 0.003};
  std::vector<Summary> chunks;
  for (size_t bucket = 0; bucket < 5; ++bucket) {
    const Panel panel = bucket < 4 ? simulate_panel(truth.select({0, 1}), {4000, 16, 2}, random)
                                   : simulate_panel(truth.select({2}), {50, 16, 2}, random);
    chunks.push_back(named_summary(panel, 4000 * bucket));
  }
  FitOptions options;
  const auto fit_in_order = [&](uint64_t order) {
    const ScopedHost threads(order);
    ShuffledTable table(order);
    for (const Summary& chunk : chunks) table.add(chunk);
    return fit_table(table, options).model;
  };
  options.components = 2;
  EXPECT_EQ(fit_in_order(1), fit_in_order(2));
  options.components = 3;
  const Model model = fit_in_order(1);
  EXPECT_LT(distance(model.mixture, truth).share_error, 0.015);
  EXPECT_NEAR(model.mixture.shares[2], 0.003, 0.001);

  Accumulator merged;
  for (const Summary& chunk : chunks) merged.merge(chunk, 1);
  const double wanted = *fit_model(merged.finish(), options).model.report->log_likelihood;
  EXPECT_NEAR(*model.report->log_likelihood / wanted, 1, 1e-7);
}

TEST(Chunks, AHierarchicalFitOfALargeTableComesFromASampleAndSaysSo) {
  Random random(4);
  const Hierarchy truth{random_mixture(5, 1, random), random_spread(5, 2, 1, random)};
  ShuffledTable table;
  for (size_t bucket = 0; bucket < 4; ++bucket)
    table.add(named_summary(simulate_people(truth, {500, 12, 4}, random).panel, 500 * bucket));
  FitOptions options;
  options.components = 1;
  options.method = Method::hierarchical;
  const auto [model, remarks] = fit_table(table, options, 60'000);
  ASSERT_EQ(remarks.size(), 1);
  EXPECT_EQ(remarks[0].message, "the hierarchical fit comes from a sample of 1000 respondents");
  EXPECT_EQ(model.report.value().respondents, 2000);
  EXPECT_FALSE(model.report.value().log_likelihood);
  EXPECT_LT(distance(model.mixture, truth.means).utility_rmse, 0.1);
  const std::vector<double> spreads = centred_spreads(model.spread.value());
  for (size_t item = 0; item < spreads.size(); ++item)
    EXPECT_NEAR(spreads[item] / centred_spreads(truth.spread)[item], 1, 0.1);
}

TEST(Chunks, SampleThinsLongHistoriesWhateverTheMemory) {
  const ScopedHost scope;
  Random random(4);
  const Mixture truth = random_mixture(300, 1, random);
  ShuffledTable table;
  for (size_t bucket = 0; bucket < 3; ++bucket) {
    table.add(named_summary(simulate_panel(truth, {1, 30'000, 2}, random), bucket));
  }
  Passes passes(table);
  Inventory inventory = take_inventory(passes, longest_sampled_history());
  const SamplePlan with_room = plan_sample(inventory, 2, 1, 0);
  host().max_memory = [] { return size_t{4} << 20; };
  EXPECT_EQ(plan_sample(inventory, 2, 1, 0), with_room);

  inventory.sizes.words = uint64_t{1} << 40;
  TableSample sample(inventory, plan_sample(inventory, 2, 1e9, 0));
  passes.ask("", {}, {sample.question()});
  const Panel panel = sample.finish().panel;
  EXPECT_EQ(panel.persons(), 3);
  EXPECT_LE(panel.words.size(), 3 * (longest_sampled_history() + 3));
}

TEST(Chunks, ResiduesProveOnlyWhatIsTrue) {
  const auto differ = [](const std::vector<std::vector<std::string>>& chunks) {
    std::vector<Residue> residues;
    residues.reserve(chunks.size());
    for (const auto& ids : chunks) residues.push_back(residue_of(one_pair_each(ids).respondents));
    return residues_differ(residues);
  };
  EXPECT_TRUE(differ({{"3", "9", "27"}, {"1", "4"}, {"5"}}));
  EXPECT_TRUE(differ({{"1"}, {"2"}}));
  EXPECT_FALSE(differ({{"ann"}, {"ann"}}));
  EXPECT_FALSE(differ({{"3", "ann"}, {"1", "4", "ann"}}));
  Random random(5);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto id = [&] { return std::to_string(draw_index(random, 30)); };
    const std::string shared = id();
    EXPECT_FALSE(differ({{id(), shared}, {id()}, {id(), id(), shared}}));
  }
}

TEST(Chunks, OneSplitRespondentIsFoundAndCollidingHashesAreNot) {
  const ScopedHost scope;
  host().max_memory = [] { return size_t{1} << 17; };  // for several slices
  for (const uint64_t mask : {UINT64_MAX, UINT64_MAX << 53}) {
    for (const bool is_split : {false, true}) {
      ShuffledTable table;
      for (int bucket = 0; bucket < 6; ++bucket) {
        std::vector<std::string> ids(500);
        for (size_t index = 0; index < ids.size(); ++index) ids[index] = concat('u', bucket, '-', index);
        if (is_split && bucket == 4) ids[17] = "u1-300";
        table.add(one_pair_each(ids));
      }
      Passes passes(table);
      std::string message;
      try {
        refuse_split_respondents(passes, table, 3000, mask);
      } catch (const Error& error) {
        message = error.what();
      }
      EXPECT_EQ(message, is_split ? "respondent \"u1-300\" is in more than one bucket: 1 and 4" : "");
      if (!is_split) {
        EXPECT_EQ(table.requests.size() > 2, mask != UINT64_MAX);
      }
    }
  }
}

TEST(Chunks, AChangeBetweenPassesIsRefused) {
  ShuffledTable table;
  table.add(one_pair_each({"1"}));
  Passes passes(table);
  take_inventory(passes, 100);
  table.add(one_pair_each({"2"}));
  EXPECT_EQ(fault_of([&] { take_inventory(passes, 100); }), Fault::unanswerable);
}

// Either may come from anyone. Under sanitizers this also shows that nothing is read out of bounds.
TEST(Chunks, GarbledRequestsAndAnswersEndInAnErrorOrAResult) {
  Random random(6);
  const std::vector<Answer> answers = random_answers({.items = 5, .rows = 14, .respondents = 6}, random);
  const auto ask_everything = [&](ShuffledTable& table) {
    Passes passes(table);
    const Inventory inventory = take_inventory(passes, 100);
    refuse_split_respondents(passes, table, inventory.sizes.respondents, UINT64_MAX << 63);
    TableCounts counts(inventory.items.size());
    TableSample sample(inventory, {0.5, 10, 0});
    passes.ask("", inventory.items, {counts.question(), sample.question()});
    count_rows(sample.finish().panel);
    Statistics statistics;
    TableLikelihood(passes, inventory.items)
        .evaluate(Mixture(inventory.items.size(), 2), Order::diagonal, Precision::single, statistics);
  };
  const ScopedHost scope;
  host().max_memory = [] { return size_t{16} << 20; };
  ShuffledTable sound;
  deal_answers(answers, 2, sound);
  ask_everything(sound);

  size_t refused_requests = 0;
  size_t refused_answers = 0;
  for (size_t trial = 0; trial < 1500; ++trial) {
    std::string request = sound.requests[trial % sound.requests.size()];
    garble(kRequestFormat, request, random);
    std::string answer;
    refused_requests +=
        fault_of([&] { answer_request(sound.some_chunk(), request, sound.spare, allocate_in(answer)); }) ? 1
                                                                                                         : 0;

    ShuffledTable table;
    deal_answers(answers, 2, table);
    table.tamper = [&, left = trial % 10](std::string& own) mutable {
      if (left-- == 0) garble(kAnswerFormat, own, random);
    };
    refused_answers += fault_of([&] { ask_everything(table); }) ? 1 : 0;
  }
  EXPECT_GT(refused_requests, 500);
  EXPECT_GT(refused_answers, 500);
}

}  // namespace
}  // namespace mmnl::test
