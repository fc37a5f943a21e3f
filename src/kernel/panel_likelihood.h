#pragma once

#include <memory>

#include "kernel/likelihood.h"
#include "summary/panel.h"

namespace mmnl {

struct PassMemory;

// Which component each person is in.
struct Posteriors {
  Buffer<double> memberships;      // person by person: the probability of each component
  Buffer<double> log_likelihoods;  // of each person, before their weight
};

// A mixture, and the place for what a pass says of it.
struct Evaluation {
  const Parameters* parameters;
  Statistics* result;
};

// How many mixtures of this layout the widest vectors hold. It is the same on every processor.
size_t mixtures_per_pass(const Layout& layout);

// The likelihood of a panel in memory. The parameters may have more items than the panel: ballots outrank
// them too. The panel is cut into parts by its size alone, so any number of threads gives the same bits.
class PanelLikelihood final : public Likelihood {
 public:
  explicit PanelLikelihood(const Panel& panel, Ties ties = Ties::exact);
  ~PanelLikelihood() override;

  [[nodiscard]] const Panel& panel() const { return panel_; }

  void evaluate(const Parameters& parameters, Order order, Precision precision, Statistics& result) override;
  // Mixtures of one layout, in single precision and in as few passes as the vectors allow.
  void evaluate_together(std::span<const Evaluation> mixtures, Order order);
  Posteriors posteriors(const Parameters& parameters, Precision precision);

  // Takes these in place of Bayes' rule. The log-likelihood is then the mean, by them, of each component's.
  void fix_memberships(Buffer<double> memberships);

 private:
  void run(const Evaluation& mixture, Order order, Precision precision, Posteriors* posteriors);

  const Panel& panel_;
  std::unique_ptr<PassMemory> memory_;
};

// In full precision, and without any prior.
double log_likelihood(const Panel& panel, const Parameters& parameters);

}  // namespace mmnl
