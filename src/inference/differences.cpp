#include "inference/differences.h"

#include "inference/normal.h"

namespace mmnl {

void check_compared_count(size_t items) {
  constexpr size_t kMostItems = 2000;
  if (items <= kMostItems) return;
  throw Error(Fault::limit, concat("items has ", items, " entries, beyond the limit of ", kMostItems),
              "There is a row for every pair, so pass only the items in question.");
}

void for_each_difference(const Model& model, Covariance& covariance, std::span<const Item> items,
                         double level, const std::function<void(const Difference&)>& visit) {
  const Mixture& mixture = model.mixture;
  FunctionList list(covariance);
  for (size_t k = 0; k < mixture.components(); ++k) {
    for (const Item item : items) {
      list.add_utility(item, k, 1);
      list.end_function();
    }
  }
  const JointErrors accounts = covariance.errors_of(list.functions());
  const auto island_of = [&](Item item) {
    return covariance.evidence.islands.of_item[covariance.numbers[item]];
  };
  const double reach = normal_reach(level);
  for (size_t k = 0; k < mixture.components(); ++k) {
    for (size_t a = 0; a + 1 < items.size(); ++a) {
      poll();
      const auto first = static_cast<Eigen::Index>(k * items.size() + a);
      const auto later = static_cast<Eigen::Index>(items.size() - a - 1);
      const Eigen::VectorXd errors =
          standard_errors(accounts, [&](const JointError& error) -> Eigen::VectorXd {
            return (error.shared.middleRows(first + 1, later).rowwise() - error.shared.row(first))
                       .rowwise()
                       .squaredNorm()
                       .array() +
                   error.own.segment(first + 1, later).array().square() + error.own[first] * error.own[first];
          });
      for (size_t b = a + 1; b < items.size(); ++b) {
        const double error = island_of(items[a]) == island_of(items[b])
                                 ? errors[static_cast<Eigen::Index>(b - a - 1)]
                                 : HUGE_VAL;
        visit({k, a, b, mixture.utility(items[a], k) - mixture.utility(items[b], k), error, reach * error});
      }
    }
  }
}

}  // namespace mmnl
