#pragma once

#include "base/random.h"
#include "kernel/panel_likelihood.h"

namespace mmnl {

// Ways out of a local optimum, and from one number of components to another, after split-and-merge EM (Ueda
// et al. 2000).
class Moves {
 public:
  // It takes one pass, which all its moves share.
  Moves(PanelLikelihood& data, Parameters parameters);

  // Adds a component by cutting one in two, along the way in which one of its members differs from it.
  [[nodiscard]] Parameters split(Random& random) const;

  // Adds a small component made in the image of a respondent whom the mixture explains badly.
  [[nodiscard]] Parameters seed(Random& random) const;

  // The component that the likelihood would miss least.
  [[nodiscard]] size_t least_useful() const;

 private:
  // A copy of the likeliest component of a person whom the mixture explains badly.
  struct Offspring {
    size_t person;
    size_t parent;
    Parameters parameters;  // with the copy last
  };
  [[nodiscard]] Offspring follow_misfit(size_t draws, Random& random) const;

  const Panel& panel_;
  Parameters parameters_;
  Posteriors posteriors_;
  std::vector<double> misfit_;  // the weighted log-likelihoods' sizes, summed up to each person
};

// The others share out its share.
Parameters drop_component(const Parameters& parameters, size_t dropped);

}  // namespace mmnl
