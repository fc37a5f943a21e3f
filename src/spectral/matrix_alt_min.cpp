#include "spectral/matrix_alt_min.h"

#include <algorithm>
#include <cmath>

#include "spectral/lanczos.h"

namespace mmnl {
namespace {

bool last_is_clear(const Moments& moments, const Spectrum& spectrum) {
  constexpr double kRounding = 1e-6;
  return spectrum.values.back() > std::max(moments.noise(spectrum), kRounding * std::abs(spectrum.values[0]));
}

// Of factor factor'.
Spectrum spectrum_of(const Matrix& factor) {
  Spectrum spectrum = eigendecompose(inner_product(factor, factor));
  std::vector<double> scales;
  for (const double value : spectrum.values) scales.push_back(value > 0 ? 1 / std::sqrt(value) : 0);
  spectrum.vectors.scale_columns(scales);
  spectrum.vectors = product(factor, spectrum.vectors);
  return spectrum;
}

// Fits M2 = F F' to the seen entries, one column more at a time.
class Completion {
 public:
  Completion(const Moments& moments, const SpectralEffort& effort, Random& random)
      : moments_(moments), effort_(effort), random_(random), factor_(moments.dimension(), 0) {
    find_unexplained();
  }

  [[nodiscard]] Spectrum spectrum() const { return spectrum_of(factor_); }

  // The fit so far, and after it the strongest direction that it leaves unexplained.
  [[nodiscard]] Spectrum with_unexplained() const {
    Spectrum both = spectrum();
    both.vectors = beside(both.vectors, unexplained_.vectors);
    both.values.push_back(unexplained_.values[0]);
    return both;
  }

  // Left alone, least squares would grow columns that hide in the gaps. A penalty on the trace stops that. It
  // falls for as long as that explains more: to a fraction of the noise, and to nothing on exact moments.
  void add_column() {
    constexpr int kMaxRounds = 12;
    Matrix column = unexplained_.vectors;
    column.scale(std::sqrt(unexplained_.values[0]));
    factor_ = beside(factor_, column);
    penalty_ = unexplained_.values[0];
    for (int round = 0; round < kMaxRounds; ++round) {
      const double before = unexplained_.values[0];
      penalty_ = kPenalty * std::min(penalty_, before);
      alternate(penalty_);
      find_unexplained();
      if (!(unexplained_.values[0] > 0 && unexplained_.values[0] < 0.7 * before)) break;
    }
  }

  // Lifts most of the penalty, now that the columns are in place.
  void polish() {
    if (factor_.columns > 0) alternate(std::min(penalty_, kPenalty / 10 * std::abs(unexplained_.values[0])));
  }

 private:
  static constexpr double kPenalty = 0.2;

  void find_unexplained() {
    const auto residual = [&](const Matrix& vectors) {
      Matrix image = moments_.second(vectors);
      image.add(-1, moments_.covered_second(factor_, factor_, vectors));
      return image;
    };
    SpectralEffort effort = effort_;
    effort.tolerance = 0.01;
    unexplained_ = leading_eigenvectors(residual, moments_.dimension(), 1, effort, random_);
  }

  // The squared error of the seen entries, but for a constant, and the penalty.
  [[nodiscard]] double loss(const Matrix& factor, double penalty) const {
    return dot(factor, moments_.covered_second(factor, factor, factor)) -
           2 * dot(factor, moments_.second(factor)) + 2 * penalty * dot(factor, factor);
  }

  // Each step solves for the left factor with the right one fixed. M2 is symmetric, so both then move half of
  // the way there, with momentum, or less far if the loss would rise.
  void alternate(double penalty) {
    constexpr double kRoughly = 0.1;
    double present = loss(factor_, penalty);
    Matrix last_change(factor_.rows, factor_.columns);
    double streak = 0;
    const auto normal_equations = [&](const Matrix& left) {
      Matrix image = moments_.covered_second(left, factor_, factor_);
      image.add(penalty, left);
      return image;
    };
    for (size_t step = 0; step < effort_.steps; ++step) {
      Matrix descent = moments_.second(factor_);
      descent.add(-1, normal_equations(factor_));
      const Matrix move =
          solve_positive(normal_equations, descent, Matrix(factor_.rows, factor_.columns), kRoughly);
      if (dot(move, descent) <= effort_.tolerance * penalty * penalty) return;
      const auto try_step = [&](double length, double momentum) {
        Matrix change = last_change;
        change.scale(momentum);
        change.add(length, move);
        Matrix trial = factor_;
        trial.add(1, change);
        const double value = loss(trial, penalty);
        if (!(value < present)) return false;
        present = value;
        factor_ = std::move(trial);
        last_change = std::move(change);
        return true;
      };
      ++streak;
      if (try_step(0.5, streak / (streak + 3))) continue;
      streak = 0;
      for (int halvings = 1; !try_step(std::ldexp(1.0, -halvings), 0); ++halvings) {
        if (halvings == 10) return;
      }
    }
  }

  const Moments& moments_;
  const SpectralEffort& effort_;
  Random& random_;
  Matrix factor_;
  Spectrum unexplained_;
  double penalty_ = 0;
};

}  // namespace

Spectrum matrix_alt_min(const Moments& moments, size_t rank, const SpectralEffort& effort, Random& random) {
  if (moments.has_gaps()) {
    Completion completion(moments, effort, random);
    for (size_t found = 0; found < rank && last_is_clear(moments, completion.with_unexplained()); ++found) {
      completion.add_column();
    }
    completion.polish();
    return completion.spectrum();
  }
  // With every entry seen, the alternation is power iteration, and Lanczos reaches its limit sooner.
  const Spectrum fit = leading_eigenvectors([&](const Matrix& basis) { return moments.second(basis); },
                                            moments.dimension(), rank, effort, random);
  while (rank > 0 && !last_is_clear(moments, fit.leading(rank))) --rank;
  return fit.leading(rank);
}

}  // namespace mmnl
