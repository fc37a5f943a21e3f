#pragma once

#include <functional>

#include "fit/options.h"
#include "kernel/reading.h"
#include "search/search.h"

namespace mmnl {

// Rows that a search can read in any way, wherever they lie.
class Readable {
 public:
  Readable() = default;
  Readable(const Readable&) = delete;
  Readable& operator=(const Readable&) = delete;
  virtual ~Readable() = default;

  // The counts of all the rows, as they are.
  [[nodiscard]] virtual const Evidence& evidence() const = 0;
  // These last until the next call of the same function.
  virtual Likelihood& likelihood(const Reading& reading) = 0;
  virtual const Evidence& at_hand(size_t /*components*/, double /*scale*/) { return evidence(); }
};

class RowsInMemory final : public Readable {
 public:
  explicit RowsInMemory(const Evidence& evidence) : evidence_(evidence) {}

  [[nodiscard]] const Evidence& evidence() const override { return evidence_; }
  Likelihood& likelihood(const Reading& reading) override {
    return read_.emplace(evidence_.panel, reading).likelihood;
  }

 private:
  const Evidence& evidence_;
  std::optional<ReadPanel> read_;
};

SearchOptions search_options(size_t components, const FitOptions& options);

// Whether a fit of so many components has utilities at two scales.
inline bool has_two_scales(const Totals& counts, size_t components) {
  return components > 1 && counts.has_draws;
}

// The best mixture, which with several components is that of the decisive reading.
Estimate separate_components(Readable& rows, const SearchOptions& options);

// The same components at the scale that leaderboards use, where a draw is half a win.
Estimate count_draws(Readable& rows, const Estimate& decisive, SearchOptions options);

}  // namespace mmnl
