#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "base/random.h"
#include "model/model.h"
#include "summary/row.h"

namespace mmnl {

// Draws respondents and their rankings from a model.
class Simulator {
 public:
  // Each ranking orders `shown` items, drawn evenly. Throws unless the model has that many.
  Simulator(const Model& model, int64_t shown, uint64_t seed);

  // Turns to a new respondent, and returns their component.
  size_t draw_respondent();
  // Valid until the next draw.
  std::span<const Item> draw_ranking();

 private:
  double utility_of(Item item);

  const Model& model_;
  Random random_;
  std::discrete_distribution<size_t> components_;
  std::normal_distribution<double> normal_;
  size_t component_ = 0;
  std::vector<double> position_;           // along the spread's directions
  std::unordered_map<Item, double> owns_;  // of the items that the respondent has seen
  std::vector<Item> deck_;
  std::vector<std::pair<double, Item>> hand_;
};

}  // namespace mmnl
