#pragma once

#include <vector>

#include "base/buffer.h"
#include "model/parameters.h"

namespace mmnl {

// Floats run twice as fast, and are exact enough for all but the last steps. A pass takes wider numbers than
// it is asked for when the utilities or the weights need them.
enum class Precision { single, full };

// Efron's (1977) approximation of a large tie is ten times quicker. It serves to compare starts, but it is no
// probability, and would invent components.
enum class Ties { exact, approximate };

// How much a pass computes. Each includes the ones before it.
enum class Order { value, gradient, diagonal };

// What one pass over the data yields, laid out as the parameters are. Passes over different respondents add
// up.
struct Statistics {
  double log_likelihood = 0;
  std::vector<double> members;  // the people expected in each component
  Buffer<double> gradient;
  // Minus the Hessian's diagonal, were each person's component known. It is exact for utilities, but for
  // ties, and close enough elsewhere to scale an optimiser's steps.
  Buffer<double> diagonal;
};

// Data that can say how likely it is under a mixture, wherever it lies. One object serves one thread at a
// time.
class Likelihood {
 public:
  Likelihood() = default;
  Likelihood(const Likelihood&) = delete;
  Likelihood& operator=(const Likelihood&) = delete;
  virtual ~Likelihood() = default;

  // Utilities must lie within kMaxUtility of 0. Parts of `result` beyond `order` are left as they were.
  virtual void evaluate(const Parameters& parameters, Order order, Precision precision,
                        Statistics& result) = 0;
};

}  // namespace mmnl
