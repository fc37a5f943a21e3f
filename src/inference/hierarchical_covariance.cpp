#include "inference/hierarchical_covariance.h"

#include <Eigen/Dense>

#include "hierarchical/catalogue_posterior.h"
#include "hierarchical/full_posterior.h"
#include "hierarchical/placement.h"
#include "summary/sampling.h"
#include "tastes/alignment.h"

namespace mmnl {
namespace {

using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const ByRows> as_eigen(const std::vector<double>& values, size_t rows) {
  return {values.data(), static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(values.size() / rows)};
}

class SpreadCovariance : public Covariance {
 public:
  SpreadCovariance(const Model& model, Summary rows)
      : Covariance(model, std::move(rows)),
        // It also gives a moderate error to what the rows cannot see.
        precision_(std::max(model.report ? model.report->prior : 0, 1e-4)) {
    const Model directions = directions_of(model);
    spread_ = Aligned(model, &directions, summary, sources()).spread;
  }

 protected:
  Spread spread_;
  double precision_;
};

// The inverse of the sum of people's squared scores (Berndt, Hall, Hall and Hausman 1974). It takes in the
// covariance's own error, which moves the scale of the means.
class FullCovariance final : public SpreadCovariance {
 public:
  FullCovariance(const Model& model, Summary rows) : SpreadCovariance(model, std::move(rows)) {
    constexpr double kMostPersons = 20'000;
    const double fraction = std::min(1.0, kMostPersons / static_cast<double>(summary.panel.persons()));
    Random random = random_stream(0, 0);
    const Panel sample = reweighted(summary.panel, draw_sample(summary.panel.weights, fraction, random));
    Matrix scores = scores_in(sample);
    const auto information = [&](const auto& weight_of) {
      Matrix weighted = scores;
      for (size_t person = 0; person < scores.rows; ++person)
        std::ranges::for_each(std::span(weighted[person], scores.columns),
                              [&](double& score) { score *= weight_of(person) / fraction; });
      Matrix sum = inner_product(weighted, scores);
      // The covariance's prior is worth as many people as there are terms.
      for (size_t cell = 0; cell < sum.rows; ++cell) sum[cell][cell] += prior_of(cell);
      return sum;
    };
    const Matrix bread = matrix_inverse(information([&](size_t person) { return sample.weights[person]; }));
    const Matrix filling = information([&](size_t person) { return sample.variance_weight(person); });
    const size_t cells = parameters.values.size();
    const Matrix sides = bread.slice(0, cells);
    Matrix covariance = inner_product(sides, product(filling, sides));

    // An inverse of so few squares is too large by about persons / (persons - parameters measured).
    // Half of that is left, since errors that are themselves uncertain cover less often.
    double measured = 0;
    for (size_t cell = 0; cell < bread.rows; ++cell) measured += 1 - prior_of(cell) * bread[cell][cell];
    covariance.scale(std::max(0.5, 1 - measured / 2 / (fraction * summary.panel.people())));
    Spectrum spectrum = eigendecompose(covariance);
    for (double& value : spectrum.values) value = std::sqrt(std::max(value, 0.0));
    spectrum.vectors.scale_columns(spectrum.values);
    root_ = as_eigen(spectrum.vectors.values, cells);
  }

  JointErrors errors_of(const Functions& functions) override {
    return {{Eigen::VectorXd::Zero(functions.rows()), functions * root_}};
  }

 private:
  static Matrix matrix_inverse(const Matrix& matrix) {
    Matrix inverse = identity(matrix.rows);
    const auto size = static_cast<Eigen::Index>(matrix.rows);
    Eigen::Map<ByRows> columns(inverse.values.data(), size, size);
    const Eigen::LLT<ByRows> factor(as_eigen(matrix.values, matrix.rows));
    for (Eigen::Index first = 0; first < size; first += 16) {
      poll();
      factor.solveInPlace(columns.middleCols(first, std::min<Eigen::Index>(16, size - first)));
    }
    return inverse;
  }

  [[nodiscard]] double prior_of(size_t cell) const {
    const size_t cells = parameters.values.size();
    if (cell >= cells) return static_cast<double>(spread_.terms());
    return cell < cells - parameters.components() ? precision_ : 0.01;
  }

  // A row for each person: the derivatives by the parameters, then by the whitened covariance's triangle.
  [[nodiscard]] Matrix scores_in(const Panel& panel) const {
    const size_t terms = spread_.terms();
    const size_t components = parameters.components();
    const size_t cells = parameters.values.size();
    const size_t width = cells + terms * (terms + 1) / 2;
    require_memory(static_cast<double>((2 * panel.persons() + 6 * width) * width * sizeof(double)),
                   "the standard errors");
    Matrix covariance = full_covariance(spread_);
    covariance.add(1e-4, identity(terms, std::max(1.0, std::ranges::max(covariance.values))));
    const FullNormals normals(parameters, covariance, kDrawSets);
    const Matrix root = matrix_power(eigendecompose(covariance), -0.5);
    const auto whitening = as_eigen(root.values, terms);
    const Mixture mixture = parameters.mixture();
    Matrix scores(panel.persons(), width);
    integrate_everyone(
        panel, parameters, normals, {kPlacingDraws, kDrawSets, true}, [&](const Placed& placed) {
          double* own = scores[placed.person];
          const std::vector<double> shares = shares_of(mixture, panel, placed.person);
          ByRows scatter = -ByRows::Identity(whitening.rows(), whitening.cols());
          for (size_t k = 0; k < components; ++k) {
            const Deviation& deviation = placed.deviations[k];
            const Eigen::VectorXd mean = whitening * as_eigen(deviation.mean, terms);
            const Eigen::VectorXd gradient = placed.membership[k] * whitening * mean;
            for (size_t term = 0; term < terms; ++term) own[term * components + k] = gradient.data()[term];
            for (size_t trait = 0; trait <= parameters.layout.traits; ++trait) {
              own[(terms + trait) * components + k] =
                  (placed.membership[k] - shares[k]) *
                  (trait < parameters.layout.traits ? panel.trait_of(placed.person, trait) : 1);
            }
            scatter += placed.membership[k] * (mean * mean.transpose() +
                                               whitening * as_eigen(deviation.covariance, terms) * whitening);
          }
          own += cells;
          for (Eigen::Index row = 0; row < scatter.rows(); ++row) {
            for (Eigen::Index column = 0; column <= row; ++column)
              *own++ = scatter(row, column) * (row == column ? std::sqrt(0.5) : 1);
          }
        });
    return scores;
  }

  Eigen::MatrixXd root_;
};

// Each mean's error alone, from the sites, and the shared error of a component's centre along each direction.
// It takes the spread as known.
class CatalogueCovariance final : public SpreadCovariance {
 public:
  CatalogueCovariance(const Model& model, Summary rows) : SpreadCovariance(model, std::move(rows)) {
    if (spread_.is_full()) spread_.own_variances.resize(spread_.terms());
    const Panel& panel = summary.panel;
    const size_t components = parameters.components();
    const auto cells = static_cast<Eigen::Index>(parameters.values.size());
    require_memory(
        static_cast<double>(cells * sizeof(double) * (parts_of(panel) + components * spread_.directions)),
        "the standard errors");
    Eigen::MatrixXd informations = Eigen::MatrixXd::Zero(cells, static_cast<Eigen::Index>(parts_of(panel)));
    const PopulationSums sums = integrate_everyone(
        panel, parameters, CatalogueNormals(parameters, spread_), {DrawLanes::kCount, kDrawSets, true},
        [&](const Placed& placed) {
          double* own = informations.col(static_cast<Eigen::Index>(placed.part)).data();
          for (size_t k = 0; k < components; ++k) {
            for (const Deviation::Seen& seen : placed.deviations[k].seen)
              own[seen.term * components + k] +=
                  panel.weights[placed.person] * placed.membership[k] * seen.kept * seen.curvature;
          }
        });
    Eigen::VectorXd information = informations.rowwise().sum();
    information.tail(std::ssize(sums.diagonal)) = as_eigen(sums.diagonal, sums.diagonal.size());
    const double design_effect = 1 + evidence.counts.unevenness / panel.people();
    variances_ = design_effect * (information.array() + precision_).inverse();
    centres_ = Eigen::MatrixXd::Zero(cells, static_cast<Eigen::Index>(components * spread_.directions));
    for (size_t cell = 0; cell < spread_.terms() * components; ++cell) {
      poll_at(cell);
      const size_t k = cell % components;
      for (size_t row = 0; row < spread_.directions; ++row) {
        centres_(static_cast<Eigen::Index>(cell), static_cast<Eigen::Index>(k * spread_.directions + row)) =
            spread_.of(cell / components)[row] * std::sqrt(design_effect / (1 + sums.members[k]));
      }
    }
  }

  JointErrors errors_of(const Functions& functions) override {
    return {{(functions.cwiseAbs2() * variances_).cwiseSqrt(), functions * centres_}};
  }

 private:
  Eigen::VectorXd variances_;
  Eigen::MatrixXd centres_;
};

}  // namespace

std::unique_ptr<Covariance> hierarchical_covariance(const Model& model, Summary summary) {
  // The summary may have a few terms that the model has not seen.
  const bool is_full =
      model.spread.value().is_full() && summary.panel.items + summary.panel.features <= kMostFullTerms + 8;
  if (is_full) return std::make_unique<FullCovariance>(model, std::move(summary));
  return std::make_unique<CatalogueCovariance>(model, std::move(summary));
}

}  // namespace mmnl
