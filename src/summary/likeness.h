#pragma once

#include <span>
#include <vector>

#include "summary/evidence.h"

namespace mmnl {

// What the rows say of an item apart from their outcomes: how often it appears, and beside which others.
class Likeness {
 public:
  explicit Likeness(const Evidence& evidence);

  // W v: for each item, the mean value of the items that it is compared with. And W' v.
  [[nodiscard]] std::vector<double> neighbours_mean(std::span<const double> values) const {
    return multiply(values, &Link::neighbour, &Link::item);
  }
  [[nodiscard]] std::vector<double> transposed_mean(std::span<const double> values) const {
    return multiply(values, &Link::item, &Link::neighbour);
  }

  // For each item, the mean of its squared differences from those items.
  [[nodiscard]] std::vector<double> squared_distances(std::span<const double> values) const;

  // Whether items meet mostly their own kind, as on a ladder or in separate leagues. Otherwise an item's
  // neighbours are much like anybody's, and W is taken as 0.
  [[nodiscard]] bool has_neighbourhoods() const { return !links_.empty(); }

  std::vector<double> log_appearances;  // centred on each island
  // Their squares where they are positive, centred likewise. A curve on the other side too could put a
  // newcomer anywhere.
  std::vector<double> upper_squares;
  double return_probability = 0;  // of two steps along W: the mean square of its eigenvalues

 private:
  struct Link {
    Item item;
    Item neighbour;
    float weight;
  };

  [[nodiscard]] bool mixes_slowly(const Islands& islands) const;
  void gather_links(const Panel& panel, const std::vector<double>& appearances);
  [[nodiscard]] std::vector<double> multiply(std::span<const double> values, Item Link::*from,
                                             Item Link::*to) const;

  Buffer<Link> links_;  // all of a rare item's, and a sample of a common one's
};

}  // namespace mmnl
