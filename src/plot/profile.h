#pragma once

#include <vector>

#include "model/mixture.h"
#include "summary/row.h"

namespace mmnl {

struct Favourite {
  Item item;
  double score;
  double overall;  // the whole population's score
};

struct Contrast {
  Item item;
  double log_ratio;  // of the component's score to everyone else's
};

// What a picture says about one component.
struct Profile {
  double share;
  std::vector<Favourite> favourites;  // best first
  std::vector<Contrast> contrasts;    // by falling ratio; none if there is nobody else
};

// Each component's `top` items, and the few that most set it apart, for and against.
std::vector<Profile> profiles_of(const Mixture& mixture, size_t top);

}  // namespace mmnl
