#pragma once

#include "hierarchical/hierarchical.h"
#include "hierarchical/sweep.h"

namespace mmnl {

// Past these, a variance changes no prediction.
inline constexpr double kFaintestVariance = 1e-6;
inline constexpr double kWidestVariance = 1000;

// Everybody's sites, which a fit keeps from one pass to the next.
class Sites {
 public:
  Sites(const Panel& panel, const Normals& normals, size_t components);

  Site of(size_t person, size_t component) {
    return {&values_[starts_[person] * components_ + component * (starts_[person + 1] - starts_[person])]};
  }

 private:
  size_t components_;
  std::vector<size_t> starts_{0};
  std::vector<float> values_;
};

// The log-likelihood's derivatives by the means, with people's deviations integrated out. They are laid out
// as the parameters are.
struct MeanDerivatives {
  Buffer<double> gradient;
  Buffer<double> diagonal;  // minus the Hessian's
  // Adds minus the Hessian's other entries, times a vector. Empty where they are left out.
  std::function<void(const Buffer<double>& vector, Buffer<double>& sum)> add_others;
};

// The half of a fit that depends on the form of the covariance: it sums what a pass found, and moves the
// spread.
class Learner {
 public:
  Learner() = default;
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  [[nodiscard]] virtual const Normals& normals() const = 0;
  // What else of the spread gains from momentum, besides its loadings.
  virtual std::span<double> scale() { return {}; }
  // Before a pass, and after any change to the spread.
  virtual void prepare() {}

  // Parts may call it at once.
  virtual void keep(const Placed& placed) = 0;
  // After a pass: moves the spread, fills in the items' and features' derivatives, and returns about how
  // many nats the move gains.
  virtual double update(Sites& sites, MeanDerivatives& derivatives) = 0;
  // After the means have moved too.
  virtual void finish_step() {}
  // After the last step.
  virtual void finish() {}
};

// The means and the spread are the fit's, and change between passes. A spread without terms is given a start.
std::unique_ptr<Learner> full_learner(const Panel& panel, Parameters& means, Spread& spread);
std::unique_ptr<Learner> catalogue_learner(const Panel& panel, Parameters& means, Spread& spread,
                                           const HierarchicalOptions& options);

}  // namespace mmnl
