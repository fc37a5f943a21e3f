#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "search/search.h"
#include "selection/folds.h"

namespace mmnl {

// Fits this many components to a fold, or returns nothing if its people cannot tell so many apart.
// `neighbour` is that fold's last fit, or null. Several threads may call it at once.
using FoldFitter = std::function<std::optional<Mixture>(const Evidence& training, size_t components,
                                                        const Mixture* neighbour)>;

// Scores 1, 2, 3, ... components in turn by the likelihood of people held out, and keeps the number that is
// best so far. More components must beat it by more than chance, and by enough to matter.
class CrossValidation {
 public:
  enum class Scope {
    everyone,  // is held out once
    enough,    // only half of a large panel is
  };

  CrossValidation(const Evidence& evidence, FoldFitter fitter, uint64_t seed, Scope scope = Scope::everyone);

  // Tries one more component, and returns the held-out log-likelihood of the people in scope.
  double try_next();

  [[nodiscard]] size_t tried() const { return tried_; }
  [[nodiscard]] size_t best() const { return best_.components; }
  // Says that still more components are unlikely to win.
  [[nodiscard]] bool has_peaked() const { return has_peaked_; }

 private:
  struct Score {
    size_t components = 0;
    double total = 0;
    std::vector<Buffer<double>> by_fold;  // each person's log-likelihood under each fold's fit
  };

  // What the best number gains over one component.
  [[nodiscard]] double gain() const { return best_.total - first_total_; }
  void fit_fold(size_t index, Score& score);
  [[nodiscard]] double error_of_gain(const Score& score) const;
  void judge(Score score);

  std::optional<Panel> neutral_;
  const Panel& panel_;
  double rows_;
  double people_ = 0;  // in scope
  FoldFitter fitter_;
  std::vector<Fold> folds_;
  std::vector<Evidence> trainings_;
  std::vector<std::optional<Mixture>> fits_;
  size_t tried_ = 0;
  Score best_;
  double first_total_ = 0;
  bool has_peaked_ = false;
};

// On a large, sparse panel, more components than this would be slow to fit and could only fit noise.
size_t most_worth_trying(const Evidence& evidence);

// The people to choose on, where the whole panel holds far more than the choice needs.
std::optional<Panel> enough_to_choose(const Evidence& evidence, uint64_t seed);

}  // namespace mmnl
