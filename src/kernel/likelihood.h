#pragma once

#include <vector>

#include "base/buffer.h"
#include "model/mixture.h"

namespace mmnl {

// Floats run twice as fast, and are exact enough for all but the last steps. A pass takes wider numbers than
// it is asked for when the utilities or the weights need them.
enum class Precision { single, full };

// How much a pass computes. Each includes the ones before it.
enum class Order { value, gradient, curvature };

// What one pass over the data yields. Passes over different respondents add up.
struct Statistics {
  double log_likelihood = 0;
  std::vector<double> members;  // the people expected in each component
  Buffer<double> gradient;      // by utility, laid out as in Mixture
  Buffer<double> curvature;     // minus the Hessian's diagonal, were each person's component known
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
  virtual void evaluate(const Mixture& mixture, Order order, Precision precision, Statistics& result) = 0;
};

}  // namespace mmnl
