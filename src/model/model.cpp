#include "model/model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/limits.h"

namespace mmnl {
namespace {

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }

// Those that the likelihood can tell from the others. A text has one fewer than its levels.
size_t free_coefficients(const Features& features, const std::vector<ItemAttribute>& of_items) {
  size_t count = 0;
  for (const Attribute attribute : attributes_of(features)) {
    const Feature& first = features[attribute.first];
    if (first.spread > 0 && std::ranges::count(of_items, attribute.first, &ItemAttribute::feature) == 0)
      count += attribute.count - (first.level ? 1 : 0);
  }
  return count + (none_of(features) == kNoFeature ? 0 : 1);
}

bool are_coefficients(const std::vector<double>& values, size_t count) {
  return values.size() == count &&
         std::ranges::all_of(values, [](double value) { return std::abs(value) <= kMaxCoefficient; });
}

bool is_sound(const Spread& spread, size_t items, size_t terms) {
  // Leaves room to square a coefficient's, times any value.
  const auto limit = [&](size_t term) { return term < items ? kMaxUtility : 1e100; };
  if (spread.directions < 1 || spread.directions > kMostFullTerms ||
      spread.loadings.size() != terms * spread.directions)
    return false;
  if (spread.is_full() ? terms > kMostFullTerms : spread.own_variances.size() != terms) return false;
  for (size_t term = 0; term < terms; ++term) {
    poll_at(term);
    if (!(spread.own_variance(term) >= 0 && spread.covariance(term, term) <= limit(term) * limit(term)))
      return false;
  }
  return true;
}

size_t free_spreads(const Spread& spread, size_t terms) {
  const size_t directions = std::min(spread.directions, terms);
  return terms * directions - directions * (directions - 1) / 2 + (spread.is_full() ? 0 : terms);
}

}  // namespace

size_t Model::island_count() const {
  return islands.empty() ? 1 : 1 + size_t{*std::max_element(islands.begin(), islands.end())};
}

std::optional<double> Model::bic() const {
  if (!report || !report->log_likelihood) return std::nullopt;
  const size_t utilities = items.empty() ? 0 : items.size() - island_count() + (counts_from_null ? 1 : 0);
  const size_t terms = utilities + free_coefficients(design.features, design.item_attributes);
  const size_t parameters = mixture.components() * terms + (spread ? free_spreads(*spread, terms) : 0) +
                            (mixture.components() - 1) * (1 + free_coefficients(design.traits, {}));
  // Uneven weights inflate a chance gain in log-likelihood by the design effect. Dividing by it is Rao and
  // Scott's first-order correction, and the penalty takes the effective sample size.
  const double effect = report->design_effect;
  return static_cast<double>(parameters) * std::log(report->respondents / effect) -
         2 * *report->log_likelihood / effect;
}

Model at_decisive_scale(Model model) {
  if (!model.decisive) return model;
  model.mixture.utilities = std::move(model.decisive->utilities);
  model.mixture.coefficients = std::move(model.decisive->coefficients);
  if (model.report) model.report->learned = model.decisive->learned;
  model.decisive.reset();
  return model;
}

double mean_utility(const Mixture& mixture, size_t component) {
  const size_t items = mixture.items();
  long double sum = 0;
  for (size_t item = 0; item < items; ++item) {
    poll_at(item);
    sum += mixture.utility(item, component);
  }
  return items == 0 ? 0 : static_cast<double>(sum / items);
}

void verify_model(const Model& model, Fault fault) {
  const auto require = [&](bool condition, const auto&... problem) {
    if (condition) return;
    throw Error(
        fault, concat("invalid mmnl_model: ", problem...),
        "A model has distinct items, shares that sum to 1, and for each share one utility for every item.");
  };
  const size_t items = model.items.size();
  const std::vector<double>& shares = model.mixture.shares;
  require((items >= 1 || !model.design.features.empty()) && items <= kMaxItems, "it has ", items,
          " items, not 1 to ", kMaxItems);
  require(!shares.empty() && shares.size() <= kMaxComponents, "it has ", shares.size(),
          " components, not 1 to ", kMaxComponents);
  model.items.require_distinct(fault);
  for (const double share : shares) require(is_amount(share), "a share is ", share);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  require(std::abs(total - 1) <= kShareMargin, "its shares sum to ", total);
  require(model.mixture.utilities.size() == items * shares.size(), "its utilities do not match its items");
  for (const double utility : model.mixture.utilities) {
    require(std::abs(utility) <= kMaxUtility, "a utility is ", utility, ", beyond the limit of ",
            kMaxUtility);
  }
  for (size_t k = 0; k < shares.size() && !model.counts_from_null; ++k) {
    require(std::abs(mean_utility(model.mixture, k)) <= kCentreMargin, "its utilities do not average 0");
  }
  require(model.islands.size() == items && model.island_count() <= std::max<size_t>(1, items),
          "its islands do not match its items");
  require((model.appearances.empty() || model.appearances.size() == items) &&
              std::all_of(model.appearances.begin(), model.appearances.end(), is_amount),
          "its appearances do not match its items");
  const Design& design = model.design;
  if (const char* flaw = design.flaw(items)) require(false, flaw);
  require(are_coefficients(model.mixture.coefficients, design.features.size() * shares.size()) &&
              are_coefficients(model.mixture.trait_effects, design.traits.size() * shares.size()),
          "its attributes and traits need one coefficient in range for each share");
  const std::vector<double>& central = model.central_shares;
  require(design.traits.empty()
              ? central.empty()
              : central.size() == shares.size() && std::ranges::all_of(central, is_amount) &&
                    std::abs(std::accumulate(central.begin(), central.end(), 0.0) - 1) <= kShareMargin,
          "its central shares do not match its traits and its components");
  require(!model.counts_from_null || !design.features.empty(),
          "it counts from a NULL item, but has no attributes");
  if (model.decisive) verify_model(at_decisive_scale(model), fault);
  require(model.draw_rate >= 0 && model.draw_rate <= 1, "its draw_rate is ", model.draw_rate, ", not 0 to 1");
  require(
      !model.spread || (!model.decisive && is_sound(*model.spread, items, items + design.features.size())),
      "its covariance needs 1 to ", kMostFullTerms,
      " directions, each with a loading in range for every item and attribute");
  if (!model.report) return;
  const FitReport& report = *model.report;
  const Hyperparameters learned = report.learned.value_or(Hyperparameters());
  const auto is_precision = [](double value) { return value >= 1 / kMaxTimes && value <= kMaxTimes; };
  require(is_precision(learned.precision) && is_precision(learned.deviation_precision) &&
              learned.neighbours >= 0 && learned.neighbours <= 1 &&
              std::abs(learned.popularity) <= kMaxUtility && std::abs(learned.curvature) <= kMaxUtility,
          "a figure of its learned prior is out of range");
  require(is_amount(report.respondents) && report.respondents > 0 && is_amount(report.prior) &&
              is_amount(report.design_effect) && report.design_effect >= 1 &&
              std::isfinite(report.log_likelihood.value_or(0)) &&
              std::max({report.rows_used, report.rows_skipped, report.iterations}) <= INT64_MAX,
          "a figure of its fit is out of range");
}

}  // namespace mmnl
