#include "model/simulator.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/limits.h"
#include "base/sort.h"

namespace mmnl {

Simulator::Simulator(const Model& model, int64_t shown, uint64_t seed)
    : model_(model),
      random_(random_stream(seed, 0)),
      components_(model.mixture.shares.begin(), model.mixture.shares.end()),
      position_(model.spread ? model.spread->directions : 0),
      deck_(model.items.size()) {
  const size_t most = std::min(deck_.size(), kMaxRowItems);
  if (most < 2) {
    throw Error(Fault::unanswerable, concat("the model has ", counted(most, "item"), ", too few to rank"),
                "Simulate choices among attributes with mmnl_choice_probability and random().");
  }
  if (shown < 2 || static_cast<size_t>(shown) > most) {
    throw Error(Fault::invalid_value, concat("shown must be from 2 to ", most, ", not ", shown),
                "Each row ranks that many of the model's items.");
  }
  std::iota(deck_.begin(), deck_.end(), 0);
  hand_.resize(shown);
}

size_t Simulator::draw_respondent() {
  for (double& value : position_) value = normal_(random_);
  owns_.clear();
  return component_ = components_(random_);
}

double Simulator::utility_of(Item item) {
  const double mean = model_.mixture.utility(item, component_);
  if (!model_.spread) return mean;
  const auto [own, is_new] = owns_.try_emplace(item);
  if (is_new) own->second = std::sqrt(model_.spread->own_variance(item)) * normal_(random_);
  return std::inner_product(position_.begin(), position_.end(), model_.spread->of(item).begin(),
                            mean + own->second);
}

// Sorting by utility plus Gumbel noise is the same as picking in turn.
std::span<const Item> Simulator::draw_ranking() {
  std::extreme_value_distribution<double> gumbel;
  for (size_t place = 0; place < hand_.size(); ++place) {
    poll_at(place);
    std::swap(deck_[place], deck_[place + draw_index(random_, deck_.size() - place)]);
    hand_[place] = {utility_of(deck_[place]) + gumbel(random_), deck_[place]};
  }
  sort_polling(hand_.begin(), hand_.end(), std::greater<>());
  for (size_t place = 0; place < hand_.size(); ++place) deck_[place] = hand_[place].second;
  return {deck_.data(), hand_.size()};
}

}  // namespace mmnl
