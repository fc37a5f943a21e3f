// How well hierarchical fits recover a simulated population and its people.
// Arguments: the number of data sets (40), and a word from the names of the designs to run.

#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "attributes/standardise.h"
#include "attributes/tasks.h"
#include "fit/fit.h"
#include "inference/coefficient_errors.h"
#include "inference/intervals.h"
#include "summary/resolve.h"
#include "summary/sampling.h"
#include "support/summaries.h"
#include "support/tastes.h"
#include "tastes/evaluation.h"
#include "tastes/individuals.h"

namespace mmnl::test {
namespace {

struct Setting {
  std::string_view name;
  size_t terms;
  double spread;
  Design design;
  bool is_conjoint = false;  // the terms are then coefficients
};

// Each person's last two rows are held out.
struct Study {
  Summary known;
  Summary held_out;
  Matrix tastes;
};

Study item_study(const Hierarchy& truth, Design design, Random& random) {
  design.rows_each += 2;
  People people = simulate_people(truth, design, random);
  Study study{numbered_summary(reweighted(people.panel, std::vector<double>(design.respondents))),
              {},
              std::move(people.utilities)};
  study.known.panel.named = design.respondents;
  for (size_t person = 0; person < design.respondents; ++person)
    study.known.respondents.push_back(std::to_string(person));
  study.held_out = study.known;
  for (size_t person = 0; person < design.respondents; ++person) {
    const std::span<const Word> words = people.panel.words_of(person);
    const size_t last = 2 * (1 + design.shown);
    study.known.panel.add_person(words.first(words.size() - last), 1);
    study.held_out.panel.add_person(words.last(last), 1);
  }
  return study;
}

Study conjoint_study(const Hierarchy& truth, const Design& design, Random& random) {
  const size_t terms = truth.spread.terms();
  std::array<AlternativeLog, 2> logs;
  Matrix tastes(design.respondents, terms);
  std::vector<std::string> names;
  for (size_t term = 0; term < terms; ++term) names.push_back(std::to_string(100 + term));
  std::vector<NamedValue> values;
  values.reserve(names.size());
  for (const std::string& name : names) values.push_back({name});
  for (AlternativeLog& log : logs) log.declare(values);
  for (size_t person = 0; person < design.respondents; ++person) {
    std::ranges::copy(draw_person(truth, random).utilities, tastes[person]);
    for (size_t task = 0; task < design.rows_each + 2; ++task) {
      std::vector<std::vector<NamedValue>> shown(design.shown, values);
      std::vector<double> likings;
      for (std::vector<NamedValue>& own : shown) {
        likings.push_back(std::extreme_value_distribution<double>()(random));
        for (size_t term = 0; term < terms; ++term)
          likings.back() +=
              tastes[person][term] * (own[term].number = static_cast<double>(draw_index(random, 3)) / 2);
      }
      AlternativeLog& log = logs.at(task < design.rows_each ? 0 : 1);
      for (size_t place = 0; place < design.shown; ++place) {
        log.add(log.respondents.code_of(std::to_string(person)), log.tasks.code_of(std::to_string(task)),
                kNullCode, likings[place] == std::ranges::max(likings) ? 1 : 0, shown[place]);
      }
    }
  }
  return {standardise(resolve_summary(summarise_tasks(logs[0]))),
          standardise(resolve_summary(summarise_tasks(logs[1]))), std::move(tastes)};
}

struct Mean {
  double sum = 0;
  double count = 0;

  void add(double value) {
    sum += value;
    ++count;
  }
  [[nodiscard]] double value() const { return sum / count; }
};

// The population's means, each with its standard error.
std::vector<IndividualValue> means_of(const Model& model, const Summary& summary) {
  const auto covariance = covariance_of(model, summary);
  std::vector<IndividualValue> means;
  std::vector<Coefficient> rows = list_coefficients(model, std::nullopt);
  if (!rows.empty()) add_standard_errors(model, *covariance, std::nullopt, rows);
  means.reserve(rows.size());
  for (const Coefficient& row : rows) means.push_back({row.value.value_or(0), row.std_error.value_or(0)});
  if (!rows.empty()) return means;
  const Intervals intervals = find_intervals(model, *covariance, 0.95);
  for (size_t item = 0; item < model.items.size(); ++item)
    means.push_back({model.mixture.utility(item, 0), intervals.utilities[item].std_error});
  return means;
}

void run(const Setting& setting, size_t data_sets) {
  constexpr double kReach = 1.959964;
  Mean spread_ratio, mean_error, means_covered, people_covered, gain,
      converged;  // NOLINT(*-isolate-declaration)
  for (size_t seed = 0; seed < data_sets; ++seed) {
    Random random(seed);
    const Hierarchy truth{random_mixture(setting.terms, 1, random),
                          random_spread(setting.terms, 2, setting.spread, random)};
    const Study study = (setting.is_conjoint ? conjoint_study(truth, setting.design, random)
                                             : item_study(truth, setting.design, random));
    FitOptions options;
    options.components = 1;
    const Predictor finite(fit_model(study.known, options).model);
    options.method = Method::hierarchical;
    const Predictor predictor(fit_model(study.known, options).model);
    const Model& model = predictor.model();
    converged.add(model.report && model.report->converged ? 1 : 0);
    gain.add(evaluate_model(predictor, study.held_out, &study.known).log_likelihood.value_or(0) -
             evaluate_model(finite, study.held_out, &study.known).log_likelihood.value_or(0));
    const auto spreads_of = [&](const Spread& spread) {
      std::vector<double> spreads = centred_spreads(spread);
      for (size_t term = 0; term < spreads.size() && setting.is_conjoint; ++term)
        spreads[term] = std::sqrt(spread.covariance(term, term));
      return spreads;
    };
    const std::vector<double> wanted = spreads_of(truth.spread);
    const std::vector<double> found = spreads_of(model.spread.value_or(Spread()));
    const std::vector<IndividualValue> means = means_of(model, study.known);
    for (size_t term = 0; term < setting.terms; ++term) {
      const double error = std::abs(means[term].mean - truth.means.utilities[term]);
      spread_ratio.add(setting.spread > 0 ? found[term] / wanted[term] : found[term]);
      mean_error.add(setting.spread > 0 ? error / wanted[term] : error);
      means_covered.add(error <= kReach * means[term].std_error ? 1 : 0);
    }
    predictor.place(study.known, [&](size_t person, std::span<const double> membership) {
      const double* own = study.tastes[std::stoul(std::string(study.known.respondents[person]))];
      for (const auto [mean, std_error] : individual_values(model, Person::split(membership, 1)))
        people_covered.add(std::abs(mean - *own++) <= kReach * std_error ? 1 : 0);
    });
  }
  std::printf("%-44s %7.3f %7.3f %7.1f%% %7.1f%% %+9.4f %7.0f%%\n", setting.name.data(), spread_ratio.value(),
              mean_error.value(), 100 * means_covered.value(), 100 * people_covered.value(), gain.value(),
              100 * converged.value());
  std::fflush(stdout);
}

}  // namespace
}  // namespace mmnl::test

int main(int count, char** arguments) {
  using mmnl::Form;
  std::puts(
      "spread: found over true. mean: its error over the spread. Where nobody varies, both are in utility.\n"
      "means, people: covered by 95% intervals. gain: in held-out log-likelihood an answer, over one "
      "ranking.\n"
      "                                              spread    mean    means   people      gain converged");
  for (const mmnl::test::Setting& setting : std::initializer_list<mmnl::test::Setting>{
           {"conjoint: 6 attributes, 500 x 12 picks of 4", 6, 1.5, {500, 12, 4}, true},
           {"8 items, 500 x 10 picks of 4", 8, 1, {500, 10, 4, Form::choice}},
           {"12 items, 400 x 12 rankings of 4", 12, 1.5, {400, 12, 4}},
           {"6 items, 1,000 x 8 pairs", 6, 1, {1000, 8, 2}},
           {"catalogue: 50 items, 600 x 30 rankings of 4", 50, 1, {600, 30, 4}},
           {"catalogue: 100 items, 1,000 x 12 rankings of 5", 100, 1, {1000, 12, 5}},
           {"nobody varies: conjoint", 6, 0, {500, 12, 4}, true},
           {"nobody varies: 12 items", 12, 0, {400, 12, 4, Form::choice}},
           {"nobody varies: catalogue of 50", 50, 0, {600, 12, 4}}}) {
    if (count < 3 || setting.name.find(arguments[2]) != std::string_view::npos)
      run(setting, count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 40);
  }
}
