#include "support/offers.h"

#include <array>

#include "attributes/tasks.h"
#include "attributes/traits.h"

namespace mmnl::test {

std::vector<Offer> random_offers(size_t people, Random& random) {
  std::extreme_value_distribution<double> gumbel;
  std::vector<Offer> offers;
  for (int64_t person = 0; person < static_cast<int64_t>(people); ++person) {
    const bool is_thrifty = draw_uniform(random) < (person % 2 == 0 ? 0.83 : 0.5);
    for (int64_t slot = 0; slot < 20; ++slot) {
      const auto item = static_cast<int64_t>(slot % 4 == 0 ? 0 : 1 + draw_index(random, 6));
      const double price = item == 0 ? 0 : 4 * draw_uniform(random);
      const double utility = is_thrifty ? -price : 0.5 * static_cast<double>(item);
      offers.push_back({person, slot / 4, item, price, utility + gumbel(random)});
    }
  }
  return offers;
}

Summary summarise_offers(std::span<const Offer> offers) {
  AlternativeLog log;
  for (IdTable* ids : {&log.respondents, &log.tasks, &log.items}) ids->set_kind(IdKind::integer);
  for (const Offer& offer : offers) {
    const bool is_none = offer.item == 0;
    const std::array values{NamedValue{"colour", true, is_none, 0, offer.item % 2 == 0 ? "red" : "blue"},
                            NamedValue{"price", false, is_none, offer.price}};
    log.declare(values);
    log.add(log.respondents.code_of(offer.person), log.tasks.code_of(offer.task),
            is_none ? kNullCode : log.items.code_of(offer.item), offer.outcome, values);
  }
  Summary summary = summarise_tasks(log);
  const Names people = summary.respondents;
  const TraitColumn even{"even", [&](size_t place) {
                           return NamedValue{.name = "even",
                                             .number = people[place].back() % 2 == 0 ? 1.0 : 0.0};
                         }};
  apply_traits(summary, people, {&even, 1});
  return summary;
}

}  // namespace mmnl::test
