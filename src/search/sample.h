#pragma once

#include <optional>
#include <vector>

#include "base/random.h"
#include "model/parameters.h"
#include "summary/evidence.h"

namespace mmnl {

// The head is the commonest items, as the part of all appearances that they make up.
inline constexpr double kUsualHead = 0.4;

// The appearances of the head's rarest item.
double typical_appearances(std::vector<double> appearances, double head = kUsualHead);

// The fraction of the persons that is enough to tell this many components apart.
double sample_fraction(const Evidence& evidence, size_t components, double head = kUsualHead);

// New numbers for the items, in which all that have fewer appearances share the last.
std::vector<Item> merge_rare_items(const Counts& counts, double fewest);

// A panel small enough to try many starts on, and large enough to tell the components apart. Items too rare
// to help with that count as one item, which a row may then list several times. A small panel is its own
// sample, in neutral order.
class Sample {
 public:
  // `scale` times the usual size.
  Sample(const Evidence& whole, size_t components, double scale, uint64_t seed);

  [[nodiscard]] const Evidence& evidence() const { return part_ ? *part_ : whole_; }

  // A part of it without the floors on its size, for what needs only an outline.
  [[nodiscard]] const Panel& glimpse() const { return glimpse_ ? *glimpse_ : evidence().panel; }

  // Parameters over the whole panel's items as parameters over the sample's, and back.
  [[nodiscard]] Parameters narrow(const Parameters& parameters) const;
  [[nodiscard]] Parameters widen(const Parameters& parameters) const {
    return part_ ? parameters.over_items(numbers_) : parameters;
  }

 private:
  void draw_part(size_t components, double scale, Random& random);

  const Evidence& whole_;
  Panel panel_;
  std::optional<Evidence> part_;
  std::optional<Panel> glimpse_;
  std::vector<Item> numbers_;  // of the whole panel's items in the sample
};

}  // namespace mmnl
