#include "fit/diagnostics.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/host.h"
#include "fit/numbering.h"
#include "model/units.h"
#include "summary/lookalikes.h"

namespace mmnl {
namespace {

using Level = Remark::Level;

void append(std::string& list, std::string_view separator, std::string_view entry) {
  if (!list.empty()) list += separator;
  list += entry;
}

std::string list_counts(std::initializer_list<std::pair<uint64_t, const char*>> counts) {
  std::string list;
  for (const auto& [count, reason] : counts) {
    if (count > 0) append(list, ", ", concat(count, ' ', reason));
  }
  return list;
}

std::string list_items(const Names& names, const std::vector<Item>& items) {
  constexpr size_t kShown = 5;
  std::string list;
  for (const Item item : std::span(items).first(std::min(kShown, items.size())))
    append(list, ", ", names[item] == kNullItem ? "NULL" : quoted_id(names[item]));
  return items.size() > kShown ? concat(list, " and ", items.size() - kShown, " more") : list;
}

std::string describe_islands(const Names& names, const Islands& islands) {
  std::vector<std::vector<Item>> members(std::min<size_t>(3, islands.count));
  for (Item item = 0; item < names.size(); ++item) {
    if (islands.of_item[item] < members.size()) members[islands.of_item[item]].push_back(item);
  }
  std::string description;
  for (size_t island = 0; island < members.size(); ++island) {
    append(description, " ", concat("Island ", island + 1, " has ", list_items(names, members[island]), "."));
  }
  return description;
}

// No difference this small could be seen in answers.
bool are_duplicates(const Mixture& mixture, size_t a, size_t b) {
  constexpr double kIndistinct = 0.05;
  for (size_t item = 0; item < mixture.items(); ++item) {
    if (std::abs(mixture.utility(item, a) - mixture.utility(item, b)) > kIndistinct) return false;
  }
  for (size_t first = 0; first < mixture.coefficients.size(); first += mixture.components()) {
    if (std::abs(mixture.coefficients[first + a] - mixture.coefficients[first + b]) > kIndistinct)
      return false;
  }
  return true;
}

void remark_on_tally(const Summary& summary, std::vector<Remark>& remarks) {
  const Tally& tally = summary.tally;
  Remark remark{Level::notice, {}, {}, {}};
  if (tally.skipped() > 0)
    remark.message = concat("skipped ", counted(tally.skipped(), "row"), " (", skip_reasons(tally), ")");
  if (tally.mended > 0) {
    std::string reasons = list_counts({{tally.mended_null_entries, "with NULL or blank array entries"},
                                       {tally.mended_repeated_items, "with a repeated item"}});
    if (const Repeats& repeats = summary.repeats; !repeats.empty()) {
      const size_t commonest = std::max_element(repeats.begin(), repeats.end()) - repeats.begin();
      reasons += concat(", most often ", quoted_id(summary.items[commonest]));
      remark.hint = "If that id only marks a missing answer, pass NULL in its place: it counts as an item.";
    }
    append(remark.message, " and ", concat("mended ", counted(tally.mended, "row"), " (", reasons, ")"));
  }
  if (remark.message.empty()) return;
  remark.message += concat(" of ", tally.used + tally.skipped());
  remarks.push_back(std::move(remark));
}

void remark_on_lookalikes(const Names& ids, std::string_view noun, std::vector<Remark>& remarks) {
  constexpr size_t kShown = 3;
  const auto pairs = find_lookalikes(ids);
  if (pairs.empty()) return;
  std::string list;
  for (const auto& [a, b] : std::span(pairs).first(std::min(kShown, pairs.size())))
    append(list, "; ", concat(quoted_id(ids[a]), " and ", quoted_id(ids[b])));
  if (pairs.size() > kShown) list += concat("; and ", pairs.size() - kShown, " more");
  remarks.push_back({Level::warning,
                     concat(noun, "s that differ only by case or outer spaces are kept apart: ", list),
                     {},
                     std::string(kLookalikeCure)});
}

// Such as "component 2 is empty", or nothing.
std::string degenerate_components(const Mixture& mixture, double people) {
  std::string list;
  const auto is_empty = [&](size_t k) {
    return mixture.shares[k] < 0.01 && mixture.shares[k] * people < 0.5;
  };
  for (size_t k = 0; k < mixture.components(); ++k) {
    poll();
    size_t twin = 0;
    while (twin < k && (is_empty(twin) || !are_duplicates(mixture, twin, k))) ++twin;
    if (is_empty(k)) {
      append(list, "; ", concat("component ", k + 1, " is empty"));
    } else if (twin < k) {
      append(list, "; ", concat("component ", k + 1, " duplicates component ", twin + 1));
    }
  }
  return list;
}

// The standard deviation of the utilities that a component's people meet.
double spread_of(const Model& model, size_t k) {
  const Mixture& mixture = model.mixture;
  double total = std::numeric_limits<double>::min();
  double sum = 0;
  double squares = 0;
  for (size_t item = 0; item < model.appearances.size(); ++item) {
    poll_at(item);
    total += model.appearances[item];
    sum += model.appearances[item] * mixture.utility(item, k);
    squares += model.appearances[item] * std::pow(mixture.utility(item, k), 2);
  }
  double variance = squares / total - std::pow(sum / total, 2);
  for (size_t feature = 0; feature < model.design.features.size(); ++feature)
    variance += std::pow(
        mixture.coefficients[feature * mixture.components() + k] * model.design.features[feature].spread, 2);
  return std::sqrt(std::max(0.0, variance));
}

void remark_on_random_answers(const Model& model, std::vector<Remark>& remarks) {
  // With this spread, the better of two items wins 54% of the time.
  constexpr double kIndifferent = 0.15;
  std::vector<double> spreads;
  for (size_t k = 0; k < model.mixture.components(); ++k) spreads.push_back(spread_of(model, k));
  for (size_t k = 0; k < spreads.size(); ++k) {
    if (spreads[k] >= std::min(kIndifferent, std::ranges::max(spreads) / 4)) continue;
    remarks.push_back({Level::notice,
                       concat("component ", k + 1, " answers almost at random"),
                       {},
                       "It may hold bots or careless respondents. mmnl_memberships shows who they are."});
  }
}

}  // namespace

std::string skip_reasons(const Tally& tally) {
  return list_counts({{tally.skipped_null, "with a NULL or blank argument"},
                      {tally.skipped_zero_times, "with zero times"},
                      {tally.skipped_self_pair, "with an item paired with itself"},
                      {tally.skipped_nothing_to_compare, "with nothing to compare"}});
}

Remark blank_respondent_warning() {
  return {
      Level::warning,
      "rows with a blank respondent count as one person's",
      {},
      R"(If they came from unknown people, pass NULL for them, as with NULLIF(btrim(id, E' \t\r\n'), '').)"};
}

void remark_on_rows(const Summary& summary, std::vector<Remark>& remarks) {
  remark_on_tally(summary, remarks);
  remark_on_lookalikes(summary.items, "item", remarks);
  for (const Features* features : {&summary.design.features, &summary.design.traits}) {
    for (const Attribute attribute : attributes_of(*features)) {
      Names levels;
      for (Word own = attribute.first; own < attribute.end(); ++own)
        levels.push_back((*features)[own].level.value_or(""));
      remark_on_lookalikes(levels, quoted_id((*features)[attribute.first].name) + " level", remarks);
    }
  }
  remark_on_lookalikes(summary.respondents, "respondent", remarks);
  if (has_blank(summary.respondents)) remarks.push_back(blank_respondent_warning());
  // The aggregates drop them, but a summary in format version 1 may hold one.
  if (has_blank(summary.items)) {
    remarks.push_back(
        {Level::warning, "a blank id counts as an item", {}, "Make the summary again from its rows."});
  }
}

void remark_on_respondents(const Summary& summary, const Counts& counts, std::vector<Remark>& remarks) {
  constexpr size_t kMany = 10;
  const auto [rows, person] = counts.busiest;
  if (counts.persons < kMany || 2 * rows <= counts.rows) return;
  remarks.push_back(
      {Level::warning,
       concat("respondent ", quoted_id(summary.respondents[person]), " gave ",
              std::floor(100 * rows / counts.rows), "% of the rows"),
       "Their answers outweigh everybody else's in their component.",
       "If that is a bot, or an id that stands for unknown people, leave its rows out or pass NULL."});
}

void remark_on_items(const Names& items, const Islands& islands, const OneSidedItems& one_sided,
                     std::vector<Remark>& remarks) {
  if (islands.count > 1) {
    remarks.push_back(
        {Level::warning,
         concat("the items form ", islands.count, " islands that were never compared with each other"),
         describe_islands(items, islands),
         "Scores and ranks mean nothing across islands. See the island column of mmnl_scores."});
  }
  for (const auto& [found, verb] :
       {std::pair(&one_sided.unbeaten, "lost"), std::pair(&one_sided.winless, "won")}) {
    if (found->empty()) continue;
    remarks.push_back(
        {Level::notice,
         concat(counted(found->size(), "item"), " never ", verb, ": ", list_items(items, *found)),
         {},
         "Only the prior keeps such an item's utility finite. More comparisons would place it."});
  }
}

void remark_on_components(const Model& model, std::vector<Remark>& remarks) {
  Mixture standardised = model.mixture;
  for (size_t cell = 0; cell < standardised.coefficients.size(); ++cell)
    standardised.coefficients[cell] *= model.design.features[cell / standardised.components()].spread;
  const std::string list = degenerate_components(standardised, model.report->respondents);
  if (!list.empty()) {
    remarks.push_back(
        {Level::notice,
         list,
         {},
         "The data holds fewer components. Ask for fewer, or use components => 0 to choose from the data."});
  }
  remark_on_random_answers(model, remarks);
  if (!model.report->converged) {
    remarks.push_back({Level::warning,
                       concat("the fit did not converge in ", counted(model.report->iterations, "iteration")),
                       {},
                       "A larger prior or fewer components makes the optimum easier to reach."});
  }
}

void remark_on_numbers(const Model& model, const Summary& summary, const std::optional<Model>& previous,
                       std::vector<Remark>& remarks) {
  if (!previous || previous->mixture.components() <= model.mixture.components()) return;
  std::string moves;
  for (const auto& [before, now] :
       moved_numbers(mixture_over(model, summary), mixture_over(*previous, summary)))
    append(moves, "; ", concat("component ", before + 1, " of previous is now component ", now + 1));
  if (moves.empty()) return;
  remarks.push_back({Level::notice, moves, "There are fewer components, and numbers leave no gap.",
                     "Update whatever refers to these components by number."});
}

}  // namespace mmnl
