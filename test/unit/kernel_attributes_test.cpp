// The kernel on rows with attributes and people with traits, against the model's definition.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "kernel/panel_likelihood.h"
#include "support/answers.h"
#include "support/scoped_host.h"

namespace mmnl::test {
namespace {

constexpr Layout kShape{.items = 4, .features = 5, .traits = 2};  // two numbers, then three levels

struct Alternative {
  Item item;
  std::array<float, 2> numbers;
  Word level;
};

// The answer's items are places among the alternatives.
struct Task {
  Answer answer;
  std::vector<Alternative> alternatives;
};

Task random_task(Random& random) {
  Task task{random_answer(Answer::Kind::pair, 2, random), {}};
  do {
    task.answer = random_answer(static_cast<Answer::Kind>(draw_index(random, Answer::kKinds)), 5, random);
  } while (task.answer.kind == Answer::Kind::ballot);
  std::iota(task.answer.shown.begin(), task.answer.shown.end(), 0);
  for (size_t place = 0; place < task.answer.shown.size(); ++place) {
    const auto number = [&] { return static_cast<float>(2 * draw_uniform(random) - 1); };
    const auto level = static_cast<Word>(2 + draw_index(random, 4));
    task.alternatives.push_back({static_cast<Item>(draw_index(random, kShape.items)),
                                 {number(), number()},
                                 level < kShape.features ? level : RowAttributes::kNoLevel});
  }
  return task;
}

void append_row(const Task& task, std::vector<Word>& words) {
  const Summary summary = summarise({&task.answer, 1});
  const Row row(summary.panel.words.data());
  const size_t start = words.size();
  words.insert(words.end(), row.words(), row.words() + row.length());
  words[start] |= Row::kHasAttributes;
  for (size_t place = 0; place < row.size(); ++place)
    words[start + 1 + place] = task.alternatives[row.items()[place]].item;
  words.insert(words.end(), {2, 1, 0, 1});
  for (const Item place : row.items()) {
    for (const float number : task.alternatives[place].numbers) words.push_back(std::bit_cast<Word>(number));
  }
  for (const Item place : row.items()) words.push_back(task.alternatives[place].level);
}

long double log_probability_of(const Task& task, const Parameters& parameters, size_t k) {
  std::vector<long double> weights;
  for (const auto& [item, numbers, level] : task.alternatives) {
    weights.push_back(std::exp(static_cast<long double>(
        parameters.at(item, k) + numbers[0] * parameters.at(kShape.items, k) +
        numbers[1] * parameters.at(kShape.items + 1, k) +
        (level == RowAttributes::kNoLevel ? 0 : parameters.at(kShape.items + level, k)))));
  }
  return log_probability_of(task.answer, weights);
}

long double defined_log_likelihood(const std::vector<std::array<Task, 2>>& people, const Panel& panel,
                                   const Parameters& parameters) {
  const size_t first_trait = kShape.items + kShape.features;
  long double total = 0;
  for (size_t person = 0; person < people.size(); ++person) {
    long double odds = 0;
    long double joint = 0;
    for (size_t k = 0; k < parameters.components(); ++k) {
      long double log = parameters.at(first_trait + kShape.traits, k);
      for (size_t trait = 0; trait < kShape.traits; ++trait)
        log += panel.trait_values[person * kShape.traits + trait] * parameters.at(first_trait + trait, k);
      odds += std::exp(log);
      for (const Task& task : people[person]) log += log_probability_of(task, parameters, k);
      joint += std::exp(log);
    }
    total += panel.weights[person] * std::log(joint / odds);
  }
  return total;
}

// Coefficients of 40 are too large for floats, and those of 400 for doubles.
TEST(Kernel, AttributesAndTraitsInEveryFormAndWidthOfNumber) {
  Random random(1);
  std::vector<std::array<Task, 2>> people;
  Panel panel;
  panel.items = kShape.items;
  panel.features = kShape.features;
  panel.traits = kShape.traits;
  for (; panel.named < 20; ++panel.named) {
    people.push_back({random_task(random), random_task(random)});
    std::vector<Word> words;
    for (const Task& task : people.back()) append_row(task, words);
    panel.add_person(words, 1 + draw_uniform(random));
    for (size_t trait = 0; trait < kShape.traits; ++trait)
      panel.trait_values.push_back(static_cast<float>(draw_uniform(random) - 0.5));
  }
  for (const auto& [components, coefficient] : {std::pair(1, 1), {3, 1}, {9, 1}, {2, 40}, {2, 400}}) {
    Parameters parameters({kShape.items, kShape.features, kShape.traits, static_cast<size_t>(components)});
    for (double& value : parameters.values) value = 2 * draw_uniform(random) - 1;
    parameters.at(kShape.items, 0) = coefficient;
    std::vector<double> gradient;
    for (double& value : parameters.values) {
      constexpr double kStep = 1e-4;
      const double middle = std::exchange(value, value + kStep);
      const long double up = defined_log_likelihood(people, panel, parameters);
      value = middle - kStep;
      gradient.push_back(static_cast<double>(up - defined_log_likelihood(people, panel, parameters)) /
                         (2 * kStep));
      value = middle;
    }
    const auto wanted = static_cast<double>(defined_log_likelihood(people, panel, parameters));
    on_each_instruction_set([&] {
      for (const auto& [precision, tolerance] :
           {std::pair(Precision::single, 1e-3), {Precision::full, 1e-6}}) {
        Statistics found;
        PanelLikelihood(panel).evaluate(parameters, Order::diagonal, precision, found);
        EXPECT_NEAR(found.log_likelihood, wanted, tolerance);
        for (size_t cell = 0; cell < gradient.size(); ++cell)
          EXPECT_NEAR(found.gradient[cell], gradient[cell], tolerance) << "cell " << cell;
      }
    });
  }
}

}  // namespace
}  // namespace mmnl::test
