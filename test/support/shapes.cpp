#include "support/shapes.h"

#include "summary/layers.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "summary/accumulator.h"
#include "summary/row_builder.h"
#include "summary/row_sorter.h"

namespace mmnl::test {
namespace {

using Words = std::vector<Word>;

Panel named_people(size_t items, size_t people, const std::function<void(size_t, Words&)>& answer) {
  Panel panel;
  panel.items = items;
  for (Words words; panel.named < people; ++panel.named, words.clear()) {
    answer(panel.named, words);
    panel.add_person(words, 1);
  }
  return panel;
}

size_t draw_component(const Mixture& truth, Random& random) {
  return std::discrete_distribution<size_t>(truth.shares.begin(), truth.shares.end())(random);
}

// Two different items, the winner first.
template <class DrawItem>
std::array<Item, 2> vote(const Mixture& truth, size_t component, const DrawItem& draw_item, Random& random) {
  std::array<Item, 2> sides{};
  while (sides[0] == sides[1]) sides = {static_cast<Item>(draw_item(0)), static_cast<Item>(draw_item(1))};
  rank_items(truth, component, sides, random);
  return sides;
}

// 15 pairs from each person, over the items that items_of() offers them.
template <class ItemsOf>
Panel local_votes(const Mixture& truth, size_t people, const ItemsOf& items_of, Random& random) {
  return named_people(truth.items(), people, [&](size_t /*person*/, Words& words) {
    const size_t component = draw_component(truth, random);
    const auto draw_item = items_of();
    for (int pair = 0; pair < 15; ++pair) {
      const auto [winner, loser] = vote(truth, component, draw_item, random);
      words.insert(words.end(), {Row::kPairHeader, winner, loser});
    }
  });
}

void append_built(const RowBuilder& builder, Words& words) {
  words.insert(words.end(), builder.row().words(), builder.row().words() + builder.row().length());
}

// Each person rates the items that `sees` lets through by mark(utility + normal noise).
template <class Mark>
Panel probit_lists(size_t items, size_t people, double seen, const Mark& mark, Random& random) {
  const Mixture truth = random_mixture(items, 1, random);
  std::normal_distribution<double> noise;
  RowBuilder builder;
  return named_people(items, people, [&](size_t /*person*/, Words& words) {
    Tally tally;
    do {
      std::vector<Code> listed;
      std::vector<double> marks;
      for (Item item = 0; item < items; ++item) {
        if (draw_uniform(random) >= seen) continue;
        listed.push_back(item);
        marks.push_back(mark(truth.utilities[item], noise(random)));
      }
      builder.rated_list(listed, marks);
    } while (!builder.count(tally));
    append_built(builder, words);
  });
}

}  // namespace

Mixture three_tastes(size_t items, Random& random, double spread) {
  Mixture truth = random_mixture(items, 3, random, spread);
  truth.shares = {0.5, 0.3, 0.2};
  return truth;
}

Panel ladder(Mixture& truth, size_t reach, size_t games, Random& random) {
  std::sort(truth.utilities.begin(), truth.utilities.end());
  Panel panel;
  panel.items = truth.items();
  for (Item low = 0; low < panel.items; ++low) {
    for (size_t game = 0; game < reach * games && low + 1 + game / games < panel.items; ++game) {
      Words row{Row::kPairHeader, low, static_cast<Item>(low + 1 + game / games)};
      rank_items(truth, 0, std::span(row).subspan(1), random);
      panel.add_person(row, 1);
    }
  }
  return panel;
}

Panel moving_windows(const Mixture& truth, size_t people, Random& random) {
  const auto window = [&] {
    return [&, first = draw_index(random, truth.items() - 39)](int /*side*/) {
      return first + draw_index(random, 40);
    };
  };
  return local_votes(truth, people, window, random);
}

Panel separate_pools(const Mixture& truth, size_t people, Random& random) {
  const auto pool = [&] {
    return [&, first = 20 * draw_index(random, truth.items() / 20)](int /*side*/) {
      const size_t place = draw_index(random, 22);
      return place < 20 ? first + place : truth.items() + place - 22;
    };
  };
  return local_votes(truth, people, pool, random);
}

Panel votes_with_draws(const Mixture& truth, size_t people, Draws draws, Random& random) {
  RowBuilder builder;
  return named_people(truth.items(), people, [&](size_t person, Words& words) {
    const size_t k = draw_component(truth, random);
    for (int pair = 0; pair < 12; ++pair) {
      const auto [a, b] = vote(
          truth, k, [&](int /*side*/) { return draw_index(random, truth.items()); }, random);
      // Davidson's model, for draws between close items.
      const double davidson = 1 / (1 + 1.3 * std::cosh((truth.utility(a, k) - truth.utility(b, k)) / 2));
      const double rate = draws == Draws::at_random             ? 0.4
                          : draws == Draws::between_close_items ? davidson
                                                                : static_cast<double>(person % 9) / 10;
      builder.match(a, b, draw_uniform(random) < rate ? 0.5 : 1);
      append_built(builder, words);
    }
  });
}

Summary decayed_votes(const Mixture& truth, size_t people, bool on_one_day, double scale, Random& random) {
  std::array<Accumulator, 60> days;
  RowBuilder builder;
  for (size_t person = 0; person < people; ++person) {
    const size_t component = draw_component(truth, random);
    for (int pair = 0; pair < 20; ++pair) {
      Accumulator& day = days.at(on_one_day ? person % days.size() : draw_index(random, days.size()));
      const auto [a, b] = vote(
          truth, component, [&](int /*side*/) { return draw_index(random, truth.items()); }, random);
      builder.pair(day.items.code_of(std::to_string(a)), day.items.code_of(std::to_string(b)));
      builder.count(day.tally);
      day.add(day.respondents.code_of(std::to_string(person)), builder.row(), 1);
    }
  }
  Accumulator merged;
  for (double age = 0; Accumulator & day : days)
    merged.merge(day.finish(), scale * std::pow(0.5, ++age / 14));
  return merged.finish();
}

Panel probit_rankings(size_t items, size_t people, Random& random) {
  return probit_lists(items, people, 1, std::plus<>(), random);
}

Panel probit_stars(size_t items, size_t people, Random& random) {
  const auto stars = [](double utility, double noise) {
    return std::clamp(std::round(3 + 0.7 * utility + noise), 1.0, 5.0);
  };
  return probit_lists(items, people, 0.5, stars, random);
}

Panel long_tail(size_t items, size_t people, Random& random) {
  const auto draw_item = [&](int side) {
    return side == 0 ? static_cast<size_t>(std::pow(static_cast<double>(items), draw_uniform(random))) - 1
                     : draw_index(random, items);
  };
  return local_votes(
      random_mixture(items, 1, random), people, [&] { return draw_item; }, random);
}

Panel doubled(const Panel& panel) {
  return named_people(panel.items, panel.named, [&](size_t person, Words& words) {
    Buffer<Word> own;
    for (const Row row : panel.rows_of(person)) append_answer(row, 2, own);
    words.assign(own.begin(), own.end());
  });
}

Panel split_into_pairs(const Panel& rankings) {
  return named_people(rankings.items, rankings.named, [&](size_t person, Words& words) {
    const std::span<const Item> ranked = Row(rankings.words_of(person).data()).items();
    for (size_t lower = 1; lower < ranked.size(); ++lower) {
      for (const Item higher : ranked.first(lower))
        words.insert(words.end(), {Row::kPairHeader, higher, ranked[lower]});
    }
  });
}

Panel ranking_and_threshold(const Panel& rankings) {
  const auto usual = static_cast<Item>(rankings.items - 1);
  return named_people(rankings.items, rankings.named, [&](size_t person, Words& words) {
    const std::span<const Item> ranked = Row(rankings.words_of(person).data()).items();
    words.push_back(Row::make_header(Form::ranking, ranked.size() - 1));
    std::remove_copy(ranked.begin(), ranked.end(), std::back_inserter(words), usual);
    bool is_below = false;
    for (const Item item : ranked) {
      is_below |= item == usual;
      if (item != usual)
        words.insert(words.end(), {Row::kPairHeader, is_below ? usual : item, is_below ? item : usual});
    }
  });
}

Panel with_bot(Panel panel, size_t votes, Random& random) {
  const Panel bot = simulate_panel(Mixture(panel.items, 1), {1, votes, 2}, random);
  Words words(bot.words.size());
  words.resize(RowSorter(panel.items).sort(bot.words, words.data()) - words.data());
  panel.add_person(words, 1);
  ++panel.named;
  return panel;
}

}  // namespace mmnl::test
