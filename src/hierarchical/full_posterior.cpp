#include "hierarchical/full_posterior.h"

#include <cmath>

#include "base/vectorised.h"
#include "hierarchical/draw_likelihood.h"
#include "hierarchical/triangular.h"

namespace mmnl {
namespace {

// Floats carry the draws, so no direction may be narrower than this part of the widest, in variance.
constexpr double kNarrowest = 1e-6;

// A Hessian needs more pairs of draws than there are terms.
size_t blocks_for(size_t draws, size_t terms) {
  return (std::max(draws, 5 * terms / 2) + DrawLanes::kCount - 1) / DrawLanes::kCount;
}

}  // namespace

class FullNormals::Person final : public Posterior {
  using V = DrawBlock;

 public:
  explicit Person(const FullNormals& normals)
      : normals_(normals), size_(normals.size_), factor_(size_), centre_(size_), step_(size_) {
    deviation.mean.resize(size_);
    deviation.covariance.resize(size_ * size_);
  }

  size_t meet(std::span<const Word> rows) override {
    rows_ = {rows, normals_.means_.layout.items, normals_.means_.layout.features};
    return Site::kSteering + size_ * (size_ + 3) / 2;
  }

  Refined refine(size_t component, Site site, size_t set) override {
    Refined refined{};
    vectorised([&] {
      place(component, site);
      const size_t blocks = normals_.balanced_.blocks();
      sample(normals_.balanced_, set, 1, true);
      V bound{};
      for (size_t block = 0; block < blocks; ++block) bound += logs_[block];
      refined.bound = sum_of_lanes(bound) / static_cast<double>(blocks * DrawLanes::kCount);
      refined.gain = move(site, blocks);
    });
    return refined;
  }

  double integrate(size_t component, Site site, const Draws& draws, size_t set) override {
    // A logit's posterior has longer tails than its variational normal.
    constexpr float kWidening = 1.1F;
    double log_likelihood = 0;
    vectorised([&] {
      place(component, site);
      sample(draws, set, kWidening, wants_moments);
      log_likelihood = normalise_weights(logs_, draws.blocks());
      if (wants_moments) take_moments(draws.blocks());
    });
    return log_likelihood;
  }

  void describe(size_t component, Site site) override {
    vectorised([&] {
      place(component, site);
      factor_.invert<DrawLanes>(spare_.hold<DrawLanes>(2 * size_), deviation.covariance.data());
    });
  }

 private:
  // The site's posterior: its precision's factor, its centre, and that less the component's mean.
  void place(size_t component, Site site) {
    component_ = component;
    for (int halvings = 0;; ++halvings) {
      const float* hessian = site.quadratic() + size_;
      for (size_t row = 0; row < size_; ++row) {
        centre_[row] = normals_.spread_ == nullptr ? normals_.means_.at(row, component) : 0;
        deviation.mean[row] = site.quadratic()[row];
        for (size_t column = 0; column <= row; ++column) {
          const double curvature = *hessian++;
          factor_.at(row, column) = curvature + normals_.precision_[row][column];
          deviation.mean[row] -= curvature * centre_[column];
          if (column < row) deviation.mean[column] -= curvature * centre_[row];
        }
      }
      if (factor_.factorise()) break;
      // Few draws can leave a Hessian indefinite. Forgetting it by halves ends at the prior.
      constexpr int kMostHalvings = 20;
      if (halvings > kMostHalvings) refuse_unbounded_tastes();
      for (float& value : std::span(site.quadratic(), hessian - site.quadratic()))
        value = halvings < kMostHalvings ? value / 2 : 0;
    }
    factor_.solve(deviation.mean.data());
    for (size_t term = 0; term < size_; ++term) centre_[term] += deviation.mean[term];
  }

  // For each draw: the log of its weight; its offset from the centre, and the precision times that; and the
  // gradient that the site fails to predict there.
  void sample(const Draws& draws, size_t set, float widening, bool with_gradients) {
    const size_t cells = draws.blocks() * size_;
    offsets_ = samples_.hold<DrawLanes>(3 * cells + draws.blocks());
    pulls_ = offsets_ + cells;
    misses_ = pulls_ + cells;
    logs_ = misses_ + cells;
    V* taste = spare_.hold<DrawLanes>(2 * size_);
    V* away = taste + size_;
    const auto constant = static_cast<float>(static_cast<double>(size_) * std::log(widening) -
                                             factor_.log_determinant() - normals_.log_determinant_ / 2);
    for (size_t block = 0, first = 0; block < draws.blocks(); ++block, first += size_) {
      const V* draw = draws.block(set, block);
      V squares{};
      for (size_t term = 0; term < size_; ++term) {
        squares += draw[term] * draw[term];
        pulls_[first + term] = offsets_[first + term] = widening * draw[term];
      }
      factor_.divide_transposed(offsets_ + first);
      for (size_t term = 0; term < size_; ++term) {
        taste[term] = offsets_[first + term] + static_cast<float>(centre_[term]);
        away[term] = offsets_[first + term] + static_cast<float>(deviation.mean[term]);
      }
      evaluate(taste, logs_ + block, with_gradients ? misses_ + first : nullptr);
      if (with_gradients) factor_.multiply(pulls_ + first);
      for (size_t row = 0; row < size_; ++row) {
        V of_prior{};
        for (size_t column = 0; column < size_; ++column)
          of_prior += normals_.short_precision_[row * size_ + column] * away[column];
        squares -= of_prior * away[row];
        if (with_gradients) misses_[first + row] += pulls_[first + row] - of_prior;
      }
      logs_[block] += squares / 2 + constant;
    }
  }

  void evaluate(const V* point, V* log_likelihood, V* gradients) {
    const Spread* spread = normals_.spread_;
    if (spread == nullptr) return likelihood_.evaluate(rows_, point, log_likelihood, gradients, nullptr);
    V* tastes = of_terms_.hold<DrawLanes>(2 * rows_.terms());
    V* by_terms = gradients == nullptr ? nullptr : tastes + rows_.terms();
    for (size_t term = 0; term < rows_.terms(); ++term) {
      poll_at(term);
      V sum = DrawLanes::all(static_cast<float>(normals_.means_.at(term, component_)));
      for (size_t row = 0; row < size_; ++row) sum += normals_.loadings_[term * size_ + row] * point[row];
      tastes[term] = sum;
    }
    likelihood_.evaluate(rows_, tastes, log_likelihood, by_terms, nullptr);
    for (size_t row = 0; gradients != nullptr && row < size_; ++row) {
      V sum{};
      for (size_t term = 0; term < rows_.terms(); ++term)
        sum += normals_.loadings_[term * size_ + row] * by_terms[term];
      gradients[row] = sum;
    }
  }

  // The sum over the draws of a_row b_column + a_column b_row.
  [[nodiscard]] double crossed(const V* a, const V* b, size_t row, size_t column, size_t blocks) const {
    V sum{};
    for (size_t first = 0; first < blocks * size_; first += size_)
      sum += a[first + row] * b[first + column] + a[first + column] * b[first + row];
    return sum_of_lanes(sum);
  }

  // By Stein's lemma, the expected Hessian is the regression of the gradient on the draws.
  double move(Site site, size_t blocks) {
    const auto count = static_cast<double>(blocks * DrawLanes::kCount);
    for (size_t term = 0; term < size_; ++term) {
      V sum{};
      for (size_t block = 0; block < blocks; ++block) sum += misses_[block * size_ + term];
      step_[term] = sum_of_lanes(sum) / count;
    }
    factor_.divide((scaled_ = step_).data());
    double gain = 0;
    for (size_t term = 0; term < size_; ++term) gain += scaled_[term] * scaled_[term] / 2;

    const double part = site.damping(gain);
    float* hessian = site.quadratic() + size_;
    for (size_t row = 0; row < size_; ++row) {
      for (size_t column = 0; column <= row; ++column) {
        const double change = -crossed(misses_, pulls_, row, column, blocks) / (2 * count);
        *hessian++ += static_cast<float>(part * change);
        step_[row] += change * centre_[column];
        if (column < row) step_[column] += change * centre_[row];
      }
    }
    for (size_t term = 0; term < size_; ++term)
      site.quadratic()[term] += static_cast<float>(part * step_[term]);
    return gain;
  }

  // The log posterior's gradient has known moments, so it is a control variate (Mira, Solgi and Imparato
  // 2013): only what the site misses is left to the draws.
  void take_moments(size_t blocks) {
    V* sums = spare_.hold<DrawLanes>(2 * size_);
    factor_.invert<DrawLanes>(sums, deviation.covariance.data());
    std::fill_n(sums, 2 * size_, V{});
    for (size_t block = 0, first = 0; block < blocks; ++block, first += size_) {
      factor_.solve(misses_ + first);
      for (size_t term = 0; term < size_; ++term) {
        sums[term] += misses_[first + term] *= logs_[block];
        sums[size_ + term] += offsets_[first + term] * logs_[block];
      }
    }
    for (size_t row = 0; row < size_; ++row) {
      deviation.mean[row] += step_[row] = sum_of_lanes(sums[row]);
      centre_[row] = sum_of_lanes(sums[size_ + row]);
      for (size_t column = 0; column <= row; ++column) {
        const double of_means = step_[row] * centre_[column] + step_[column] * centre_[row];
        deviation.covariance[column * size_ + row] = deviation.covariance[row * size_ + column] +=
            (crossed(misses_, offsets_, row, column, blocks) - of_means) / 2;
      }
    }
  }

  const FullNormals& normals_;
  size_t size_;
  size_t component_ = 0;
  OwnRows rows_;
  Triangular factor_;
  std::vector<double> centre_;
  std::vector<double> step_;
  std::vector<double> scaled_;
  DrawLikelihood likelihood_;
  LaneMemory samples_;
  LaneMemory spare_;
  LaneMemory of_terms_;
  V* offsets_ = nullptr;
  V* pulls_ = nullptr;
  V* misses_ = nullptr;
  V* logs_ = nullptr;
};

FullNormals::FullNormals(const Parameters& means, const Matrix& covariance, size_t sets)
    : means_(means),
      size_(covariance.rows),
      balanced_(Draws::Kind::balanced, size_, blocks_for(16, size_), sets) {
  set_covariance(covariance);
}

FullNormals::FullNormals(const Parameters& means, const Spread& spread, size_t sets)
    : FullNormals(means, identity(spread.directions), sets) {
  spread_ = &spread;
  loadings_.assign(spread.loadings.begin(), spread.loadings.end());
}

void FullNormals::set_covariance(const Matrix& covariance) {
  const Spectrum spectrum = eigendecompose(covariance);
  precision_ = matrix_power(spectrum, -1);
  short_precision_.assign(precision_.values.begin(), precision_.values.end());
  log_determinant_ = 0;
  for (const double value : spectrum.values)
    log_determinant_ += std::log(std::max(value, kNarrowest * spectrum.values[0]));
}

std::unique_ptr<Posterior> FullNormals::posterior() const { return std::make_unique<Person>(*this); }

Draws FullNormals::draws(size_t count, size_t sets) const {
  return {Draws::Kind::unbiased, size_, blocks_for(count, size_), sets};
}

Matrix full_covariance(const Spread& spread) {
  Matrix covariance(spread.terms(), spread.terms());
  for (size_t row = 0; row < covariance.rows; ++row) {
    for (size_t column = 0; column < covariance.rows; ++column)
      covariance[row][column] = spread.covariance(row, column);
  }
  return covariance;
}

Matrix identity(size_t size, double value) {
  Matrix matrix(size, size);
  for (size_t row = 0; row < size; ++row) matrix[row][row] = value;
  return matrix;
}

Matrix matrix_power(const Spectrum& spectrum, double exponent) {
  std::vector<double> powers;
  for (const double value : spectrum.values)
    powers.push_back(std::pow(std::max(value, kNarrowest * spectrum.values[0]), exponent));
  Matrix scaled = spectrum.vectors;
  scaled.scale_columns(powers);
  return product(scaled, transposed(spectrum.vectors));
}

}  // namespace mmnl
