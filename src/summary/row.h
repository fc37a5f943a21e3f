#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <span>

namespace mmnl {

using Word = uint32_t;
using Item = Word;

// What a row says of its items. The numbers are stored.
enum class Form : Word {
  ranking = 0,     // best first; a pair is a ranking of two
  choice = 1,      // the first item was picked from all of them
  top_k = 2,       // the first picks() items, in order, above the others
  ballot = 3,      // best first, and above every item that is not listed
  match = 4,       // two items; the first took value() of the point, at least a half
  best_worst = 5,  // the first item is best, and the second is the worst of the others
  worst = 6,       // the first item is the worst
  tiers = 7,       // a ranking with ties, in groups of tier_sizes()
  rating = 8,      // one item rated value(); only until resolve_summary makes tiers of them
};

// What a row's alternatives have besides their items, as features: the numbers and the levels that have a
// coefficient each. Its words are the two counts, the numbers' features, then each alternative's numbers as
// floats, then each alternative's levels as features.
class RowAttributes {
 public:
  static constexpr Word kNoLevel = UINT32_MAX;

  RowAttributes(const Word* words, size_t alternatives) : words_(words), alternatives_(alternatives) {}

  [[nodiscard]] size_t numbers() const { return words_[0]; }
  [[nodiscard]] size_t levels() const { return words_[1]; }
  [[nodiscard]] Word feature_of(size_t number) const { return words_[2 + number]; }
  [[nodiscard]] float value(size_t place, size_t number) const {
    return std::bit_cast<float>(values_of(place)[number]);
  }
  [[nodiscard]] const Word* values_of(size_t place) const { return words_ + 2 + (1 + place) * numbers(); }
  [[nodiscard]] std::span<const Word> levels_of(size_t place) const {
    return {words_ + 2 + (1 + alternatives_) * numbers() + place * levels(), levels()};
  }
  [[nodiscard]] size_t length() const { return 2 + numbers() + alternatives_ * (numbers() + levels()); }

 private:
  const Word* words_;
  size_t alternatives_;
};

// A view of one row in a stream of words: a header, the items, what the form needs besides, any attributes,
// and `times` unless it is 1. A double takes two words.
class Row {
 public:
  static constexpr Word kFormMask = 15;
  static constexpr Word kHasTimes = 16;
  static constexpr int kSizeShift = 5;
  static constexpr Word kIsNested = Word{1} << 29;
  static constexpr Word kHasAttributes = Word{1} << 31;
  static constexpr Word kHasOrigins = Word{1} << 30;  // only until they are standardised: stored_attributes.h

  static constexpr Word make_header(Form form, size_t size) {
    return static_cast<Word>(size << kSizeShift) | static_cast<Word>(form);
  }

  static constexpr Word kPairHeader = 2 << kSizeShift | static_cast<Word>(Form::ranking);

  explicit Row(const Word* words) : words_(words) {}

  [[nodiscard]] const Word* words() const { return words_; }
  [[nodiscard]] Word header() const { return words_[0]; }
  [[nodiscard]] Form form() const { return static_cast<Form>(header() & kFormMask); }
  [[nodiscard]] size_t size() const { return (header() & (kIsNested - 1)) >> kSizeShift; }
  [[nodiscard]] std::span<const Item> items() const { return {words_ + 1, size()}; }

  // How many leading items were picked one by one, in a ranking, choice, top_k or ballot.
  [[nodiscard]] size_t picks() const {
    if (form() == Form::ranking) return size() - 1;
    if (form() == Form::choice) return 1;
    return form() == Form::top_k ? *extra() : size();
  }
  [[nodiscard]] double value() const { return read_double(extra()); }
  [[nodiscard]] std::span<const Word> tier_sizes() const { return {extra() + 1, *extra()}; }

  [[nodiscard]] bool has_times() const { return (header() & kHasTimes) != 0; }
  // The power of this row's likelihood.
  [[nodiscard]] double times() const { return has_times() ? read_double(words_ + pattern_length()) : 1; }

  // A whole `times` counts equal answers. Any other is the weight of one answer.
  [[nodiscard]] bool has_weight() const {
    return is_nested() || (has_times() && times() != std::floor(times()));
  }
  [[nodiscard]] double weight() const { return has_weight() ? times() : 1; }
  [[nodiscard]] double answers() const { return has_weight() ? 1 : times(); }
  // One of a person's lists of their ratings down to some weight, each of which holds the shorter ones.
  [[nodiscard]] bool is_nested() const { return (header() & kIsNested) != 0; }
  [[nodiscard]] bool is_draw() const { return form() == Form::match && value() == 0.5; }

  [[nodiscard]] bool has_attributes() const { return (header() & kHasAttributes) != 0; }
  [[nodiscard]] bool has_origins() const { return (header() & kHasOrigins) != 0; }
  [[nodiscard]] RowAttributes attributes() const { return {words_ + answer_length(), size()}; }

  // Words up to the attributes, up to `times`, and in all.
  [[nodiscard]] size_t answer_length() const {
    const size_t listed = 1 + size();
    if (form() <= Form::choice) [[likely]]
      return listed;
    if (form() == Form::top_k) return listed + 1;
    if (form() == Form::match || form() == Form::rating) return listed + 2;
    return form() == Form::tiers ? listed + 1 + *extra() : listed;
  }
  [[nodiscard]] size_t pattern_length() const {
    if (!has_attributes()) [[likely]]
      return answer_length();
    return answer_length() + attributes().length() + (has_origins() ? 2 * attributes().numbers() : 0);
  }
  [[nodiscard]] size_t length() const {
    // A bare ranking or choice.
    if ((header() & (kHasAttributes | kHasTimes | (kFormMask - 1))) == 0) [[likely]]
      return 1 + size();
    return pattern_length() + (has_times() ? 2 : 0);
  }

  // Calls visit(items) for each group of equally placed items, best first. A match that is not a draw counts
  // as a win here, and a ballot's unlisted items are left to the caller.
  template <class Visit>
  void for_each_tier(Visit&& visit) const {
    const std::span<const Item> all = items();
    size_t done = 0;
    const auto take = [&](size_t count) {
      if (count != 0) visit(all.subspan(done, count));
      done += count;
    };
    if (form() == Form::tiers) {
      for (const Word count : tier_sizes()) take(count);
    } else if (form() == Form::best_worst || form() == Form::worst) {
      if (form() == Form::best_worst) take(1);
      const size_t worst = done++;
      take(size() - done);
      visit(all.subspan(worst, 1));
    } else {
      const size_t singles = form() == Form::match ? (value() == 0.5 ? 0 : 1) : picks();
      while (done < singles) take(1);
      take(size() - done);
    }
  }

 private:
  [[nodiscard]] const Word* extra() const { return words_ + 1 + size(); }
  static double read_double(const Word* place) {
    double value;
    std::memcpy(&value, place, sizeof value);
    return value;
  }

  const Word* words_;
};

// The rows in a stretch of words, for a range-based loop.
class Rows {
 public:
  class Iterator {
   public:
    explicit Iterator(const Word* place) : place_(place) {}
    Row operator*() const { return Row(place_); }
    Iterator& operator++() {
      place_ += Row(place_).length();
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    const Word* place_;
  };

  explicit Rows(std::span<const Word> words) : words_(words) {}
  [[nodiscard]] Iterator begin() const { return Iterator(words_.data()); }
  [[nodiscard]] Iterator end() const { return Iterator(words_.data() + words_.size()); }

 private:
  std::span<const Word> words_;
};

// Writes the row's pattern with these `times` at `place`, which has room for pattern_length() + 2 words, and
// returns the end.
inline Word* write_row(Row row, double times, Word* place) {
  const size_t length = row.pattern_length();
  place[0] = (row.header() & ~Row::kHasTimes) | (times == 1 ? 0 : Row::kHasTimes);
  for (size_t word = 1; word < length; ++word) place[word] = row.words()[word];
  if (times == 1) return place + length;
  std::memcpy(place + length, &times, sizeof times);
  return place + length + 2;
}

}  // namespace mmnl
