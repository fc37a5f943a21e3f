#include "summary/canonical.h"

#include <numeric>

#include "base/limits.h"
#include "base/pacer.h"
#include "base/sort.h"
#include "base/threads.h"
#include "summary/row_builder.h"
#include "summary/row_order.h"
#include "summary/row_sorter.h"
#include "summary/stored_attributes.h"

namespace mmnl {
namespace {

constexpr size_t kPersonsPerTask = 4096;

// The length, then the first bytes after the prefix that all ids share.
uint64_t id_key(std::string_view id, size_t shared) {
  constexpr size_t kLongest = 255;
  if (id.size() >= kLongest) return UINT64_MAX;
  uint64_t key = id.size();
  for (size_t place = shared; place < shared + 7; ++place) {
    key = key << 8 | (place < id.size() ? static_cast<unsigned char>(id[place]) : 0);
  }
  return key;
}

// Calls visit(respondent, row) for the records of a chunk.
template <class Visit>
void for_each_record(std::span<const Word> chunk, const Visit& visit) {
  for (const Word* place = chunk.data(); place != chunk.data() + chunk.size();) {
    const Row row(place + 1);
    const size_t length = row.length();
    visit(*place, row);
    place += 1 + length;
  }
}

Row pattern_row(const Interner& patterns, size_t number) {
  return Row(reinterpret_cast<const Word*>(patterns[number].data()));
}

// From codes to numbers in the summary.
struct Renumbering {
  std::vector<Word> respondents;
  std::vector<Item> items;
  std::vector<Word> features;

  // The same for another worker's codes.
  [[nodiscard]] Renumbering after(const Recoding& recoding) const {
    const auto compose = [](std::span<const Word> codes, const std::vector<Word>& numbers) {
      poll();
      std::vector<Word> result(codes.size());
      std::ranges::transform(codes, result.begin(), [&](Word code) { return numbers[code]; });
      return result;
    };
    Renumbering result;
    result.respondents = compose(recoding.respondents, respondents);
    result.items = compose(recoding.items, items);
    result.features = compose(recoding.features, features);
    return result;
  }

  void copy(Row row, Word* place) const {
    if (row.header() == Row::kPairHeader) {  // the commonest row
      place[0] = Row::kPairHeader;
      place[1] = items[row.items()[0]];
      place[2] = items[row.items()[1]];
      return;
    }
    renumber_row(row, items.data(), place);
    if (row.has_attributes()) [[unlikely]]
      renumber_features(place, features);
  }
};

std::vector<char> used_items(const Arrivals& arrivals) {
  if (!arrivals.may_have_unused_items) return {};
  std::vector<char> used(arrivals.items.size());
  const RowLog& log = arrivals.named_rows;
  Buffer<Word> scratch;
  for (size_t chunk = 0; chunk < log.chunks(); ++chunk) {
    poll();
    const size_t origin = log.origin_of(chunk);
    for_each_record(log.read(chunk, scratch), [&](Code /*respondent*/, Row row) {
      for (const Item item : row.items())
        used[origin == 0 ? item : log.recodings()[origin - 1].items[item]] = 1;
    });
  }
  for (size_t number = 0; number < arrivals.patterns.size(); ++number) {
    poll_at(number);
    for (const Item item : pattern_row(arrivals.patterns, number).items()) used[item] = 1;
  }
  return used;
}

// Adds the length of each of a chunk's rows to its person's.
void measure_chunk(const RowLog& log, size_t chunk, const Word* persons, std::span<uint32_t> lengths,
                   Buffer<Word>& scratch) {
  if (const size_t length = log.read_first_words(chunk, scratch)) {
    for (const Code code : scratch) lengths[persons[code]] += length - 1;
  } else {
    for_each_record(log.read(chunk, scratch),
                    [&](Code code, Row row) { lengths[persons[code]] += row.length(); });
  }
}

// Copies each of a chunk's rows to its person's place, and moves that on. The places are found first, so that
// their memory can be fetched ahead.
void deal_chunk(std::span<const Word> chunk, const Renumbering& numbers, std::span<uint32_t> places,
                Word* words) {
  constexpr size_t kAhead = 16;
  Buffer<uint32_t> found(chunk.size() / 2 + kAhead);
  uint32_t* next = found.data();
  for_each_record(chunk, [&](Code code, Row row) {
    uint32_t& place = places[numbers.respondents[code]];
    *next++ = std::exchange(place, place + row.length());
  });
  std::fill_n(std::exchange(next, found.data()), kAhead, 0);
  for_each_record(chunk, [&](Code /*respondent*/, Row row) {
    __builtin_prefetch(words + next[kAhead], 1);
    if (row.size() > 4) __builtin_prefetch(words + next[kAhead] + row.size(), 1);
    numbers.copy(row, words + *next++);
  });
}

// A counting sort of the log by respondent. Each thread deals its own chunks into places of its own.
void group_by_respondent(const RowLog& log, const Renumbering& own, Panel& panel) {
  std::vector<Renumbering> others;
  for (const Recoding& recoding : log.recodings()) others.push_back(own.after(recoding));
  const size_t dealers = log.size() < 100'000 ? 1 : std::min<size_t>(4, host().max_threads());
  std::vector<std::vector<uint32_t>> places(dealers, std::vector<uint32_t>(panel.named));
  const auto for_each_chunk = [&](const auto& visit) {
    parallel_for(dealers, [&](size_t dealer) {
      Buffer<Word> scratch;
      for (size_t chunk = dealer; chunk < log.chunks(); chunk += dealers) {
        poll();
        const size_t origin = log.origin_of(chunk);
        visit(chunk, origin == 0 ? own : others[origin - 1], std::span(places[dealer]), scratch);
      }
    });
  };
  for_each_chunk(
      [&](size_t chunk, const Renumbering& numbers, std::span<uint32_t> lengths, Buffer<Word>& scratch) {
        measure_chunk(log, chunk, numbers.respondents.data(), lengths, scratch);
      });

  uint32_t end = 0;
  for (size_t person = 0; person < panel.named; ++person) {
    poll_at(person);
    for (std::vector<uint32_t>& place : places) end += std::exchange(place[person], end);
    panel.starts.push_back(end);
  }

  panel.words.resize(end);
  for_each_chunk(
      [&](size_t chunk, const Renumbering& numbers, std::span<uint32_t> place, Buffer<Word>& scratch) {
        deal_chunk(log.read(chunk, scratch), numbers, place, panel.words.data());
      });
}

void sort_each_person(Panel& panel) {
  Buffer<uint32_t> lengths(panel.named);
  parallel_slices(panel.named, kPersonsPerTask, [&](size_t first, size_t last) {
    RowSorter sorter(panel.items);
    for (size_t person = first; person < last; ++person) {
      Word* place = &panel.words[panel.starts[person]];
      lengths[person] = static_cast<uint32_t>(sorter.sort(panel.words_of(person), place) - place);
    }
  });
  uint32_t end = 0;
  Pacer pacer;
  for (size_t person = 0; person < panel.named; ++person) {
    pacer.advance(lengths[person]);
    const uint32_t start = std::exchange(panel.starts[person], end);
    if (start != end) std::memmove(&panel.words[end], &panel.words[start], lengths[person] * sizeof(Word));
    end += lengths[person];
  }
  panel.starts[panel.named] = end;
  panel.words.resize(end);
}

uint32_t band_of(const Interner& patterns, size_t number) {
  const Row row = pattern_row(patterns, number);
  return row.words()[row.length()];
}

// The count of a pattern that came as several, in order of band: from other workers, or with counts of other
// sizes.
double total_count(const Arrivals& arrivals, std::span<const Keyed> copies) {
  double total = 0;
  ExactSum sum;
  for (size_t place = 0; place < copies.size(); ++place) {
    const uint32_t band = band_of(arrivals.patterns, copies[place].index);
    sum += arrivals.pattern_counts[copies[place].index];
    if (place + 1 == copies.size() || band_of(arrivals.patterns, copies[place + 1].index) != band)
      total += std::exchange(sum, {}).value(band);
  }
  return total;
}

void add_patterns(const Arrivals& arrivals, const Renumbering& numbers, const Buffer<uint32_t>& starts,
                  Panel& panel) {
  const size_t count = arrivals.patterns.size();
  Buffer<Word> words(starts[count]);
  Buffer<Keyed> order(count);
  Buffer<double> counts(count);
  const RowKey key_of(panel.items);
  parallel_slices(count, kPersonsPerTask, [&](size_t first, size_t last) {
    Pacer pacer;
    for (size_t number = first; number < last; ++number) {
      const Row row = pattern_row(arrivals.patterns, number);
      pacer.advance(row.size());
      Word* place = &words[starts[number]];
      numbers.copy(row, place);
      sort_unordered_items(place);
      order[number] = {key_of(Row(place)), static_cast<uint32_t>(number)};
      counts[number] = arrivals.pattern_counts[number].value(band_of(arrivals.patterns, number));
    }
  });
  const auto row_of = [&](uint32_t number) { return Row(&words[starts[number]]); };
  sort_keyed(order, [&](uint32_t a, uint32_t b) {
    const std::strong_ordering by_pattern = compare_patterns(row_of(a), row_of(b));
    return std::is_eq(by_pattern) ? band_of(arrivals.patterns, a) < band_of(arrivals.patterns, b)
                                  : std::is_lt(by_pattern);
  });

  size_t kept = 0;
  panel.starts.reserve(panel.starts.size() + count);
  panel.weights.reserve(panel.weights.size() + count);
  for (size_t place = 0, end = 0; place < count; place = end) {
    poll_at(kept);
    const Keyed pattern = order[place];
    const uint32_t ahead = order[std::min(place + 16, count - 1)].index;
    __builtin_prefetch(&starts[ahead]);
    __builtin_prefetch(&counts[ahead]);
    while (++end < count && order[end].key == pattern.key &&
           std::is_eq(compare_patterns(row_of(order[end].index), row_of(pattern.index)))) {
    }
    panel.starts.push_back(panel.starts.back() + starts[pattern.index + 1] - starts[pattern.index]);
    panel.weights.push_back(end == place + 1 ? counts[pattern.index]
                                             : total_count(arrivals, {&order[place], end - place}));
    order[kept++] = pattern;
    check_times(panel.weights.back());
  }
  panel.words.resize(panel.starts.back());
  parallel_slices(kept, kPersonsPerTask, [&](size_t first, size_t last) {
    Pacer pacer;
    for (size_t place = first; place < last; ++place) {
      if (place + 32 < last) {
        __builtin_prefetch(&starts[order[place + 32].index]);
        const uint32_t ahead = order[place + 16].index;
        __builtin_prefetch(&words[starts[ahead]]);
        __builtin_prefetch(&words[starts[ahead + 1] - 1]);
      }
      const uint32_t* start = &panel.starts[panel.named + place];
      pacer.advance(start[1] - start[0]);
      std::copy_n(row_of(order[place].index).words(), start[1] - start[0], &panel.words[start[0]]);
    }
  });
}

// Where each pattern would start, laid end to end without its band.
Buffer<uint32_t> pattern_starts(const Interner& patterns) {
  Buffer<uint32_t> starts(patterns.size() + 1);
  starts[0] = 0;
  for (size_t number = 0; number < patterns.size(); ++number) {
    poll_at(number);
    starts[number + 1] = static_cast<uint32_t>(starts[number] + patterns[number].size() / sizeof(Word) - 1);
  }
  return starts;
}

}  // namespace

SortedIds sort_ids(const Names& texts, const std::vector<char>& used) {
  size_t shared = SIZE_MAX;
  for (Code code = 0; code < texts.size(); ++code) {
    poll_at(code);
    const std::string_view first = texts[0].substr(0, shared);
    const std::string_view text = texts[code];
    shared = std::mismatch(first.begin(), first.end(), text.begin(), text.end()).first - first.begin();
  }
  Buffer<Keyed> order;
  order.reserve(texts.size());
  for (Code code = 0; code < texts.size(); ++code) {
    poll_at(code);
    if (used.empty() || used[code] != 0) order.push_back({id_key(texts[code], shared), code});
  }
  sort_keyed(order, [&](Code a, Code b) {
    return std::pair(texts[a].size(), texts[a]) < std::pair(texts[b].size(), texts[b]);
  });
  SortedIds sorted{{}, std::vector<Item>(texts.size()), std::vector<Code>(order.size())};
  for (Item number = 0; number < order.size(); ++number) {
    poll_at(number);
    sorted.numbers[order[number].index] = number;
    sorted.codes[number] = order[number].index;
    sorted.names.push_back(texts[order[number].index]);
  }
  return sorted;
}

void check_summary_words(size_t words) {
  if (words <= UINT32_MAX) return;
  throw Error(Fault::limit, "too many rows for one summary",
              "Keep a summary for each bucket of respondents, and fit them with mmnl_fit_table.");
}

void check_size(const Arrivals& arrivals) {
  if (arrivals.items.size() > kMaxItems) {
    throw Error(Fault::limit, concat("the rows name more items than the limit of ", kMaxItems),
                "Check that the item argument is an item's id, and not a row's.");
  }
  const size_t words = arrivals.named_rows.size() + arrivals.pattern_words;
  check_summary_words(words);
  const size_t records = arrivals.items.size() + arrivals.respondents.size() + arrivals.patterns.size();
  // The sorted rows, beside their stored form or the patterns' unsorted copy.
  require_memory(static_cast<double>(6 * words + 2 * arrivals.pattern_words + 50 * records),
                 "collecting and sorting the rows");
}

Summary canonical_summary(const Arrivals& arrivals) {
  check_size(arrivals);
  const Buffer<uint32_t> starts = pattern_starts(arrivals.patterns);
  SortedIds items = sort_ids(arrivals.items.texts(), used_items(arrivals));
  SortedIds respondents = sort_ids(arrivals.respondents.texts(), {});
  SortedFeatures features = arrivals.features.sorted();
  const Renumbering numbers{std::move(respondents.numbers), std::move(items.numbers),
                            std::move(features.numbers)};

  Summary summary;
  Panel& panel = summary.panel;
  panel.items = items.names.size();
  panel.named = respondents.names.size();
  panel.words.reserve(arrivals.named_rows.size() + starts.back());
  group_by_respondent(arrivals.named_rows, numbers, panel);
  sort_each_person(panel);
  panel.weights.assign(panel.named, 1);
  for (Code code = 0; code < arrivals.survey_weights.size(); ++code) {
    panel.weights[numbers.respondents[code]] = arrivals.survey_weights[code];
  }
  add_patterns(arrivals, numbers, starts, panel);
  summary.repeats = arrivals.items.repeats_of(items.codes);
  summary.items = std::move(items.names);
  summary.respondents = std::move(respondents.names);
  summary.design.features = std::move(features.features);
  arrivals.traits.attach(summary, numbers.respondents);
  return summary;
}

}  // namespace mmnl
