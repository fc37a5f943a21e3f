#include "optimise/prior.h"

#include "base/host.h"
#include "optimise/vectors.h"

namespace mmnl {
namespace {

size_t items_per_task(size_t components) { return 8192 / components; }

}  // namespace

std::vector<double> item_means(const Parameters& parameters) {
  const size_t components = parameters.components();
  std::vector<double> means(parameters.layout.items);
  for (size_t item = 0; item < means.size(); ++item) {
    poll_at(item);
    const double* own = &parameters.values[item * components];
    means[item] = std::reduce(own, own + components) / static_cast<double>(components);
  }
  return means;
}

Prior::Prior(double precision, const std::optional<Hyperparameters>& learned, const Evidence& evidence)
    : precision_(learned ? kDefaultPrior : precision),
      islands_(&evidence.islands),
      learned_(learned),
      likeness_(learned ? std::make_shared<Likeness>(evidence) : nullptr) {}

Prior Prior::ready_to_learn(const Evidence& evidence, size_t components) const {
  Prior prior(precision_, hyperparameters(components), evidence);
  // A trend that was shrunk away before it was seen would never be learned.
  if (prior.likeness_->has_neighbourhoods()) prior.learned_->neighbours = 1;
  return prior;
}

// At the end of a ladder all of an item's neighbours lie on one side, so its noise is an outlier. Here its
// standard deviation is at least half its root mean square distance from them. As under Student's t, the
// prior's pull then fades with distance, and renewing the weights is iteratively reweighted least squares.
void Prior::adapt_to(const Parameters& fitted) {
  weights_.reset();
  if (!learned_ || learned_->neighbours == 0 || !likeness_->has_neighbourhoods()) return;
  std::vector<double> weights = likeness_->squared_distances(item_means(fitted));
  const double scale = learned_->precision * std::pow(learned_->neighbours / 2, 2);
  for (double& weight : weights) weight = 1 / std::max(1.0, scale * weight);
  weights_ = std::make_shared<std::vector<double>>(std::move(weights));
}

std::vector<double> Prior::residuals(const std::vector<double>& means) const {
  std::vector<double> result = means;
  const Slice all{0, means.size()};
  all(result) -= learned_->popularity * all(likeness_->log_appearances) +
                 learned_->curvature * all(likeness_->upper_squares);
  if (learned_->neighbours != 0) all(result) -= learned_->neighbours * all(likeness_->neighbours_mean(means));
  // Each island has its own constant, by weighted least squares.
  std::vector<Eigen::Array2d> sums(islands_->count, Eigen::Array2d::Zero());
  for (size_t item = 0; item < result.size(); ++item) {
    poll_at(item);
    sums[islands_->of_item[item]] += weight_of(item) * Eigen::Array2d(result[item], 1);
  }
  for (Eigen::Array2d& sum : sums) sum[0] /= sum[1];
  for (size_t item = 0; item < result.size(); ++item) result[item] -= sums[islands_->of_item[item]][0];
  return result;
}

double Prior::add_gradient(const Parameters& parameters, Buffer<double>& gradient, double factor) const {
  const size_t components = parameters.components();
  const size_t first = learned_ ? parameters[Block::utilities].size() : 0;
  double squares = sum_slices(gradient.size() - components - first, [&](Slice part) {
    const Slice of{first + part.begin, first + part.end};
    of(gradient) -= factor * precision_ * of(parameters.values);
    return precision_ * of(parameters.values).square().sum();
  });
  if (!learned_) return -squares / 2;

  const std::vector<double> means = item_means(parameters);
  std::vector<double> pulls = residuals(means);
  const Slice all{0, means.size()};
  squares += learned_->precision *
             (weights_ ? (all(pulls).square() * all(*weights_)).sum() : all(pulls).square().sum());
  if (weights_) all(pulls) *= all(*weights_);
  if (learned_->neighbours != 0) {
    all(pulls) -= learned_->neighbours * all(likeness_->transposed_mean(pulls));
    centre(pulls);
  }
  const double of_mean = factor * learned_->precision / static_cast<double>(components);
  const double of_deviation = factor * learned_->deviation_precision;
  const auto add_items = [&](Slice items) {
    double sum = 0;
    for (size_t item = items.begin; item < items.end; ++item) {
      for (size_t cell = item * components; cell < (item + 1) * components; ++cell) {
        const double deviation = parameters.values[cell] - means[item];
        gradient[cell] -= of_mean * pulls[item] + of_deviation * deviation;
        sum += deviation * deviation;
      }
    }
    return sum;
  };
  return -(squares +
           learned_->deviation_precision * sum_slices(means.size(), add_items, items_per_task(components))) /
         2;
}

void Prior::precondition(const Layout& layout, const Buffer<double>& diagonal, Buffer<double>& vector) const {
  const size_t components = layout.components;
  const Hyperparameters own = hyperparameters(components);
  // An item's components have a diagonal precision plus `coupling` in every cell, for Sherman and Morrison.
  const auto size = static_cast<double>(components);
  const double of_mean = own.precision / (size * size);
  const double of_deviations = own.deviation_precision / size;
  const bool is_coupled = weights_ || own.precision != size * own.deviation_precision;
  const auto divide_items = [&](Slice items) {
    Eigen::ArrayXd inverses((items.end - items.begin) * components);
    const Slice of{items.begin * components, items.end * components};
    of(vector) *= inverses = (of(diagonal) + own.deviation_precision).inverse();
    for (size_t item = items.begin; is_coupled && item < items.end; ++item) {
      const double coupling = of_mean * weight_of(item) - of_deviations;
      double* values = &vector[item * components];
      const double* inverse = inverses.data() + (item - items.begin) * components;
      const double shift = coupling * std::reduce(values, values + components) /
                           (1 + coupling * std::reduce(inverse, inverse + components));
      for (size_t k = 0; k < components; ++k) values[k] -= shift * inverse[k];
    }
    return 0.0;
  };
  sum_slices(layout.items, divide_items, items_per_task(components));
  const Slice shares{layout.size() - components, layout.size()};
  const Slice others{layout.items * components, shares.begin};
  others(vector) /= others(diagonal) + precision_;
  shares(vector) /= shares(diagonal);
}

}  // namespace mmnl
