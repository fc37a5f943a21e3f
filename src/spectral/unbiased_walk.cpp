#include "spectral/unbiased_walk.h"

#include <optional>

#include "base/error.h"
#include "base/host.h"
#include "spectral/rank_centrality.h"
#include "spectral/standings.h"

namespace mmnl {
namespace {

template <class Condition>
bool any_row(const Panel& panel, const Condition& condition) {
  size_t seen = 0;
  for (const Row row : Rows(panel.words)) {
    poll_at(seen++);
    if (condition(row)) return true;
  }
  return false;
}

// How many items stand alone in their places before the first tie, if that tie is above other items.
std::optional<size_t> places_above_tie(Row row) {
  std::optional<size_t> first_tie;
  size_t placed = 0;
  row.for_each_tier([&](std::span<const Item> tier) {
    if (!first_tie && tier.size() > 1 && placed + tier.size() < row.size()) first_tie = placed;
    placed += tier.size();
  });
  return first_tie;
}

// The panel with each row as append(row, words) writes it.
template <class Append>
Panel rewritten(const Panel& panel, const Append& append) {
  require_memory(3.0 * sizeof(Word) * static_cast<double>(panel.words.size()), "RankCentrality");
  Panel result;
  result.items = panel.items;
  result.named = panel.named;
  std::vector<Word> words;
  size_t seen = 0;
  for (size_t person = 0; person < panel.persons(); ++person) {
    words.clear();
    for (const Row row : panel.rows_of(person)) {
      poll_at(seen++);
      append(row, words);
    }
    result.add_person(words, panel.weights[person]);
  }
  return result;
}

void append_row(Row row, std::vector<Word>& words) {
  words.insert(words.end(), row.words(), row.words() + row.length());
}

void append_reversed_pair(Row pair, std::vector<Word>& words) {
  const size_t first_item = words.size() + 1;
  append_row(pair, words);
  std::swap(words[first_item], words[first_item + 1]);
}

void append_down_to_tie(Row row, std::vector<Word>& words) {
  const std::optional<size_t> picks = places_above_tie(row);
  if (!picks) return append_row(row, words);
  words.push_back(Row::make_header(Form::top_k, row.size()) | (row.header() & Row::kHasTimes));
  words.insert(words.end(), row.items().begin(), row.items().end());
  words.push_back(static_cast<Word>(*picks));
  words.insert(words.end(), row.words() + row.pattern_length(), row.words() + row.length());
}

}  // namespace

void require_untied_leaders(const Panel& panel) {
  if (!any_row(panel, [](Row row) { return places_above_tie(row) == 0U; })) return;
  throw Error(
      Fault::unanswerable,
      "method => 'spectral' cannot fit rows with a tie for first place, such as star ratings, or with "
      "a worst item and no best",
      "Leave out method. The default, 'likelihood', fits such rows without bias.");
}

Mixture unbiased_rank_centrality(const Comparisons& comparisons, double prior, const SpectralEffort& effort) {
  const Panel& panel = *comparisons.panel;
  const auto walk_over = [&](const Panel& rows) {
    return rank_centrality({&rows, comparisons.weights, comparisons.shares}, prior, effort);
  };
  if (any_row(panel, [](Row row) { return places_above_tie(row).has_value(); }))
    return walk_over(rewritten(panel, append_down_to_tie));
  Mixture mixture = rank_centrality(comparisons, prior, effort);
  if (any_row(panel, [](Row row) { return !is_pair(row); })) return mixture;
  const Mixture reversed = walk_over(rewritten(panel, append_reversed_pair));
  for (size_t cell = 0; cell < mixture.utilities.size(); ++cell) {
    poll_at(cell);
    mixture.utilities[cell] = (mixture.utilities[cell] - reversed.utilities[cell]) / 2;
  }
  return mixture;
}

}  // namespace mmnl
