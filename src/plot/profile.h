#pragma once

#include <vector>

#include "model/model.h"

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

struct Effect {
  Word feature;
  double coefficient;   // in the user's units
  double standardised;  // for one spread of the attribute
};

// What a picture says about one component.
struct Profile {
  double share;
  std::vector<Favourite> favourites;  // best first
  std::vector<Contrast> contrasts;    // by falling ratio; none if there is nobody else
  std::vector<Effect> attributes;     // the same ones in every component
  std::vector<Effect> traits;         // likewise
};

// Each component's `top` items, and the few that most set it apart, for and against. Twice as many
// attributes, and as many traits, are those with the largest effects.
std::vector<Profile> profiles_of(const Model& model, size_t top);

}  // namespace mmnl
