// The step for a full covariance. In coordinates where the covariance is the identity, let A be the scatter
// of people's posterior means, and B the sum of what their rows took off their variance. The likelihood's
// gradient is (A - B) / 2, and MacKay's (1992) fixed point moves to B^-1/2 A B^-1/2.

#include "hierarchical/full_posterior.h"
#include "hierarchical/learner.h"

namespace mmnl {
namespace {

// A model's covariance is singular where rows cannot see, or for a new item. The fit needs some there.
Matrix first_covariance(const Spread& start, size_t terms) {
  if (start.terms() == 0) return identity(terms);
  Spectrum spectrum = eigendecompose(full_covariance(start));
  const double median = std::max(spectrum.values[terms / 2], 0.01);
  for (double& value : spectrum.values) value = value < median / 100 ? median : value;
  return matrix_power(spectrum, 1);
}

Matrix sandwich(const Matrix& bread, const Matrix& filling) {
  return product(bread, product(filling, bread));
}

class FullLearner final : public Learner {
 public:
  FullLearner(const Panel& panel, Parameters& means, Spread& spread)
      : panel_(panel),
        means_(means),
        spread_(spread),
        terms_(means.layout.items + means.layout.features),
        covariance_(first_covariance(spread, terms_)),
        normals_(means, covariance_, kDrawSets),
        parts_(parts_of(panel), no_sums()) {
    spread = Spread(terms_, terms_);
    spread.loadings = matrix_power(eigendecompose(covariance_), 0.5).values;
  }

  [[nodiscard]] const Normals& normals() const override { return normals_; }

  // The loadings are the covariance's symmetric root.
  void prepare() override {
    Matrix root(terms_, terms_);
    root.values = spread_.loadings;
    covariance_ = product(root, root);
    normals_.set_covariance(covariance_);
  }

  void keep(const Placed& placed) override {
    Sums& sums = parts_[placed.part];
    for (size_t k = 0; k < means_.components(); ++k) {
      const double weight = panel_.weights[placed.person] * placed.membership[k];
      const Deviation& own = placed.deviations[k];
      sums.people[0][k] += weight;
      for (size_t row = 0; row < terms_; ++row) {
        sums.means[k][row] += weight * own.mean[row];
        for (size_t column = 0; column < terms_; ++column) {
          sums.scatter[row][column] += weight * own.mean[row] * own.mean[column];
          sums.covariances[k][row * terms_ + column] += weight * own.covariance[row * terms_ + column];
        }
      }
    }
  }

  double update(Sites& /*sites*/, MeanDerivatives& derivatives) override {
    const size_t components = means_.components();
    Sums sums = no_sums();
    for (Sums& part : parts_) {
      for (const auto matrix : {&Sums::people, &Sums::means, &Sums::covariances, &Sums::scatter})
        (sums.*matrix).add(1, part.*matrix);
      part = no_sums();
    }
    const Spectrum spectrum = eigendecompose(covariance_);
    const Matrix whitening = matrix_power(spectrum, -0.5);
    const Matrix gradients = product(sums.means, normals_.precision());
    Matrix measured(terms_, terms_);
    informations_.clear();
    for (size_t k = 0; k < components; ++k) {
      const double people = sums.people[0][k];
      Matrix left(terms_, terms_);
      std::copy_n(sums.covariances[k], terms_ * terms_, left.values.begin());
      Matrix taken = identity(terms_, people * (1 + 1e-6));
      taken.add(-1, sandwich(whitening, left));
      taken = matrix_power(eigendecompose(taken), 1);
      measured.add(1, taken);
      informations_.push_back(sandwich(whitening, taken));
      for (size_t row = 0; row < terms_; ++row) {
        derivatives.gradient[row * components + k] = gradients[k][row];
        // Marquardt's excess, since the draws' error is all there is along a direction that rows cannot see.
        derivatives.diagonal[row * components + k] = 1.01 * informations_[k][row][row];
        // The means' own step takes this much of the scatter.
        for (size_t column = 0; column < terms_; ++column)
          sums.scatter[row][column] -= sums.means[k][row] * sums.means[k][column] / (people + 1e-9);
      }
    }
    derivatives.add_others = [this](const Buffer<double>& vector, Buffer<double>& sum) {
      add_others(vector, sum);
    };
    return move_covariance(spectrum, sandwich(whitening, sums.scatter), std::move(measured));
  }

 private:
  struct Sums {
    Matrix people;  // these three by component
    Matrix means;
    Matrix covariances;
    Matrix scatter;
  };

  [[nodiscard]] Sums no_sums() const {
    const size_t components = means_.components();
    return {{1, components}, {components, terms_}, {components, terms_ * terms_}, {terms_, terms_}};
  }

  void add_others(const Buffer<double>& vector, Buffer<double>& sum) const {
    const size_t components = means_.components();
    for (size_t cell = 0; cell < terms_ * components; ++cell) {
      const size_t row = cell / components;
      const size_t k = cell % components;
      for (size_t column = 0; column < terms_; ++column)
        sum[cell] += column == row ? 0 : informations_[k][row][column] * vector[column * components + k];
    }
  }

  // The prior is an inverse Wishart's, worth as many people as there are terms, around the multiple of the
  // identity that suits the covariance best. So it evens the variances out, and has no scale of its own but
  // for a wide normal on the spreads, which keeps them finite where nobody contradicts themselves.
  double move_covariance(const Spectrum& spectrum, Matrix scatter, Matrix measured) {
    constexpr double kSpreadPrecision = 0.01;
    const auto people = static_cast<double>(terms_);
    const Matrix& precision = normals_.precision();
    scatter.add(people * static_cast<double>(terms_) / dot(precision, identity(terms_, 1)), precision);
    measured.add(1, identity(terms_, people));
    measured.add(kSpreadPrecision, covariance_);

    const Matrix next = sandwich(matrix_power(eigendecompose(measured), -0.5), scatter);
    Spectrum ratios = eigendecompose(next);
    for (double& ratio : ratios.values) ratio = std::clamp(ratio, 0.25, 4.0);
    Matrix step = matrix_power(ratios, 1);
    Spectrum moved = eigendecompose(sandwich(matrix_power(spectrum, 0.5), step));
    for (double& variance : moved.values) variance = std::clamp(variance, kFaintestVariance, kWidestVariance);
    spread_.loadings = matrix_power(moved, 0.5).values;
    step.add(-1, identity(terms_, 1));
    scatter.add(-1, measured);
    return dot(scatter, step) / 4;
  }

  const Panel& panel_;
  const Parameters& means_;
  Spread& spread_;
  size_t terms_;
  Matrix covariance_;
  FullNormals normals_;
  std::vector<Sums> parts_;
  std::vector<Matrix> informations_;  // about each component's means
};

}  // namespace

std::unique_ptr<Learner> full_learner(const Panel& panel, Parameters& means, Spread& spread) {
  return std::make_unique<FullLearner>(panel, means, spread);
}

}  // namespace mmnl
