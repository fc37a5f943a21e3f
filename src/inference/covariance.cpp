#include "inference/covariance.h"

#include "base/interner.h"
#include "fit/refusals.h"
#include "inference/hierarchical_covariance.h"
#include "inference/mixture_covariance.h"

namespace mmnl {
namespace {

// Adds the model's other items to the panel, and returns the number there of each of the model's items.
std::vector<Item> include_items(const Names& items, Summary& summary) {
  Interner known;
  for (size_t item = 0; item < summary.items.size(); ++item) {
    poll_at(item);
    known.intern(summary.items[item]);
  }
  std::vector<Item> numbers(items.size());
  for (size_t item = 0; item < items.size(); ++item) {
    poll_at(item);
    numbers[item] = known.intern(items[item]);
    summary.panel.items = std::max<size_t>(summary.panel.items, numbers[item] + 1);
  }
  return numbers;
}

}  // namespace

Covariance::Covariance(const Model& model, Summary rows)
    : summary(std::move(rows)),
      numbers(include_items(model.items, summary)),
      parameters(parameters_of(model)),
      evidence(summary.panel) {}

std::vector<Item> Covariance::sources() const {
  std::vector<Item> result(summary.panel.items, kUnseenItem);
  for (Item item = 0; item < numbers.size(); ++item) result[numbers[item]] = item;
  return result;
}

Parameters Covariance::parameters_of(const Model& model) const {
  return mixture_over(model, summary, sources());
}

std::unique_ptr<Covariance> covariance_of(const Model& model, Summary summary) {
  require_usable_rows(summary);
  report_progress("standard errors");
  if (model.spread) return hierarchical_covariance(model, std::move(summary));
  return mixture_covariance(model, std::move(summary));
}

void FunctionList::add_form(const LinearForm& form, size_t component, double factor) {
  const Layout& layout = covariance_.parameters.layout;
  const size_t items = covariance_.summary.items.size();
  for (const auto& [row, weight] : form.terms)
    add_cell((row < items ? row : row - items + layout.items) * layout.components + component,
             factor * weight);
}

void FunctionList::add_utility(Item item, size_t component, double factor) {
  const Item number = covariance_.numbers[item];
  if (number < covariance_.summary.items.size()) return add_form(units_.total(number), component, factor);
  add_cell(number * covariance_.parameters.components() + component, factor);
}

Functions FunctionList::functions() const {
  Functions functions(static_cast<Eigen::Index>(count_), std::ssize(covariance_.parameters.values));
  poll();
  functions.setFromTriplets(terms_.begin(), terms_.end());
  return functions;
}

}  // namespace mmnl
