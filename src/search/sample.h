#pragma once

#include <optional>

#include "model/mixture.h"
#include "search/search.h"

namespace mmnl {

// The exposure of the least of the commonest items, which together have 40% of it all.
double typical_exposure(std::vector<double> exposures);

// A panel small enough to race starts on, and large enough to tell the components apart. Items too rare to
// help with that count as one item, which a row may then list several times. A small panel is its own
// sample, in neutral order.
class Sample {
 public:
  // `scale` times the usual size.
  Sample(const Evidence& whole, const SearchOptions& options, double scale);

  [[nodiscard]] const Evidence& evidence() const { return part_ ? *part_ : whole_; }
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  [[nodiscard]] bool has_merged_items() const { return part_ && panel_.items < whole_.panel.items; }

  // A mixture over the whole panel's items as one over the sample's, and back.
  [[nodiscard]] Mixture narrow(const Mixture& mixture) const;
  [[nodiscard]] Mixture widen(const Mixture& mixture) const;

 private:
  const Evidence& whole_;
  bool is_whole_ = true;
  Panel panel_;
  std::optional<Evidence> part_;
  std::vector<Item> numbers_;  // of the whole panel's items in the sample
};

}  // namespace mmnl
