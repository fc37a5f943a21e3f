#pragma once

#include <vector>

#include "moments/moment_sums.h"
#include "spectral/moments.h"

namespace mmnl {

// Dense sums as moments in the paper's pair space. Each entry is covered as often as its pairs were answered
// together and independently, which is never for the diagonal. Each pair is scaled by the root of how often
// it comes up, which brings the other coverages near 1.
class PairMoments : public Moments {
 public:
  // The sums must outlive this. `one` is the weight that they give to one respondent.
  explicit PairMoments(const MomentSums& sums, double one = kWeightOfOne);

  [[nodiscard]] size_t items() const { return sums_.items(); }
  [[nodiscard]] bool has_triples() const { return third_shown_ > 0; }
  // The highest rank whose unknowns the seen entries of M2 outnumber by half.
  [[nodiscard]] size_t highest_rank() const;

  [[nodiscard]] size_t dimension() const override { return sums_.pairs(); }
  [[nodiscard]] Matrix first() const override;
  [[nodiscard]] Matrix second(const Matrix& basis) const override;
  [[nodiscard]] Matrix third(const Matrix& basis) const override;
  [[nodiscard]] bool has_gaps() const override { return true; }
  [[nodiscard]] Matrix covered_second(const Matrix& left, const Matrix& right,
                                      const Matrix& basis) const override;
  [[nodiscard]] Matrix covered_third(const Matrix& core, const Matrix& basis) const override;
  [[nodiscard]] double noise(const Spectrum& spectrum) const override;
  [[nodiscard]] Comparisons comparisons(const Components& components) const override;

 private:
  [[nodiscard]] Matrix project_third(Matrix basis, const Matrix* core) const;
  [[nodiscard]] double ranking_dependence() const;

  const MomentSums& sums_;
  double one_;
  std::vector<double> coupled_;  // how often each pair was answered beside another
  std::vector<double> unscales_;
  double second_shown_ = 0;  // the weight that makes a coverage of 1
  double third_shown_ = 0;
  Matrix second_;
  Matrix coverage_;
  Panel outcomes_;  // a row for each way in which each pair can end
};

}  // namespace mmnl
