#pragma once

#include <optional>
#include <vector>

#include "model/parameters.h"
#include "summary/evidence.h"

namespace mmnl {

// The appearances of the least of the commonest items, which together have 40% of them all.
double typical_appearances(std::vector<double> appearances);

// A panel small enough to try many starts on, and large enough to tell the components apart. Items too rare
// to help with that count as one item, which a row may then list several times. A small panel is its own
// sample, in neutral order.
class Sample {
 public:
  // `scale` times the usual size.
  Sample(const Evidence& whole, size_t components, double scale, uint64_t seed);

  [[nodiscard]] const Evidence& evidence() const { return part_ ? *part_ : whole_; }

  // Parameters over the whole panel's items as parameters over the sample's, and back.
  [[nodiscard]] Parameters narrow(const Parameters& parameters) const;
  [[nodiscard]] Parameters widen(const Parameters& parameters) const {
    return part_ ? parameters.over_items(numbers_) : parameters;
  }

 private:
  const Evidence& whole_;
  Panel panel_;
  std::optional<Evidence> part_;
  std::vector<Item> numbers_;  // of the whole panel's items in the sample
};

}  // namespace mmnl
