#include "hierarchical/catalogue_posterior.h"

#include <numeric>

#include "base/pacer.h"
#include "base/vectorised.h"
#include "hierarchical/draw_likelihood.h"
#include "hierarchical/triangular.h"
#include "summary/row_order.h"

namespace mmnl {
namespace {

// A person can have any number of terms, so they take turns through this many dimensions of draws.
constexpr size_t kDrawnDimensions = 1021;

}  // namespace

class CatalogueNormals::Person final : public Posterior {
  using V = DrawBlock;
  using Seen = Deviation::Seen;

 public:
  explicit Person(const CatalogueNormals& normals)
      : normals_(normals),
        spread_(normals.spread_),
        rank_(spread_.directions),
        numbers_(normals.means_.layout.items, kUnmet),
        factor_(rank_) {
    deviation.mean.resize(rank_);
    deviation.covariance.resize(rank_ * rank_);
  }

  size_t meet(std::span<const Word> rows) override {
    std::vector<Seen>& seen = deviation.seen;
    for (size_t term = 0; term < rows_.items; ++term) numbers_[seen[term].term] = kUnmet;
    seen.clear();
    const auto number = [&](Item item) {
      if (numbers_[item] != kUnmet) return;
      numbers_[item] = static_cast<Item>(seen.size());
      seen.push_back({item, 0, 1});
    };
    words_.resize(rows.size());
    Word* place = words_.data();
    bool has_ballots = false;
    for (const Row row : Rows(rows)) {
      pacer_.advance(row.size());
      has_ballots |= row.form() == Form::ballot;
      for (const Item item : row.items()) number(item);
      place = renumber_row(row, numbers_.data(), place);
    }
    for (Item item = 0; has_ballots && item < numbers_.size(); ++item) number(item);
    rows_ = {words_, seen.size(), normals_.means_.layout.features};
    for (size_t term = numbers_.size(); term < spread_.terms(); ++term)
      seen.push_back({static_cast<Item>(term), 0, 1});
    return Site::kSteering + 2 * seen.size();
  }

  Refined refine(size_t component, Site site, size_t set) override {
    Refined refined{};
    vectorised([&] {
      place(component, site);
      const size_t terms = rows_.terms();
      V* tastes = sample(component, normals_.refining_.block(0, 0), set);
      V* gradients = tastes + terms;
      V* diagonals = gradients + terms;
      V log_likelihood{};
      likelihood_.evaluate(rows_, tastes, &log_likelihood, gradients, diagonals);
      refined.bound = sum_of_lanes(log_likelihood + log_ratio_) / DrawLanes::kCount;
      refined.gain = move(site, tastes, gradients, diagonals);
    });
    return refined;
  }

  double integrate(size_t component, Site site, const Draws& draws, size_t set) override {
    double result = 0;
    vectorised([&] {
      place(component, site);
      V* logs = logs_.hold<DrawLanes>(draws.blocks());
      for (size_t block = 0; block < draws.blocks(); ++block) {
        likelihood_.evaluate(rows_, sample(component, draws.block(0, block), set), logs + block, nullptr,
                             nullptr);
        logs[block] += log_ratio_;
      }
      result = normalise_weights(logs, draws.blocks());
    });
    if (wants_moments) describe(component, site);
    return result;
  }

  void describe(size_t component, Site site) override {
    vectorised([&] {
      place(component, site);
      factor_.invert<DrawLanes>(directions_.hold<DrawLanes>(rank_), deviation.covariance.data());
    });
  }

 private:
  static constexpr Item kUnmet = UINT32_MAX;

  // Integrates each term's own part out of the site, which leaves a normal for the directions.
  void place(size_t component, Site site) {
    constexpr size_t kLanes = DrawLanes::kCount;
    const size_t width = (rank_ + kLanes - 1) / kLanes;
    V* loadings = sums_.hold<DrawLanes>((rank_ + 1) * width);
    V* sums = loadings + width;
    std::fill_n(loadings, (rank_ + 1) * width, V{});
    std::fill(deviation.mean.begin(), deviation.mean.end(), 0);
    for (size_t row = 0; row < rank_; ++row) factor_.at(row, row) = 1;
    const float* quadratic = site.quadratic();
    DrawLanes::Product kept;
    for (Seen& seen : deviation.seen) {
      pacer_.advance(rank_);
      const double curvature = seen.curvature = quadratic[1];
      const double gradient = quadratic[0] - curvature * normals_.means_.at(seen.term, component);
      quadratic += 2;
      seen.kept = 1 / (1 + curvature * spread_.own_variances[seen.term]);
      seen.offset = spread_.own_variances[seen.term] * seen.kept * gradient;
      kept.multiply(DrawLanes::all(static_cast<float>(std::max(seen.kept, 1e-30))));
      const double* own = spread_.of(seen.term).data();
      for (size_t row = 0; row < rank_; ++row) {
        reinterpret_cast<float*>(loadings)[row] = static_cast<float>(own[row] * seen.kept * curvature);
        deviation.mean[row] += seen.kept * gradient * own[row];
      }
      for (size_t row = 0; row < rank_; ++row) {
        for (size_t part = 0; part < width; ++part)
          sums[row * width + part] += static_cast<float>(own[row]) * loadings[part];
        if (normals_.doubts_ != nullptr)
          factor_.at(row, row) += seen.kept * curvature * (*normals_.doubts_)[seen.term * rank_ + row];
      }
    }
    for (size_t row = 0; row < rank_; ++row) {
      const auto* sum = reinterpret_cast<const float*>(sums + row * width);
      std::copy_n(sum, row, &factor_.at(row, 0));
      // The excess outweighs the floats' rounding, so the matrix is positive definite.
      factor_.at(row, row) += sum[row] * (1 + 1e-4);
    }
    factor_.factorise();
    factor_.solve(deviation.mean.data());
    log_scale_ = static_cast<float>(kept.log()[0] / 2 - factor_.log_determinant());
  }

  // Returns a block of tastes, with room for two more. log_ratio_ becomes the log of the population's
  // density there over the posterior's.
  V* sample(size_t component, const V* draws, size_t set) {
    size_t dimension = set * 389 % kDrawnDimensions;
    V squares{};
    const auto next_draw = [&] {
      if (++dimension == kDrawnDimensions) dimension = 0;
      squares += draws[dimension] * draws[dimension];
      return draws[dimension];
    };
    V* directions = directions_.hold<DrawLanes>(rank_);
    for (size_t row = 0; row < rank_; ++row) directions[row] = next_draw();
    factor_.divide_transposed(directions);
    for (size_t row = 0; row < rank_; ++row) {
      directions[row] += static_cast<float>(deviation.mean[row]);
      squares -= directions[row] * directions[row];
    }
    V* tastes = tastes_.hold<DrawLanes>(3 * rows_.terms());
    V* taste = tastes;
    for (const Seen& seen : deviation.seen) {
      pacer_.advance(rank_);
      V shared{};
      for (size_t row = 0; row < rank_; ++row)
        shared += static_cast<float>(spread_.of(seen.term)[row]) * directions[row];
      const auto variance = static_cast<float>(spread_.own_variances[seen.term]);
      const auto kept = static_cast<float>(seen.kept);
      V own{};
      if (variance > 0) {
        own =
            static_cast<float>(seen.offset) - (1 - kept) * shared + std::sqrt(variance * kept) * next_draw();
        squares -= own * own * (1 / variance);
      }
      *taste++ = static_cast<float>(normals_.means_.at(seen.term, component)) + shared + own;
    }
    log_ratio_ = squares / 2 + log_scale_;
    return tastes;
  }

  double move(Site site, const V* tastes, V* gradients, const V* diagonals) {
    const auto mean = [](V block) { return static_cast<float>(sum_of_lanes(block) / DrawLanes::kCount); };
    double gain = 0;
    float* quadratic = site.quadratic();
    for (size_t term = 0; term < rows_.terms(); ++term) {
      const float diagonal = mean(diagonals[term]) + 1e-12F;
      const float taste = mean(tastes[term]);
      const float gradient = mean(gradients[term]);
      const V offsets = tastes[term] - taste;
      // What a term was compared with is uncertain too, so the rows pin it down less than the diagonal says.
      // To second order, by the variance that the others give its gradient (Opper and Winther 2001).
      const V of_others = gradients[term] - gradient + diagonal * offsets;
      const float others = mean(of_others * of_others);
      const float curvature = diagonal / (1 + others / diagonal);
      // All the terms step at once, so a step must allow for the rest of the Hessian's row, whose length
      // that variance also shows.
      const float rest = std::min(std::sqrt(others / (mean(offsets * offsets) + 1e-12F)), 4 * diagonal);
      const float miss = gradient - (quadratic[2 * term] - quadratic[2 * term + 1] * taste);
      const Item own = deviation.seen[term].term;
      const double variance = spread_.covariance(own, own);
      gain += miss * miss * variance / (1 + variance * diagonal) / 2;
      const float change = curvature - quadratic[2 * term + 1];
      const float taken = std::min(1.0F, 1.5F * curvature / (diagonal + rest));
      gradients[term][0] = taken * miss + change * taste;
      gradients[term][1] = change;
    }
    const float part = site.damping(gain);
    for (size_t cell = 0; cell < 2 * rows_.terms() && std::isfinite(gain); ++cell)
      quadratic[cell] += part * gradients[cell / 2][cell % 2];
    return gain;
  }

  const CatalogueNormals& normals_;
  const Spread& spread_;
  size_t rank_;
  std::vector<Item> numbers_;  // of each item among the person's
  Buffer<Word> words_;
  OwnRows rows_;
  Triangular factor_;
  float log_scale_ = 0;
  alignas(sizeof(V)) V log_ratio_{};
  DrawLikelihood likelihood_;
  LaneMemory sums_;
  LaneMemory directions_;
  LaneMemory tastes_;
  LaneMemory logs_;
  Pacer pacer_;
};

CatalogueNormals::CatalogueNormals(const Parameters& means, const Spread& spread,
                                   const std::vector<double>* doubts)
    : means_(means),
      spread_(spread),
      doubts_(doubts),
      refining_(Draws::Kind::independent, kDrawnDimensions, 1, 1) {}

std::unique_ptr<Posterior> CatalogueNormals::posterior() const { return std::make_unique<Person>(*this); }

Draws CatalogueNormals::draws(size_t count, size_t /*sets*/) const {
  return {Draws::Kind::independent, kDrawnDimensions, (count + DrawLanes::kCount - 1) / DrawLanes::kCount, 1};
}

}  // namespace mmnl
