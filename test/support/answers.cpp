#include "support/answers.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "summary/row_builder.h"

namespace mmnl::test {
namespace {

using Kind = Answer::Kind;

void build_row(const Answer& answer, IdTable& ids, RowBuilder& builder) {
  std::vector<Code> codes;
  codes.reserve(answer.shown.size());
  for (const Item item : answer.shown) codes.push_back(ids.code_of(int64_t{item}));
  const std::vector<Code> reversed(codes.rbegin(), codes.rend());
  switch (answer.kind) {
    case Kind::pair:
      return builder.pair(codes[0], codes[1]);
    case Kind::ranking:
      return builder.ranking(codes);
    case Kind::choice:
    case Kind::top_k:
      return builder.top_k(std::span(codes).first(answer.picks), reversed, ids);
    case Kind::ballot:
      return builder.ballot(codes);
    case Kind::match:
      return builder.match(codes[0], codes[1], answer.numbers[0]);
    case Kind::best_worst:
      return builder.best_worst(codes[0], codes[1], reversed, ids);
    case Kind::worst:
      return builder.best_worst(kNullCode, codes[0], reversed, ids);
    case Kind::rated:
      return builder.rated_list(codes, answer.numbers);
  }
}

// That the first is picked from all of them, or with `sign` -1 that it is picked as the worst.
long double log_pick(std::span<const Item> items, std::span<const long double> weights, int sign = 1) {
  const auto weight = [&](Item item) { return sign > 0 ? weights[item] : 1 / weights[item]; };
  long double total = 0;
  for (const Item item : items) total += weight(item);
  return std::log(weight(items[0]) / total);
}

// That all of `tied` are picked, in any order, before any item below.
long double sum_orderings(std::span<long double> tied, long double below) {
  if (tied.empty()) return 1;
  long double sum = 0;
  for (long double& next : tied) {
    std::swap(tied[0], next);
    sum += tied[0] * sum_orderings(tied.subspan(1), below);
    std::swap(tied[0], next);
  }
  return sum / std::accumulate(tied.begin(), tied.end(), below);
}

long double log_rated(const Answer& answer, std::span<const long double> weights) {
  std::map<double, std::vector<long double>> by_rating;
  for (size_t place = 0; place < answer.shown.size(); ++place) {
    by_rating[answer.numbers[place]].push_back(weights[answer.shown[place]]);
  }
  long double total = 0;
  long double below = 0;
  for (auto& [rating, tied] : by_rating) {
    if (below > 0) total += std::log(sum_orderings(tied, below));
    below = std::accumulate(tied.begin(), tied.end(), below);
  }
  return total;
}

}  // namespace

Answer random_answer(Kind kind, size_t items, Random& random) {
  Answer answer{kind, std::vector<Item>(items)};
  std::iota(answer.shown.begin(), answer.shown.end(), 0);
  std::shuffle(answer.shown.begin(), answer.shown.end(), random);
  size_t size = 2 + draw_index(random, std::min<size_t>(items, 7) - 1);
  if (kind == Kind::pair || kind == Kind::match) size = 2;
  if (kind == Kind::ballot) size = 1 + draw_index(random, std::min<size_t>(items, 9));
  answer.shown.resize(size);
  answer.picks = kind == Kind::choice ? 1 : kind == Kind::top_k ? 1 + draw_index(random, size) : size;
  if (kind == Kind::match) answer.numbers = {static_cast<double>(draw_index(random, 5)) / 4};
  if (kind == Kind::rated) {
    answer.numbers = {1, -1};
    while (answer.numbers.size() < size)
      answer.numbers.push_back(static_cast<double>(draw_index(random, 4)) - 1);
  }
  return answer;
}

std::vector<Answer> random_answers(const Survey& survey, Random& random) {
  std::vector<Answer> answers(survey.rows);
  for (Answer& answer : answers) {
    const auto any = static_cast<Kind>(draw_index(random, Answer::kKinds));
    answer = random_answer(survey.kind.value_or(any), survey.items, random);
    if (draw_index(random, 4) > 0) answer.respondent = draw_index(random, survey.respondents);
    answer.times = survey.times[draw_index(random, survey.times.size())];
  }
  return answers;
}

void add_answers(std::span<const Answer> answers, Accumulator& state) {
  state.items.set_kind(IdKind::integer);
  state.respondents.set_kind(IdKind::integer);
  RowBuilder builder;
  for (const Answer& answer : answers) {
    build_row(answer, state.items, builder);
    if (!builder.count(state.tally)) continue;
    state.add(answer.respondent ? state.respondents.code_of(*answer.respondent) : kNullCode, builder.row(),
              answer.times);
  }
}

Summary summarise(std::span<const Answer> answers) {
  Accumulator state;
  add_answers(answers, state);
  return state.finish();
}

std::vector<std::optional<double>> levels_of(const Answer& answer, size_t items) {
  std::vector<std::optional<double>> levels(items);
  if (answer.kind == Kind::ballot) levels.assign(items, 0);
  for (size_t place = 0; place < answer.shown.size(); ++place) {
    double level = place < answer.picks ? static_cast<double>(answer.picks - place) : 0;
    if (answer.kind == Kind::match) level = 0;
    if (answer.kind == Kind::best_worst) level = place == 0 ? 1 : place == 1 ? -1 : 0;
    if (answer.kind == Kind::worst) level = place == 0 ? -1 : 0;
    if (answer.kind == Kind::rated) level = answer.numbers[place];
    levels[answer.shown[place]] = level;
  }
  return levels;
}

long double log_probability_of(const Answer& answer, std::span<const long double> weights) {
  std::span<const Item> shown = answer.shown;
  if (answer.kind == Kind::rated) return log_rated(answer, weights);
  if (answer.kind == Kind::worst) return log_pick(shown, weights, -1);
  if (answer.kind == Kind::best_worst)
    return log_pick(shown, weights) + log_pick(shown.subspan(1), weights, -1);
  if (answer.kind == Kind::match) {
    return answer.numbers[0] * log_pick(shown, weights) +
           (1 - answer.numbers[0]) * log_pick(shown, weights, -1);
  }
  std::vector<Item> offered = answer.shown;
  for (Item item = 0; item < weights.size() && answer.kind == Kind::ballot; ++item) {
    if (std::find(shown.begin(), shown.end(), item) == shown.end()) offered.push_back(item);
  }
  long double total = 0;
  for (size_t pick = 0; pick < answer.picks; ++pick)
    total += log_pick(std::span(offered).subspan(pick), weights);
  return total;
}

}  // namespace mmnl::test
