#include "summary/row_builder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/limits.h"
#include "base/sort.h"
#include "summary/lookalikes.h"

namespace mmnl {
namespace {

void check_rating(double rating) {
  if (std::isfinite(rating)) return;
  throw Error(Fault::out_of_range, concat("rating must be a finite number, not ", number_text(rating)),
              "Use NULL for a missing rating.");
}

[[noreturn]] void refuse_unshown_pick(const std::string& pick, RowBuilder::Codes shown, const IdTable& ids) {
  const std::string folded = folded_id(pick);
  std::string hint = "shown lists every item that was on offer, the picked ones too.";
  for (size_t place = 0; place < shown.size(); ++place) {
    poll_at(place);
    if (shown[place] != kNullCode && folded_id(ids.text(shown[place])) == folded)
      hint = lookalike_hint(pick, ids.text(shown[place]));
  }
  throw Error(Fault::invalid_value, concat("item ", quoted_id(pick), " was picked but is not in shown"),
              hint);
}

}  // namespace

void blame_respondent(const Error& error, std::optional<std::string_view> respondent) {
  // Memory runs out whoever's row it is.
  const bool is_own = respondent && error.fault() != Fault::memory;
  throw Error(error.fault(),
              is_own ? concat(error.what(), " (respondent ", quoted_id(*respondent), ")") : error.what(),
              error.hint());
}

void check_times(double times) {
  if (times >= 0 && times <= kMaxTimes) return;
  throw Error(Fault::out_of_range,
              concat("times must be a number from 0 to ", kMaxTimes, ", not ", number_text(times)),
              "times says how often the row came. Use 1 for a plain row, and 0 to leave it out.");
}

void check_row_size(size_t entries) {
  if (entries <= kMaxRowItems) return;
  throw Error(Fault::limit, concat("a row lists ", entries, " items, more than the limit of ", kMaxRowItems),
              "List fewer items in a row. mmnl_top_k without shown ranks a few items above all the others.");
}

void RowBuilder::Sightings::clear(size_t room) {
  mask_ = std::bit_ceil(std::max<size_t>(1024, 2 * room)) - 1;
  if (slots_.size() <= mask_) slots_.resize(mask_ + 1);
  ++stamp_;
}

inline uint32_t& RowBuilder::Sightings::of(Code item) {
  size_t place = (item * uint64_t{0x9E3779B97F4A7C15} >> 40) & mask_;
  while (slots_[place].stamp == stamp_) {
    if (slots_[place].item == item) return slots_[place].lists;
    place = (place + 1) & mask_;
  }
  slots_[place] = {stamp_, item, 0};
  return slots_[place].lists;
}

void RowBuilder::start_lists(size_t entries) {
  start(entries);
  sightings_.clear(entries);
}

// Notes that the list holds the item, and says whether it is new to the row.
inline bool RowBuilder::admit(Code item, uint32_t list) {
  if (item == kNullCode) {
    dropped_null_ = true;
    return false;
  }
  uint32_t& lists = sightings_.of(item);
  const uint32_t before = lists;
  lists |= list;
  if (before == 0) return true;
  if ((before & list) != 0 && (before & Sightings::kRepeated) == 0) {
    lists |= Sightings::kRepeated;
    repeated_.push_back(item);
  }
  return false;
}

void RowBuilder::append(Codes items, uint32_t list) {
  if (items.size() > 4096) poll();
  Word* end = &words_[1 + size_];
  for (const Code item : items) {
    if (admit(item, list)) *end++ = item;
  }
  size_ = end - &words_[1];
}

// Appends the items that were shown and not picked.
void RowBuilder::append_shown(Codes shown, const IdTable& ids) {
  const size_t picked = size_;
  append(shown, Sightings::kShown);
  for (size_t place = 1; place <= picked; ++place) {
    if ((sightings_.of(words_[place]) & Sightings::kShown) == 0)
      refuse_unshown_pick(ids.text(words_[place]), shown, ids);
  }
}

void RowBuilder::finish_picks(size_t picks) {
  if (size_ < 2 || picks == 0) skipped_ = &Tally::skipped_nothing_to_compare;
  const Form form = picks + 1 >= size_ ? Form::ranking : picks == 1 ? Form::choice : Form::top_k;
  words_[0] = Row::make_header(form, size_);
  words_[1 + size_] = static_cast<Word>(picks);
}

void RowBuilder::finish_with_value(Form form, double value) {
  words_[0] = Row::make_header(form, size_);
  value += 0.0;  // -0 and 0 must be one pattern
  std::memcpy(&words_[1 + size_], &value, sizeof value);
}

void RowBuilder::ranking(Codes ranked) {
  start_lists(ranked.size());
  append(ranked, Sightings::kPicked);
  finish_picks(size_);
}

void RowBuilder::ballot(Codes ranked) {
  start_lists(ranked.size());
  append(ranked, Sightings::kPicked);
  if (size_ == 0) skipped_ = &Tally::skipped_nothing_to_compare;
  words_[0] = Row::make_header(Form::ballot, size_);
}

void RowBuilder::top_k(Codes ranked, Codes shown, const IdTable& ids) {
  start_lists(ranked.size() + shown.size());
  append(ranked, Sightings::kPicked);
  const size_t picks = size_;
  append_shown(shown, ids);
  finish_picks(picks);
}

void RowBuilder::best_worst(Code best, Code worst, Codes shown, const IdTable& ids) {
  if (best == kNullCode && worst == kNullCode) return skip_for_null();
  if (worst == kNullCode) return top_k({&best, 1}, shown, ids);
  if (best == worst) {
    throw Error(Fault::invalid_value, concat("item ", quoted_id(ids.text(best)), " is both best and worst"),
                "Pass NULL for an answer that is missing, or leave the row out.");
  }
  const std::array<Code, 2> both{best, worst};
  const bool has_best = best != kNullCode;
  start_lists(2 + shown.size());
  append(Codes(both).last(has_best ? 2 : 1), Sightings::kPicked);
  append_shown(shown, ids);
  if (size_ > 2) {
    words_[0] = Row::make_header(has_best ? Form::best_worst : Form::worst, size_);
    return;
  }
  if (!has_best) std::swap(words_[1], words_[2]);
  finish_picks(1);
}

void RowBuilder::match(Code a, Code b, double outcome) {
  if (a == kNullCode || b == kNullCode) return skip_for_null();
  if (!(outcome >= 0 && outcome <= 1)) {
    throw Error(Fault::out_of_range, concat("outcome must be from 0 to 1, not ", number_text(outcome)),
                "Use 1 where a won, 0 where b won, and 0.5 for a draw.");
  }
  // Written without branches, since who won is what a processor cannot guess.
  const Code swap = (a ^ b) * static_cast<Code>(outcome < 0.5);
  pair(a ^ swap, b ^ swap);
  const double won = std::max(outcome, 1 - outcome);
  size_ = 2;
  finish_with_value(won == 1 ? Form::ranking : Form::match, won);
}

void RowBuilder::rated_list(Codes items, std::span<const double> ratings) {
  start_lists(items.size());
  rated_.clear();
  for (size_t place = 0; place < items.size(); ++place) {
    poll_at(place);
    if (items[place] != kNullCode) check_rating(ratings[place]);
    if (admit(items[place], Sightings::kPicked)) rated_.emplace_back(ratings[place], items[place]);
  }
  sort_polling(rated_.begin(), rated_.end(), [](const auto& a, const auto& b) { return a.first > b.first; });

  size_ = rated_.size();
  Word* tier_sizes = &words_[2 + size_];
  size_t tiers = 0;
  for (size_t place = 0; place < size_; ++place) {
    words_[1 + place] = rated_[place].second;
    if (place == 0 || rated_[place].first != rated_[place - 1].first) tier_sizes[tiers++] = 0;
    ++tier_sizes[tiers - 1];
  }
  // Ties in the lowest group alone are a top-k.
  if (tiers == 0 || tiers - 1 + tier_sizes[tiers - 1] == size_)
    return finish_picks(tiers == 0 ? 0 : tiers - 1);
  words_[0] = Row::make_header(Form::tiers, size_);
  words_[1 + size_] = static_cast<Word>(tiers);
}

void RowBuilder::rating(Code item, double rating) {
  if (item == kNullCode) return skip_for_null();
  check_rating(rating);
  start(1);
  words_[1] = item;
  size_ = 1;
  finish_with_value(Form::rating, rating);
}

}  // namespace mmnl
