#include "model/model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/interner.h"
#include "base/limits.h"

namespace mmnl {
namespace {

// With `keep_others`, the model's items that are not among `items` follow them.
Mixture align(const Model& model, const Names& items, bool keep_others) {
  const size_t components = model.mixture.components();
  require_memory(
      static_cast<double>((items.size() + model.items.size()) * (2 * components * sizeof(double) + 40)),
      "matching the model's items");
  Interner numbers;
  for (size_t item = 0; item < items.size(); ++item) {
    poll_at(item);
    numbers.intern(items[item]);
  }
  Mixture mixture(items.size(), components);
  mixture.shares = model.mixture.shares;
  for (size_t item = 0; item < model.items.size(); ++item) {
    poll_at(item);
    const double* utilities = &model.mixture.utilities[item * components];
    const uint32_t number = numbers.find(model.items[item]);
    if (number != Interner::kAbsent) {
      std::copy_n(utilities, components, &mixture.utility(number, 0));
    } else if (keep_others) {
      mixture.utilities.insert(mixture.utilities.end(), utilities, utilities + components);
    }
  }
  return mixture;
}

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }

}  // namespace

bool has_ballots(const Panel& panel) {
  size_t rows = 0;
  for (const Row row : Rows(panel.words)) {
    poll_at(rows++);
    if (row.form() == Form::ballot) return true;
  }
  return false;
}

size_t Model::island_count() const { return 1 + size_t{*std::max_element(islands.begin(), islands.end())}; }

std::optional<double> Model::bic() const {
  if (!report || !report->log_likelihood) return std::nullopt;
  const size_t parameters = mixture.components() * (items.size() - island_count() + 1) - 1;
  // Uneven weights inflate a chance gain in log-likelihood by the design effect. Dividing by it is Rao and
  // Scott's first-order correction, and the penalty takes the effective sample size.
  const double effect = report->design_effect;
  return static_cast<double>(parameters) * std::log(report->respondents / effect) -
         2 * *report->log_likelihood / effect;
}

double mean_utility(const Mixture& mixture, size_t component) {
  const size_t items = mixture.items();
  long double sum = 0;
  for (size_t item = 0; item < items; ++item) {
    poll_at(item);
    sum += mixture.utility(item, component);
  }
  return static_cast<double>(sum / items);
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
  require(items >= 1 && items <= kMaxItems, "it has ", items, " items, not 1 to ", kMaxItems);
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
  for (size_t k = 0; k < shares.size(); ++k) {
    require(std::abs(mean_utility(model.mixture, k)) <= kCentreMargin, "its utilities do not average 0");
  }
  require(model.islands.size() == items && model.island_count() <= items,
          "its islands do not match its items");
  require((model.appearances.empty() || model.appearances.size() == items) &&
              std::all_of(model.appearances.begin(), model.appearances.end(), is_amount),
          "its appearances do not match its items");
  if (!model.report) return;
  const FitReport& report = *model.report;
  require(is_amount(report.respondents) && report.respondents > 0 && is_amount(report.prior) &&
              is_amount(report.design_effect) && report.design_effect >= 1 &&
              std::isfinite(report.log_likelihood.value_or(0)) &&
              std::max({report.rows_used, report.rows_skipped, report.iterations}) <= INT64_MAX,
          "a figure of its fit is out of range");
}

Mixture mixture_over(const Model& model, const Names& items) { return align(model, items, false); }

Mixture mixture_for(const Model& model, const Summary& summary) {
  return align(model, summary.items, has_ballots(summary.panel));
}

}  // namespace mmnl
