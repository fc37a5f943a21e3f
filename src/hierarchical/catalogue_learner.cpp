// The step for a catalogue's covariance. The sites make the rows a factor analysis with missing entries, and
// this is its variational Bayes (Lim and Teh 2007): each term's loadings have a posterior, so a rare item
// gets little of any direction, and a direction that the data does not support fades out.

#include <numeric>

#include "base/host.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/threads.h"
#include "base/vectorised.h"
#include "hierarchical/catalogue_posterior.h"
#include "hierarchical/learner.h"
#include "hierarchical/triangular.h"

namespace mmnl {
namespace {

class CatalogueLearner final : public Learner {
  using V = DrawBlock;
  static constexpr size_t kRank = kCatalogueDirections;
  static_assert(kRank == DrawLanes::kCount);
  // A person's moments in one component: the covariance's rows, the mean, and their weight.
  static constexpr size_t kMoments = kRank + 1;

 public:
  CatalogueLearner(const Panel& panel, Parameters& means, Spread& spread, const HierarchicalOptions& options)
      : panel_(panel),
        means_(means),
        spread_(spread),
        without_own_(options.without_own),
        doubts_((panel.items + panel.features) * kRank),
        normals_(means, spread_, &doubts_),
        evidence_(panel.items + panel.features) {
    const size_t slots = panel.persons() * means.components();
    require_memory(static_cast<double>(slots * (kMoments * sizeof(V) + sizeof(float))), "a hierarchical fit");
    moments_.hold<DrawLanes>(slots * kMoments);
    members_.resize(slots);
    begin(options.seed);
    own_spread_ = std::sqrt(typical_variance_);
    prepare();
    list_entries();
  }

  [[nodiscard]] const Normals& normals() const override { return normals_; }

  std::span<double> scale() override { return {&own_spread_, 1}; }

  void prepare() override {
    const double typical = std::clamp(own_spread_ * own_spread_, kFaintestVariance, kWidestVariance);
    for (double& variance : spread_.own_variances) variance *= typical / typical_variance_;
    own_spread_ = std::sqrt(typical_variance_ = typical);
    for (const Item term : without_own_) spread_.own_variances[term] = 0;
  }

  // What is unknown of a term's loadings is, from here on, more of its own variance.
  void finish() override {
    for (size_t cell = 0; cell < doubts_.size(); ++cell)
      spread_.own_variances[cell / kRank] += std::exchange(doubts_[cell], 0);
    for (const Item term : without_own_) spread_.own_variances[term] = 0;
  }

  void keep(const Placed& placed) override {
    for (size_t k = 0; k < means_.components(); ++k) {
      const size_t slot = placed.person * means_.components() + k;
      const Deviation& own = placed.deviations[k];
      auto* moments = reinterpret_cast<float*>(moments_.as<DrawLanes>() + slot * kMoments);
      std::copy(own.mean.begin(), own.mean.end(),
                std::copy(own.covariance.begin(), own.covariance.end(), moments));
      members_[slot] = static_cast<float>(panel_.weights[placed.person] * placed.membership[k]);
    }
  }

  double update(Sites& sites, MeanDerivatives& derivatives) override {
    parallel_slices(spread_.terms(), 64, [&](size_t first, size_t last) {
      Triangular factor(kRank);
      vectorised([&] {
        for (size_t term = first; term < last; ++term) {
          evidence_[term].gain = move_loadings(term, sites, factor);
          weigh_residuals(term, sites, derivatives);
        }
      });
    });
    double gain = move_own_variances();
    for (const Evidence& own : evidence_) gain += own.gain;
    return gain;
  }

  // Parameter expansion (Liu, Rubin and Wu 1998): people's positions along each direction are standardised,
  // and the means and the loadings make up for it. That spares the many passes in which they would drift
  // there.
  void finish_step() override {
    const size_t components = means_.components();
    Matrix centres(components, kRank);
    std::vector<double> people(components, 1);
    std::vector<double> squares(kRank, 1);
    for (size_t slot = 0; slot < members_.size(); ++slot) {
      poll_at(slot);
      const V* moments = moments_.as<DrawLanes>() + slot * kMoments;
      people[slot % components] += members_[slot];
      for (size_t row = 0; row < kRank; ++row) {
        centres[slot % components][row] += members_[slot] * moments[kRank][row];
        squares[row] += members_[slot] * (moments[row][row] + moments[kRank][row] * moments[kRank][row]);
      }
    }
    const double everyone =
        std::accumulate(people.begin(), people.end(), 1 - static_cast<double>(components));
    for (size_t row = 0; row < kRank; ++row) {
      for (size_t k = 0; k < components; ++k) squares[row] -= centres[k][row] * centres[k][row] / people[k];
      squares[row] = is_held_[row] ? 1 : squares[row] / everyone;
    }
    shift_means(centres, people);
    rescale_directions(squares);
  }

 private:
  void shift_means(const Matrix& centres, const std::vector<double>& people) {
    const size_t components = means_.components();
    for (size_t cell = 0; cell < spread_.terms() * components; ++cell) {
      poll_at(cell);
      const size_t k = cell % components;
      means_.values[cell] +=
          std::inner_product(centres[k], centres[k] + kRank, spread_.of(cell / components).begin(), 0.0) /
          people[k];
    }
  }

  // Also learns the prior of each direction's loadings, by MacKay's fixed point.
  void rescale_directions(const std::vector<double>& squares) {
    std::array<double, kRank> sizes{};
    std::array<double, kRank> measured{};
    for (size_t cell = 0; cell < doubts_.size(); ++cell) {
      poll_at(cell);
      const size_t row = cell % kRank;
      measured[row] += std::max(1 - doubts_[cell] / variances_[row], 1e-9);
      doubts_[cell] *= squares[row];
      sizes[row] += std::pow(spread_.loadings[cell] *= std::sqrt(squares[row]), 2);
    }
    if (++steps_ <= kOpeningSteps) return;
    // Variational Bayes prunes too readily where most terms are rare. So the less the rows measure even of
    // the best direction, the closer the weak ones are held to the mean.
    for (size_t row = 0; row < kRank; ++row) sizes[row] /= measured[row];
    const double unmeasured = 1 - std::ranges::max(measured) / static_cast<double>(spread_.terms());
    const double least = unmeasured * unmeasured * std::reduce(sizes.begin(), sizes.end()) / kRank;
    for (size_t row = 0; row < kRank; ++row) {
      is_held_[row] = sizes[row] < least;
      const double ratio = std::clamp(std::max(sizes[row], least) / variances_[row], 0.5, 2.0);
      variances_[row] = std::clamp(variances_[row] * ratio, kFaintestVariance, kWidestVariance);
    }
  }

  // From random loadings, directions take some steps to emerge. They are not judged before.
  static constexpr size_t kOpeningSteps = 8;

  struct Entry {
    uint32_t person;
    uint32_t place;  // among the person's terms
  };
  // What one term's entries say. The derivative by its own variance is (scatter - measured) / 2.
  struct Evidence {
    double gain;
    double scatter;
    double measured;
    double information;  // twice Fisher's, about that variance
  };

  void list_entries() {
    const std::unique_ptr<Posterior> posterior = normals_.posterior();
    const auto for_each_entry = [&](const auto& visit) {
      for (size_t person = 0; person < panel_.persons(); ++person) {
        poll();
        posterior->meet(panel_.words_of(person));
        uint32_t place = 0;
        for (const Deviation::Seen& seen : posterior->deviation.seen)
          visit(seen.term, Entry{static_cast<uint32_t>(person), place++});
      }
    };
    starts_.resize(spread_.terms() + 2);
    for_each_entry([&](Item term, Entry /*entry*/) { ++starts_[term + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    require_memory(static_cast<double>(starts_.back() * sizeof(Entry)), "a hierarchical fit");
    entries_.resize(starts_.back());
    for_each_entry([&](Item term, Entry entry) { entries_[starts_[term + 1]++] = entry; });
  }

  void begin(uint64_t seed) {
    constexpr double kFirstVariance = 0.1;
    variances_.assign(kRank, kFirstVariance);
    typical_variance_ = kFirstVariance;
    if (!spread_.is_full() && spread_.directions == kRank) {
      for (size_t row = 0; row < kRank; ++row) {
        double squares = 0;
        for (size_t term = 0; term < spread_.terms(); ++term) squares += std::pow(spread_.of(term)[row], 2);
        variances_[row] =
            std::clamp(squares / static_cast<double>(spread_.terms()), kFirstVariance / 10, kWidestVariance);
      }
      typical_variance_ = std::max(kFaintestVariance,
                                   std::reduce(spread_.own_variances.begin(), spread_.own_variances.end()) /
                                       static_cast<double>(spread_.terms()));
      steps_ = kOpeningSteps;
      return;
    }
    spread_ = Spread(evidence_.size(), kRank);
    Random random = random_stream(seed, 0);
    std::normal_distribution<double> normal(0, std::sqrt(kFirstVariance) / 2);
    for (size_t cell = 0; cell < spread_.loadings.size(); ++cell) {
      poll_at(cell);
      spread_.loadings[cell] = normal(random);
    }
    spread_.own_variances.assign(spread_.terms(), kFirstVariance);
  }

  // Calls visit(component, weight, gradient, curvature, moments) for each of the term's entries. The term's
  // own part is integrated out of the site, and the gradient is at the component's mean.
  template <class Visit>
  void for_each_site(size_t term, Sites& sites, const Visit& visit) {
    const size_t components = means_.components();
    const auto own = static_cast<float>(spread_.own_variances[term]);
    for (size_t index = starts_[term]; index < starts_[term + 1]; ++index) {
      poll_at(index);
      const Entry entry = entries_[index];
      for (size_t k = 0; k < components; ++k) {
        const size_t slot = entry.person * components + k;
        const float* site = sites.of(entry.person, k).quadratic() + 2 * size_t{entry.place};
        const float kept = 1 / (1 + site[1] * own);
        visit(k, members_[slot], kept * (site[0] - site[1] * static_cast<float>(means_.at(term, k))),
              kept * site[1], moments_.as<DrawLanes>() + slot * kMoments);
      }
    }
  }

  double move_loadings(size_t term, Sites& sites, Triangular& factor) {
    V sums[kMoments]{};  // NOLINT(*-avoid-c-arrays): std::array would drop the vectors' alignment
    for_each_site(term, sites, [&](size_t, float weight, float gradient, float curvature, const V* moments) {
      const V mean = moments[kRank];
      for (size_t row = 0; row < kRank; ++row)
        sums[row] += weight * curvature * (moments[row] + mean[row] * mean);
      sums[kRank] += weight * gradient * mean;
    });
    std::array<double, kRank> loadings{};
    for (size_t row = 0; row < kRank; ++row) {
      for (size_t column = 0; column < row; ++column) factor.at(row, column) = sums[row][column];
      factor.at(row, row) = sums[row][row] * (1 + 1e-4) + 1 / variances_[row];
      loadings[row] = sums[kRank][row];
    }
    if (!factor.factorise()) return 0;
    factor.solve(loadings.data());
    std::array<double, kRank * kRank> covariance;  // NOLINT(*-member-init)
    factor.invert<DrawLanes>(sums, covariance.data());
    double gain = 0;
    for (size_t row = 0; row < kRank; ++row) {
      const double doubt = doubts_[term * kRank + row] = covariance[row * kRank + row];
      gain += std::pow(loadings[row] - spread_.of(term)[row], 2) / doubt / 2;
      spread_.of(term)[row] = loadings[row];
    }
    return gain;
  }

  void weigh_residuals(size_t term, Sites& sites, MeanDerivatives& derivatives) {
    const size_t components = means_.components();
    V loadings{};
    V doubts{};
    for (size_t row = 0; row < kRank; ++row) {
      loadings[row] = static_cast<float>(spread_.of(term)[row]);
      doubts[row] = static_cast<float>(doubts_[term * kRank + row]);
    }
    double* gradients = &derivatives.gradient[term * components];
    double* diagonals = &derivatives.diagonal[term * components];
    Evidence& own = evidence_[term];
    own.scatter = own.measured = own.information = 0;
    std::array<double, kMaxComponents> squares{};
    for_each_site(term, sites,
                  [&](size_t k, float weight, float gradient, float curvature, const V* moments) {
                    const V mean = moments[kRank];
                    V unknown = doubts * mean * mean;
                    for (size_t row = 0; row < kRank; ++row)
                      unknown += loadings[row] * moments[row] * loadings;
                    const double residual = gradient - curvature * sum_of_lanes(loadings * mean);
                    gradients[k] += weight * residual;
                    diagonals[k] += weight * curvature;
                    squares[k] += weight * curvature * curvature;
                    own.scatter += weight * residual * residual;
                    own.measured += weight * curvature * std::max(0.0, 1 - curvature * sum_of_lanes(unknown));
                  });
    // The fitted mean has taken its share of the residuals too, if its prior let it.
    for (size_t k = 0; k < components; ++k) own.measured -= squares[k] / (diagonals[k] + 1);
    own.measured = std::max(own.measured, 0.0);
    own.information = std::reduce(squares.begin(), squares.begin() + static_cast<ptrdiff_t>(components));
  }

  // Fisher's scoring for all the terms together, then MacKay's fixed point for each, with a prior around
  // that.
  double move_own_variances() {
    constexpr double kPriorPeople = 32;
    double scatter = 1e-9;
    double measured = 1e-9;
    double information = 1e-9;
    for (size_t term = 0; term < spread_.terms(); ++term) {
      scatter += spread_.own_variances[term] * evidence_[term].scatter;
      measured += spread_.own_variances[term] * evidence_[term].measured;
      information += std::pow(spread_.own_variances[term], 2) * evidence_[term].information;
    }
    // The terms of one row move together, which can double the information.
    const double ratio = std::clamp(1 + (scatter - measured) / information / 2, 0.5, 2.0);
    typical_variance_ = std::clamp(typical_variance_ * ratio, kFaintestVariance, kWidestVariance);
    for (size_t term = 0; term < spread_.terms(); ++term) {
      double& variance = spread_.own_variances[term];
      variance = std::min(kWidestVariance,
                          (variance * variance * evidence_[term].scatter + kPriorPeople * typical_variance_) /
                              (variance * evidence_[term].measured + kPriorPeople));
    }
    own_spread_ = std::sqrt(typical_variance_);
    // It is one parameter, but must settle as well as if each term's were apart.
    return (scatter - measured) * (ratio - 1) / 4 * std::sqrt(spread_.terms());
  }

  const Panel& panel_;
  Parameters& means_;
  Spread& spread_;
  std::vector<Item> without_own_;
  std::vector<double> doubts_;
  CatalogueNormals normals_;
  std::vector<double> variances_;      // of the loadings on each direction, in their prior
  std::array<bool, kRank> is_held_{};  // at the floor, where rescaling would fight the prior
  double typical_variance_ = 0;        // the centre of the own variances' prior
  double own_spread_ = 0;              // its root, which momentum moves
  size_t steps_ = 0;
  std::vector<size_t> starts_;  // of each term's entries
  Buffer<Entry> entries_;
  LaneMemory moments_;
  Buffer<float> members_;
  std::vector<Evidence> evidence_;
};

}  // namespace

std::unique_ptr<Learner> catalogue_learner(const Panel& panel, Parameters& means, Spread& spread,
                                           const HierarchicalOptions& options) {
  return std::make_unique<CatalogueLearner>(panel, means, spread, options);
}

}  // namespace mmnl
