#include "summary/summary_format.h"

#include <algorithm>
#include <cwchar>
#include <numeric>

#include "base/host.h"
#include "base/limits.h"
#include "base/pacer.h"
#include "base/threads.h"
#include "summary/stored_attributes.h"
#include "summary/survey_weights.h"

namespace mmnl {
namespace {

// Most words are small. Each is stored in 16 bits, and those that don't fit follow their block in full.
// A block of mostly wide words, as attributes make, is stored as it is.
constexpr Word kWide = UINT16_MAX;
constexpr uint32_t kPlainBlock = UINT32_MAX;  // in place of its count of wide words
constexpr size_t kBlockWords = size_t{1} << 16;

size_t blocks_for(size_t words) { return (words + kBlockWords - 1) / kBlockWords; }

// Runs task(block, first word, words).
template <class Task>
void for_each_block(size_t words, const Task& task) {
  parallel_slices(words, kBlockWords,
                  [&](size_t begin, size_t end) { task(begin / kBlockWords, begin, end - begin); });
}

std::vector<uint32_t> count_wide_words(const Buffer<Word>& words) {
  std::vector<uint32_t> wide(blocks_for(words.size()));
  for_each_block(words.size(), [&](size_t block, size_t first, size_t count) {
    uint32_t found = 0;
    for (const Word word : std::span(&words[first], count)) found += word >= kWide ? 1 : 0;
    wide[block] = 2 * size_t{found} >= count ? kPlainBlock : found;
  });
  return wide;
}

size_t block_bytes(size_t block, size_t words, const std::vector<uint32_t>& wide) {
  const size_t count = std::min(kBlockWords, words - block * kBlockWords);
  return wide[block] == kPlainBlock ? count * sizeof(Word)
                                    : count * sizeof(uint16_t) + wide[block] * sizeof(Word);
}

void write_words(const Buffer<Word>& words, const std::vector<uint32_t>& wide, ByteWriter& out) {
  out.put<uint64_t>(words.size());
  out.put_array(wide);
  std::vector<char*> places(wide.size());
  for (size_t block = 0; block < wide.size(); ++block)
    places[block] = out.claim(block_bytes(block, words.size(), wide));
  if (places.empty() || places[0] == nullptr) return;
  for_each_block(words.size(), [&](size_t block, size_t first, size_t count) {
    const Word* __restrict source = &words[first];
    char* __restrict place = places[block];
    if (wide[block] == kPlainBlock) return void(std::memcpy(place, source, count * sizeof(Word)));
    for (size_t word = 0; word < count; ++word) {
      const auto narrow = static_cast<uint16_t>(source[word] < kWide ? source[word] : kWide);
      std::memcpy(place + word * sizeof narrow, &narrow, sizeof narrow);
    }
    place += count * sizeof(uint16_t);
    for (const char* end = place + wide[block] * sizeof(Word); place != end; ++source) {
      std::memcpy(place, source, sizeof(Word));
      place += *source >= kWide ? sizeof(Word) : 0;
    }
  });
}

// The first one from `word` on, or else the last word.
size_t find_wide_word(const Word* words, size_t word, size_t count) {
  static_assert(sizeof(wchar_t) == sizeof(Word));
  const auto* first = reinterpret_cast<const wchar_t*>(words);
  const wchar_t* found = std::wmemchr(first + word, kWide, count - word);
  return found == nullptr ? count - 1 : found - first;
}

void read_words(ByteReader& in, Buffer<Word>& words) {
  const auto size = in.get<uint64_t>();
  std::vector<uint32_t> wide;
  in.get_array(wide);
  in.require(size <= UINT32_MAX && wide.size() == blocks_for(size), "its rows are miscounted");
  std::vector<Bytes> blocks(wide.size());
  for (size_t block = 0; block < wide.size(); ++block)
    blocks[block] = in.take(block_bytes(block, size, wide));
  words.resize(size);
  for_each_block(size, [&](size_t block, size_t first, size_t count) {
    Word* __restrict place = &words[first];
    const char* __restrict source = blocks[block].data();
    if (wide[block] == kPlainBlock) return void(std::memcpy(place, source, count * sizeof(Word)));
    for (size_t word = 0; word < count; ++word) {
      uint16_t narrow;
      std::memcpy(&narrow, source + word * sizeof narrow, sizeof narrow);
      place[word] = narrow;
    }
    source += count * sizeof(uint16_t);
    const char* end = source + wide[block] * sizeof(Word);
    // A few rows with `times` make a few wide words, which are quicker to seek than to step to.
    const bool are_rare = wide[block] < count / 32;
    for (size_t word = 0; word < count && source != end; ++word) {
      if (are_rare) word = find_wide_word(place, word, count);
      Word full;
      std::memcpy(&full, source, sizeof full);
      const bool is_wide = place[word] == kWide;
      place[word] = is_wide ? full : place[word];
      source += is_wide ? sizeof(Word) : 0;
    }
  });
}

// Checks a summary that may be anything against all that the later stages assume.
class Verifier {
 public:
  Verifier(const Summary& summary, const ByteReader& in)
      : summary_(summary), panel_(summary.panel), in_(in) {}

  void verify() {
    in_.require(panel_.items <= kMaxItems, "it has too many items");
    in_.require(summary_.tally.is_in_range(), "a count of its rows is out of range");
    summary_.items.require_distinct(Fault::bad_binary);
    summary_.respondents.require_distinct(Fault::bad_binary);
    in_.require(panel_.starts.front() == 0 && panel_.starts.back() == panel_.words.size() &&
                    std::adjacent_find(panel_.starts.begin(), panel_.starts.end(), std::greater_equal<>()) ==
                        panel_.starts.end(),
                "its respondents' rows overlap");
    for (Item item = 0; item < panel_.items; ++item) {
      poll_at(item);
      in_.require(item == null_item_ || summary_.items[item] != kNullItem, "its NULL item is out of place");
    }
    verify_design();
    last_row_with_.assign(panel_.items, 0);
    for (size_t person = 0; person < panel_.persons(); ++person) verify_person(person);
    in_.require(std::count(last_row_with_.begin(), last_row_with_.end(), 0) == 0, "an item is in no row");
    in_.require(ratings_ <= summary_.tally.used && summary_.has_ratings == (ratings_ > 0),
                "its ratings are miscounted");
  }

 private:
  static bool is_count(double value) { return value > 0 && value <= kMaxTimes; }

  void verify_design() const {
    const Design& design = summary_.design;
    if (const char* flaw = design.flaw(panel_.items)) in_.reject(flaw);
    const auto is_bare = [](const Feature& own) { return own == Feature{own.name, own.level}; };
    in_.require(design.item_attributes.empty() && std::ranges::all_of(design.features, is_bare) &&
                    std::ranges::all_of(design.traits, is_bare),
                "its attributes have been measured already");
    const std::vector<Attribute> traits = attributes_of(design.traits);
    in_.require(summary_.trait_values.size() == panel_.named * traits.size(), "its traits are miscounted");
    for (size_t cell = 0; cell < summary_.trait_values.size(); ++cell) {
      poll_at(cell);
      in_.require(is_value_of(design.traits, traits[cell % traits.size()], summary_.trait_values[cell]),
                  "a trait is out of range");
    }
  }

  // `room` is the number of words from the row's start on.
  void verify_attributes(Row row, size_t room) {
    const Features& features = summary_.design.features;
    const RowAttributes own = row.attributes();
    in_.require(row.answer_length() + 2 <= room && own.numbers() <= kMaxAttributes &&
                    own.levels() <= kMaxAttributes + 1 && row.length() <= room,
                "a row is cut short");
    pacer_.advance(row.length());
    bool is_sound = row.form() != Form::ballot && row.form() != Form::rating;
    bool has_feature = own.numbers() > 0;
    for (size_t number = 0; number < own.numbers(); ++number) {
      const Word feature = own.feature_of(number);
      is_sound &= feature < features.size() && features[feature].is_number() &&
                  (number == 0 || own.feature_of(number - 1) < feature) &&
                  is_attribute_value(origin_of(row, number));
      for (size_t place = 0; place < row.size(); ++place)
        is_sound &= is_attribute_value(static_cast<double>(own.value(place, number)) / 4) &&
                    own.value(place, number) >= 0;
    }
    for (const Word level : std::span(own.levels_of(0).data(), row.size() * own.levels())) {
      if (level == kNoFeature) continue;
      has_feature = true;
      is_sound &= level < features.size() && !features[level].is_number();
    }
    in_.require(is_sound && has_feature, "a row's attributes are out of range");
  }

  void verify_person(size_t person) {
    const bool named = person < panel_.named;
    in_.require(is_count(panel_.weights[person]) || (named && panel_.weights[person] == 0),
                "a weight is out of range");
    for (std::span<const Word> rest = panel_.words_of(person); !rest.empty();) {
      ++rows_;
      const Row row(rest.data());
      pacer_.advance(row.size());
      in_.require(row.form() <= Form::rating && row.has_attributes() == row.has_origins(),
                  "a row has an unknown form");
      in_.require(row.form() != Form::tiers || row.size() + 1 < rest.size(), "a row is cut short");
      if (row.has_attributes()) verify_attributes(row, rest.size());
      in_.require(row.length() <= rest.size(), "a row is cut short");
      in_.require(row.size() <= kMaxRowItems && fits_its_form(row), "a row does not fit its form");
      in_.require(is_count(row.times()), "a row's times is out of range");
      for (const Item item : row.items()) {
        in_.require(item < panel_.items &&
                        (std::exchange(last_row_with_[item], rows_) != rows_ || row.has_attributes()),
                    "a row has an unknown or repeated item");
        in_.require(item != null_item_ || row.has_attributes(), "a NULL item has no attributes");
      }
      rest = rest.subspan(row.length());
      in_.require(named || (rest.empty() && !row.has_times() && row.form() != Form::rating),
                  "an anonymous respondent has more than one answer");
      ratings_ += row.form() == Form::rating ? 1 : 0;
    }
  }

  static bool fits_its_form(Row row) {
    switch (row.form()) {
      case Form::ranking:
        return row.size() >= 2;
      case Form::ballot:
        return row.size() >= 1;
      case Form::top_k:
        return row.picks() >= 1 && row.picks() < row.size();
      case Form::match:
        return row.size() == 2 && row.value() >= 0.5 && row.value() < 1;
      case Form::rating:
        return row.size() == 1 && std::isfinite(row.value());
      case Form::tiers: {
        const std::span<const Word> sizes = row.tier_sizes();
        return sizes.size() >= 2 && std::count(sizes.begin(), sizes.end(), 0) == 0 &&
               std::accumulate(sizes.begin(), sizes.end(), uint64_t{0}) == row.size();
      }
      default:
        return row.size() >= 3;
    }
  }

  const Summary& summary_;
  const Panel& panel_;
  const ByteReader& in_;
  std::vector<uint32_t> last_row_with_;
  Item null_item_ = null_item_of(summary_.items);
  Pacer pacer_;
  uint32_t rows_ = 0;
  uint64_t ratings_ = 0;
};

}  // namespace

void write_summary(const Summary& summary, const Allocate& allocate) {
  const Panel& panel = summary.panel;
  const std::vector<uint32_t> wide = count_wide_words(panel.words);
  const bool weighted =
      std::any_of(panel.weights.begin(), panel.weights.end(), [](double w) { return w != 1; });
  const auto write = [&](ByteWriter& out) {
    out.put(summary.tally);
    out.put<uint8_t>(summary.has_ratings ? 1 : 0);
    summary.items.write(out);
    summary.respondents.write(out);
    out.put_array(panel.starts);
    out.put_array(std::span(panel.weights).first(weighted ? panel.persons() : 0));
    write_words(panel.words, wide, out);
    out.put_array(summary.repeats);
    if (summary.design.empty() && summary.null_values == NullValues()) return;
    summary.design.write(out);
    summary.null_values.write(out);
    out.put_array(summary.trait_values);
  };
  seal(kSummaryFormat, write, allocate);
}

Summary read_summary(Bytes value, Buffer<Word> spare) {
  require_memory(2.0 * static_cast<double>(value.size()), "reading the summary");
  ByteReader in = unseal(kSummaryFormat, value);
  Summary summary;
  Panel& panel = summary.panel;
  summary.tally = in.get<Tally>();
  summary.has_ratings = in.get<uint8_t>() != 0;
  summary.items = Names::read(in);
  summary.respondents = Names::read(in);
  panel.items = summary.items.size();
  panel.named = summary.respondents.size();
  in.get_array(panel.starts);
  in.get_array(panel.weights);
  in.require(panel.starts.size() > panel.named &&
                 (panel.weights.empty() || panel.persons() + 1 == panel.starts.size()),
             "its respondents are miscounted");
  panel.weights.resize(panel.starts.size() - 1, 1);
  panel.words = std::move(spare);
  panel.words.clear();
  read_words(in, panel.words);
  if (version_of(kSummaryFormat, value) >= 2) {
    summary.repeats = read_repeats(in, panel.items);
    if (!in.is_at_end()) {
      summary.design = Design::read(in);
      summary.null_values.absorb(in);
      in.get_array(summary.trait_values);
    }
  } else if (has_zero_weights(panel)) {
    scale_survey_weights(panel);  // version 1 counted the zeros in the average
  }
  in.require_end();
  return summary;
}

Summary verify_summary(Bytes value) {
  verify_seal(kSummaryFormat, value);
  Summary summary = read_summary(value);
  Verifier(summary, unseal(kSummaryFormat, value)).verify();
  return summary;
}

}  // namespace mmnl
