#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "base/error.h"
#include "hierarchical/draws.h"
#include "model/parameters.h"
#include "model/spread.h"
#include "summary/row.h"

namespace mmnl {

// What a person's rows say of their deviation from one component. The deviation is loadings * z plus each
// term's own part, and z is normal. While a full covariance is fitted, z is the deviation itself.
struct Deviation {
  // Of a term in the person's rows, under a catalogue's covariance. Its deviation is
  // offset + kept * loadings * z, plus noise with `kept` times its own variance.
  struct Seen {
    Item term;
    double offset;
    double kept;
    double curvature = 0;  // the site's
  };

  std::vector<double> mean;        // of z
  std::vector<double> covariance;  // of z, row by row
  std::vector<Seen> seen;
};

// A person's log-likelihood near their taste, as a quadratic: expectation propagation calls it a site. With
// the population's normal it gives a normal posterior, which follows at once when the population moves. All
// zeros is the site that knows nothing.
struct Site {
  float* values;

  // Two numbers at the front steer the damping.
  static constexpr size_t kSteering = 2;
  [[nodiscard]] float* quadratic() const { return values + kSteering; }

  // The part of a step to take. Steps that grow are oscillations, and are damped more.
  [[nodiscard]] float damping(double gain) const {
    constexpr float kMost = 0.75F;
    float& lost = values[0];
    float& last_gain = values[1];
    const float part = kMost - lost;
    const bool grows = last_gain > 0 && gain > std::max(last_gain, 0.5F);
    lost = kMost - (grows ? part / 2 : std::min(kMost, part * 1.25F));
    last_gain = static_cast<float>(gain);
    return kMost - lost;
  }
};

[[noreturn]] inline void refuse_unbounded_tastes() {
  throw Error(Fault::unanswerable, "people's tastes have no finite estimate from these rows",
              "Huge times make each person's answers certain. Pass smaller ones, or use the default method.");
}

// Integrates over one person's taste at a time, for one thread.
class Posterior {
 public:
  struct Refined {
    double bound;  // on the log-likelihood
    double gain;   // about what the step added to it
  };

  Posterior() = default;
  Posterior(const Posterior&) = delete;
  Posterior& operator=(const Posterior&) = delete;
  virtual ~Posterior() = default;

  // Turns to the person with these rows. Returns the length of their site.
  virtual size_t meet(std::span<const Word> rows) = 0;

  // One step of Gaussian variational inference (Knowles and Minka 2011), with this set of draws.
  virtual Refined refine(size_t component, Site site, size_t set) = 0;

  // The log-likelihood, by importance sampling around the site's posterior.
  virtual double integrate(size_t component, Site site, const Draws& draws, size_t set) = 0;

  // Fills `deviation` from the site alone.
  virtual void describe(size_t component, Site site) = 0;

  // As the last call left it. integrate() corrects it too if `wants_moments`, and the covariance is full.
  Deviation deviation;
  bool wants_moments = false;
};

// The log of the mean of exp(logs). Leaves weights that sum to 1.
inline double normalise_weights(DrawBlock* logs, size_t blocks) {
  DrawBlock top = logs[0];
  for (size_t block = 1; block < blocks; ++block) top = DrawLanes::max(top, logs[block]);
  top = DrawLanes::max_across(top);
  DrawBlock sum{};
  for (size_t block = 0; block < blocks; ++block) sum += logs[block] = DrawLanes::exp(logs[block] - top);
  sum = DrawLanes::sum_across(sum);
  for (size_t block = 0; block < blocks; ++block) logs[block] /= sum;
  return top[0] + std::log(sum[0] / static_cast<double>(blocks * DrawLanes::kCount));
}

// A population, made ready for integrals. Threads share one, and each asks it for a Posterior.
class Normals {
 public:
  Normals() = default;
  Normals(const Normals&) = delete;
  Normals& operator=(const Normals&) = delete;
  virtual ~Normals() = default;

  [[nodiscard]] virtual std::unique_ptr<Posterior> posterior() const = 0;
  // About this many draws for each person, for integrate().
  [[nodiscard]] virtual Draws draws(size_t count, size_t sets) const = 0;
};

}  // namespace mmnl
