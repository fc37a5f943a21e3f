#pragma once

#include "spectral/independent_answers.h"
#include "spectral/item_moments.h"

namespace mmnl {

// From the leading eigenvectors of an M2 whose coordinates lie in three views, a basis in which all views
// have the same means, so that the later phases need not tell them apart.
Spectrum align_views(const Moments& moments, const Spectrum& seen, const std::vector<uint8_t>& view_of);

// Item-space moments for lone rankings of many items. A ranking's three views are independent answers, but
// each has a mean of its own, and M2 lacks the blocks within a view. What is seen still has exactly one
// positive eigenvalue for each component.
class ViewMoments : public ItemMoments {
 public:
  // The views must outlive this.
  explicit ViewMoments(const Views& views) : ItemMoments(views.inside), views_(views) {}

  // Each view's estimate of the membership weighs the order of the items outside it.
  [[nodiscard]] Comparisons comparisons(const Components& components) const override;

 private:
  const Views& views_;
};

}  // namespace mmnl
