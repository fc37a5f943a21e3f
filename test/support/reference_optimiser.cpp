#include "support/reference_optimiser.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

namespace mmnl::test {
namespace {

// The utilities, then the logs of the shares up to a constant.
using Parameters = std::vector<double>;

double dot(const Parameters& a, const Parameters& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Parameters plus(Parameters a, double factor, const Parameters& b) {
  for (size_t index = 0; index < a.size(); ++index) a[index] += factor * b[index];
  return a;
}

// Turns logs into probabilities, and returns the log of their sum.
double normalise_logs(std::vector<double>& logs) {
  const double top = *std::max_element(logs.begin(), logs.end());
  double sum = 0;
  for (double& value : logs) sum += value = std::exp(value - top);
  for (double& value : logs) value /= sum;
  return top + std::log(sum);
}

class PlainObjective {
 public:
  PlainObjective(const Panel& panel, size_t components, double prior)
      : panel_(panel), components_(components), prior_(prior) {}

  [[nodiscard]] Mixture mixture_at(const Parameters& point) const {
    Mixture mixture;
    mixture.utilities.assign(point.begin(), point.end() - static_cast<ptrdiff_t>(components_));
    mixture.shares.assign(point.end() - static_cast<ptrdiff_t>(components_), point.end());
    normalise_logs(mixture.shares);
    return mixture;
  }

  double evaluate(const Parameters& point, Parameters& gradient) {
    const Mixture mixture = mixture_at(point);
    gradient.assign(point.size(), 0);
    expected.assign(point.size(), prior_);
    weights_.resize(mixture.utilities.size());
    double value = 0;
    for (size_t cell = 0; cell < weights_.size(); ++cell) {
      weights_[cell] = std::exp(point[cell]);
      value -= prior_ / 2 * point[cell] * point[cell];
      gradient[cell] = -prior_ * point[cell];
    }
    std::vector<double> membership(components_);
    for (size_t person = 0; person < panel_.persons(); ++person) {
      for (size_t k = 0; k < components_; ++k) {
        membership[k] = std::log(mixture.shares[k]) + log_likelihood(person, k);
      }
      value += panel_.weights[person] * normalise_logs(membership);
      for (size_t k = 0; k < components_; ++k) {
        const double members = panel_.weights[person] * membership[k];
        gradient[weights_.size() + k] += members - panel_.weights[person] * mixture.shares[k];
        expected[weights_.size() + k] += members;
        if (membership[k] < 1e-9) continue;
        for_each_pick(person, k, [&](std::span<const Item> offer, Item picked, double total, double times) {
          gradient[picked * components_ + k] += members * times;
          for (const Item item : offer) {
            const double picks = members * times / total * weights_[item * components_ + k];
            gradient[item * components_ + k] -= picks;
            expected[item * components_ + k] += picks * (1 - weights_[item * components_ + k] / total);
          }
        });
      }
    }
    return value;
  }

  Parameters
      expected;  // the variance of each item's picks, and each component's members: the curvature's scale

 private:
  [[nodiscard]] double log_likelihood(size_t person, size_t k) const {
    double sum = 0;
    double product = 1;
    for_each_pick(person, k, [&](std::span<const Item> /*offer*/, Item picked, double total, double times) {
      const double chance = weights_[picked * components_ + k] / total;
      if (times == 1 && product > 1e-100) {
        product *= chance;
      } else {
        sum += times * std::log(chance);
      }
    });
    return sum + std::log(product);
  }

  template <class Visit>
  void for_each_pick(size_t person, size_t k, const Visit& visit) const {
    for (const Row row : panel_.rows_of(person)) {
      const bool is_match = row.form() == Form::match;
      for (size_t place = 0; place < (is_match ? 2 : row.picks()); ++place) {
        const std::span<const Item> offer = row.items().subspan(is_match ? 0 : place);
        double total = 0;
        for (const Item item : offer) total += weights_[item * components_ + k];
        const double part = !is_match ? 1 : place == 0 ? row.value() : 1 - row.value();
        visit(offer, row.items()[place], total, part * row.times());
      }
    }
  }

  const Panel& panel_;
  size_t components_;
  double prior_;
  std::vector<double> weights_;
};

Parameters parameters_of(const Mixture& mixture) {
  Parameters point = mixture.utilities;
  for (const double share : mixture.shares) point.push_back(std::log(share));
  return point;
}

using History = std::deque<std::pair<Parameters, Parameters>>;  // steps, and the gradient's fall along each

Parameters quasi_newton_step(Parameters step, const History& history, const Parameters& scale) {
  std::vector<double> amounts(history.size());
  for (size_t index = history.size(); index-- > 0;) {
    const auto& [moved, fall] = history[index];
    amounts[index] = dot(moved, step) / dot(moved, fall);
    step = plus(std::move(step), -amounts[index], fall);
  }
  for (size_t index = 0; index < step.size(); ++index) step[index] /= scale[index];
  for (size_t index = 0; index < history.size(); ++index) {
    const auto& [moved, fall] = history[index];
    const double amount = amounts[index] - dot(fall, step) / dot(moved, fall);
    step = plus(std::move(step), amount, moved);
  }
  return step;
}

}  // namespace

double reference_objective(const Panel& panel, const Mixture& mixture, double prior) {
  Parameters gradient;
  return PlainObjective(panel, mixture.components(), prior).evaluate(parameters_of(mixture), gradient);
}

Mixture reference_optimum(const Panel& panel, const Mixture& start, double prior, double tolerance) {
  PlainObjective objective(panel, start.components(), prior);
  Parameters point = parameters_of(start);
  Parameters gradient;
  std::vector<double> values{objective.evaluate(point, gradient)};
  History history;
  while (values.size() <= 4 ||
         values.back() - values[values.size() - 5] > tolerance * std::abs(values.back())) {
    Parameters step = quasi_newton_step(gradient, history, objective.expected);
    Parameters next_gradient;
    double value = objective.evaluate(plus(point, 1, step), next_gradient);
    for (int halvings = 0; !(value >= values.back()); ++halvings) {
      if (halvings == 10) return objective.mixture_at(point);
      step = plus(step, -0.5, step);
      value = objective.evaluate(plus(point, 1, step), next_gradient);
    }
    point = plus(std::move(point), 1, step);
    Parameters fall = plus(gradient, -1, next_gradient);
    if (dot(step, fall) > 0) history.emplace_back(std::move(step), std::move(fall));
    if (history.size() > 10) history.pop_front();
    gradient = std::move(next_gradient);
    values.push_back(value);
  }
  return objective.mixture_at(point);
}

}  // namespace mmnl::test
