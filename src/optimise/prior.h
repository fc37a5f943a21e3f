#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "kernel/likelihood.h"
#include "model/hyperparameters.h"
#include "model/parameters.h"
#include "summary/likeness.h"

namespace mmnl {

// A normal prior on every parameter but the log shares. Vectors are laid out as the parameters are. Copies
// are cheap.
class Prior {
 public:
  // This precision, around 0, on each parameter alone.
  Prior(double precision, const Islands& islands) : precision_(precision), islands_(&islands) {}
  // The same, unless the utilities have a learned prior. The other parameters then take the default.
  Prior(double precision, const std::optional<Hyperparameters>& learned, const Evidence& evidence);

  // The learned prior to start from: as wide as this fixed one, and blind to any trend along a ladder.
  [[nodiscard]] Prior ready_to_learn(const Evidence& evidence, size_t components) const;

  // A learned prior's noise is wider for an item that stands far from its neighbours. This takes those
  // distances from a fit. They then stay fixed, so that the prior is normal, until learn() renews them.
  void adapt_to(const Parameters& fitted);

  [[nodiscard]] double precision_of_coefficients() const { return precision_; }
  [[nodiscard]] const std::optional<Hyperparameters>& learned() const { return learned_; }
  [[nodiscard]] Hyperparameters hyperparameters(size_t components) const {
    return learned_.value_or(Hyperparameters{precision_ * static_cast<double>(components), precision_});
  }

  // Adds `factor` times the log density's gradient, and returns the log density, up to a constant.
  double add_gradient(const Parameters& parameters, Buffer<double>& gradient, double factor = 1) const;
  // Divides the vector by the data's diagonal plus the prior's precision within each row.
  void precondition(const Layout& layout, const Buffer<double>& diagonal, Buffer<double>& vector) const;
  // Among the shifts that the likelihood cannot see, takes the one that the prior likes best.
  void centre(std::span<double> utilities) const { islands_->centre(utilities); }

  // A learned prior moves towards the maximum of the marginal likelihood, given the objective's gradient and
  // the data's statistics near its maximum. Returns about how many nats that gains.
  double learn(const Parameters& parameters, const Buffer<double>& gradient, const Statistics& data);

 private:
  // What the learned prior does not expect of the items' means.
  [[nodiscard]] std::vector<double> residuals(const std::vector<double>& means) const;
  [[nodiscard]] double weight_of(size_t item) const { return weights_ ? (*weights_)[item] : 1; }

  double precision_;
  const Islands* islands_;
  std::optional<Hyperparameters> learned_;
  std::shared_ptr<const Likeness> likeness_;
  // The part of the noise's precision that each item keeps. Without neighbours, all of it.
  std::shared_ptr<const std::vector<double>> weights_;
  std::array<double, 5> last_move_{};  // that learn() aimed at
  double pace_ = 1;                    // the part of it that was taken
};

// Each item's mean utility over the components.
std::vector<double> item_means(const Parameters& parameters);

// Whether there are enough items to learn a prior from.
inline bool can_learn_prior(const Islands& islands) { return islands.of_item.size() >= islands.count + 7; }

}  // namespace mmnl
