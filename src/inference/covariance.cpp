#include "inference/covariance.h"

#include "base/interner.h"
#include "fit/fit.h"
#include "fit/refusals.h"
#include "inference/sandwich.h"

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

std::vector<Item> sources_of(const std::vector<Item>& numbers, size_t items) {
  std::vector<Item> sources(items, kUnseenItem);
  for (Item item = 0; item < numbers.size(); ++item) sources[numbers[item]] = item;
  return sources;
}

Prior prior_of(const Model& model, const Evidence& evidence) {
  if (!model.report) return {kDefaultPrior, evidence.islands};
  return {checked_prior(model.report->prior), model.report->learned, evidence};
}

class MixtureCovariance final : public Covariance {
 public:
  MixtureCovariance(const Model& model, Summary rows)
      : Covariance(model, std::move(rows)),
        data_(summary.panel),
        information_(data_, evidence, parameters, prior_of(model, evidence)),
        sandwich_(information_, evidence.pass_cost()) {}

  JointErrors errors_of(const Functions& functions) override {
    JointErrors errors = sandwich_.errors_of(functions);
    if (parameters.components() > 1 && remarks.empty() && sandwich_.is_at_saddle()) {
      remarks.push_back({Remark::Level::warning,
                         "the model is not a clear optimum for this summary, so its errors are rough",
                         {},
                         "Pass the summary that the model was fitted to, with method => 'likelihood', or fit "
                         "fewer components."});
    }
    return errors;
  }

 private:
  PanelLikelihood data_;
  Information information_;
  Sandwich sandwich_;
};

}  // namespace

Covariance::Covariance(const Model& model, Summary rows)
    : summary(std::move(rows)),
      numbers(include_items(model.items, summary)),
      parameters(mixture_over(model, summary, sources_of(numbers, summary.panel.items))),
      evidence(summary.panel) {}

std::unique_ptr<Covariance> covariance_of(const Model& model, Summary summary) {
  require_usable_rows(summary);
  report_progress("standard errors");
  return std::make_unique<MixtureCovariance>(model, std::move(summary));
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
  functions.setFromTriplets(terms_.begin(), terms_.end());
  return functions;
}

}  // namespace mmnl
