#include "fuzz/harness.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "attributes/standardise.h"
#include "attributes/tasks.h"
#include "base/host.h"
#include "fit/fit_moments.h"
#include "inference/differences.h"
#include "kernel/panel_likelihood.h"
#include "model/model_format.h"
#include "model/model_json.h"
#include "model/simulator.h"
#include "model/units.h"
#include "moments/moment_accumulator.h"
#include "plot/interval_plot.h"
#include "plot/plot.h"
#include "predict/described.h"
#include "predict/recommend.h"
#include "summary/accumulator.h"
#include "summary/counts.h"
#include "summary/resolve.h"
#include "summary/summary_format.h"
#include "summary/survey_weights.h"
#include "summary/wins.h"
#include "tastes/evaluation.h"
#include "tastes/individuals.h"

namespace mmnl::fuzz {
namespace {

constexpr size_t kPollsPerStep = 300;
constexpr size_t kMemoryAllowed = size_t{64} << 20;

struct Cancelled : std::exception {};
size_t polls_left = 0;

bool is_probability(double value) { return value >= 0 && value <= 1; }

// What the extension writes, it must be able to restore from a dump.
template <class Value, class Write, class Verify>
void insist_on_round_trip(const Value& value, const Write& write, const Verify& verify) {
  const std::string bytes = written([&](const Allocate& allocate) { write(value, allocate); });
  try {
    insist(verify(bytes) == value, "a value reads back as it was written");
  } catch (const Error& error) {
    insist(error.fault() == Fault::memory, error.what());
  }
}

void ask_about(const Predictor& predictor, const Person& person) {
  const size_t items = predictor.model().items.size();
  for (const IndividualValue value : individual_values(predictor.model(), person))
    insist(std::isfinite(value.mean) && value.std_error >= 0, "a person's utility is a number");
  if (items == 0) return;
  const std::vector<Item> shown{0, kUnseenItem, static_cast<Item>(items - 1)};
  for (const double pick : predictor.picks(shown, person))
    insist(is_probability(pick), "a pick is a probability");
  insist(is_probability(predictor.beats(shown[0], shown[2], person)), "so is a win");
  insist(is_probability(predictor.score(shown[2], person)), "so is a score");
  insist(!recommend(predictor, 3, person, std::vector<bool>(items)).empty(), "some item is best");
}

void use_together(const Model& model, const Summary& summary) {
  attempt([&] { insist(!std::isnan(Predictor(model).log_likelihood(summary)), "a likelihood is a number"); });
  attempt([&] {
    const Predictor predictor(model);
    predictor.place(summary, [&](size_t /*person*/, std::span<const double> membership) {
      const Person person = Person::split(membership, predictor.components());
      insist(std::ranges::all_of(person.membership, is_probability), "memberships are probabilities");
      ask_about(predictor, person);
    });
  });
  attempt([&] {
    const HeldOutScores found = evaluate_model(Predictor(model), summary, &summary);
    insist(!std::isnan(found.log_likelihood.value_or(0)) && is_probability(found.hit_rate.value_or(0)),
           "an evaluation is in range");
  });
  attempt([&] {
    const auto covariance = covariance_of(model, summary);
    plot_intervals(model, *covariance, {});
    const std::array<Item, 2> items{0, 1};
    if (model.items.size() > 1)
      for_each_difference(model, *covariance, items, 0.95, [](const Difference&) {});
  });
}

// A count that no fit reads chooses the options, so that the fuzzer can vary them.
FitOptions options_from(const Tally& tally) {
  const uint64_t choice = tally.skipped_null;
  FitOptions options;
  options.components = choice % 4;
  options.method = (choice & 4) != 0    ? Method::spectral
                   : (choice & 16) != 0 ? Method::hierarchical
                                        : Method::likelihood;
  options.prior = (choice & 8) != 0 ? checked_prior(0) : kDefaultPrior;
  return options;
}

template <class AnySummary>
std::optional<Model> try_fit(const AnySummary& summary, const FitOptions& options) {
  std::optional<Model> model;
  attempt([&] { model = fit_model(summary, options).model; });
  if (model) attempt([&] { insist_on_round_trip(*model, write_model, verify_stored_model); });
  return model;
}

// A model of two opposed tastes over the items, for when a fit is cancelled or refuses.
Model opposed_model(const Names& items) {
  Model model{items, Mixture(items.size(), 2), std::vector<uint32_t>(items.size()), {}, {}};
  model.mixture.shares = {0.75, 0.25};
  for (size_t item = 0; item + 1 < items.size(); item += 2) {
    model.mixture.utility(item, 0) = model.mixture.utility(item + 1, 1) = 1;
    model.mixture.utility(item, 1) = model.mixture.utility(item + 1, 0) = -1;
  }
  return model;
}

// Six respondents' rankings of the model's first items and of one that it has not seen.
Summary answers_about(const Model& model) {
  Accumulator accumulator;
  std::vector<Word> row{0, accumulator.items.code_of("a stranger")};
  for (size_t item = 0; item < std::min<size_t>(4, model.items.size()); ++item) {
    if (model.items[item] != "a stranger") row.push_back(accumulator.items.code_of(model.items[item]));
  }
  for (size_t person = 0; person < 6; ++person) {
    row[0] =
        Row::make_header(person % 3 == 0 || row.size() == 2 ? Form::ballot : Form::ranking, row.size() - 1);
    accumulator.add(accumulator.respondents.code_of(std::to_string(person)), Row(row.data()), 1);
    ++accumulator.tally.used;
    std::rotate(row.begin() + 1, row.begin() + 2, row.end());
  }
  return accumulator.finish();
}

// Each of the attributes or traits at its `choice`th level, or at that number.
std::vector<NamedValue> values_of(const Features& features, Word choice) {
  std::vector<NamedValue> values;
  for (const Attribute attribute : attributes_of(features)) {
    const Feature& feature = features[attribute.first + choice % attribute.count];
    values.push_back(
        {.name = feature.name, .is_text = !feature.is_number(), .number = static_cast<double>(choice)});
    if (feature.level) values.back().text = *feature.level;
  }
  return values;
}

// Three respondents' picks from the model's first item, a NULL item and (none), with the model's attributes.
Summary choices_about(const Model& model) {
  AlternativeLog log;
  for (Word row = 0; row < 9; ++row) {
    std::vector<NamedValue> values = values_of(model.design.features, row);
    for (NamedValue& value : values) value.is_null = row % 3 == 2;
    log.declare(values);
    log.add(log.respondents.code_of(std::to_string(row / 3)), log.tasks.code_of("task"),
            row % 3 == 0 && !model.items.empty() ? log.items.code_of(model.items[0]) : kNullCode,
            row % 4 == 0 ? 1 : 0, values);
  }
  return standardise(summarise_tasks(log));
}

void ask_by_name(const Model& model) {
  std::vector<double> utilities(model.mixture.components());
  for (const Item item : {kUnseenItem, static_cast<Item>(model.items.size() - 1)}) {
    utilities_with(model, item, values_of(model.design.features, 1), utilities);
    for (const double utility : utilities) insist(std::isfinite(utility), "a utility is finite");
  }
  for (const double chance : membership_with(model, values_of(model.design.traits, 1)))
    insist(is_probability(chance), "traits give probabilities");
}

void ask(const Model& model) {
  ask_by_name(model);
  const Predictor predictor(model);
  for (const double score : scores_of(model.mixture))
    insist(is_probability(score), "a score is a probability");
  ask_about(predictor, predictor.population());
  ranking_of(model.mixture, 0);
  insist(!std::isnan(model.bic().value_or(0)), "the BIC is a number");
}

}  // namespace

void attempt(const std::function<void()>& step) {
  host().max_memory = [] { return kMemoryAllowed; };
  host().check_interrupts = [] {
    if (polls_left == 0) throw Cancelled();
    --polls_left;
  };
  polls_left = kPollsPerStep;
  try {
    step();
  } catch (const Error&) {
  } catch (const Cancelled&) {
  }
}

void insist(bool condition, const char* claim) {
  if (condition) return;
  std::fprintf(stderr, "broken: %s\n", claim);
  std::abort();
}

std::string written(const std::function<void(const Allocate&)>& write) {
  std::string bytes;
  write([&](size_t size) {
    bytes.resize(size);
    return bytes.data();
  });
  return bytes;
}

std::string resealed(Bytes value) {
  if (value.size() < kEnvelopeBytes) return {value.begin(), value.end()};
  ByteReader in(value, "value");
  const Format claimed{"value", in.get<std::array<char, 4>>(), in.get<uint32_t>()};
  const Bytes body = value.subspan(kEnvelopeBytes);
  return written([&](const Allocate& allocate) {
    seal(
        claimed, [&](ByteWriter& out) { out.put_bytes(body.data(), body.size()); }, allocate);
  });
}

void use_summary(const Summary& stored) {
  attempt([&] {
    Accumulator accumulator;
    accumulator.merge(stored, 1);
    accumulator.merge(stored, 0.5);
    insist_on_round_trip(accumulator.finish(), write_summary, verify_summary);
  });
  attempt([&] {
    Summary weighted = stored;
    apply_survey_weights(weighted, stored.respondents, std::vector<double>(stored.respondents.size(), 2));
    insist_on_round_trip(weighted, write_summary, verify_summary);
  });
  std::optional<Summary> summary;
  attempt([&] { summary = standardise(resolve_summary(stored)); });
  if (!summary) return;
  attempt([&] { count_wins(summary->panel); });
  attempt([&] { find_islands(summary->panel); });
  const std::optional<Model> model = try_fit(*summary, options_from(stored.tally));
  if (!summary->items.empty()) use_together(model ? *model : opposed_model(summary->items), *summary);
}

void use_moments(const MomentSummary& moments) {
  attempt([&] {
    MomentAccumulator accumulator;
    accumulator.merge(moments, 1);
    accumulator.merge(moments, 0.5);
    insist_on_round_trip(accumulator.finish(), write_moments, verify_moments);
  });
  attempt([&] { find_islands(moments.outcomes().panel); });
  FitOptions options = options_from(moments.tally);
  options.method = Method::spectral;
  if (const std::optional<Model> model = try_fit(moments, options)) attempt([&] { ask(*model); });
}

void use_model(const Model& model) {
  attempt([&] { insist_on_round_trip(model, write_model, verify_stored_model); });
  attempt([&] {
    const std::string json = model_to_json(model);
    try {
      insist(model_from_json(json) == model, "a model's text reads back as the same model");
    } catch (const Error& error) {
      insist(error.fault() == Fault::memory, error.what());
    }
  });
  attempt([&] { ask(model); });
  attempt([&] { plot_model(model, {}); });
  attempt([&] {
    Simulator simulator(model, 2, 0);
    simulator.draw_respondent();
    simulator.draw_ranking();
  });
  std::optional<Summary> summary;
  attempt([&] {
    summary = attributes_of(model.design.features).empty() ? answers_about(model) : choices_about(model);
  });
  if (!summary) return;
  use_together(model, *summary);
  FitOptions options;
  options.components = 2;
  options.previous = model;
  try_fit(*summary, options);
}

}  // namespace mmnl::fuzz
