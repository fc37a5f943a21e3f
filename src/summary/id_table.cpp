#include "summary/id_table.h"

#include <bit>
#include <utility>

#include "base/host.h"

namespace mmnl {

std::string uuid_text(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  text.reserve(36);
  for (size_t place = 0; place < bytes.size(); ++place) {
    if (place == 4 || place == 6 || place == 8 || place == 10) text += '-';
    const auto byte = static_cast<unsigned char>(bytes[place]);
    text += kDigits[byte >> 4];
    text += kDigits[byte & 15];
  }
  return text;
}

Code IdTable::intern_integer(int64_t integer) {
  if (static_cast<uint64_t>(integer) < small_integers_.size()) return add_integer(integer);
  return code_of_hashed(keys_.intern(bytes_of(integer)), integer);
}

// For an integer that is small, or new.
Code IdTable::add_integer(int64_t integer) {
  const auto place = static_cast<uint64_t>(integer);
  if (place < small_integers_.size() && small_integers_[place] != kNullCode) return small_integers_[place];
  const auto code = static_cast<Code>(size());
  integers_.push_back(integer);
  if (place < small_integers_.size()) {
    small_integers_[place] = code;
  } else if (place < 16 * size()) {  // the keys are dense enough to pay for a longer table
    small_integers_.resize(std::bit_ceil(place + 1), kNullCode);
    for (Code own = 0; own < size(); ++own) {
      poll_at(own);
      if (static_cast<uint64_t>(integers_[own]) < small_integers_.size())
        small_integers_[integers_[own]] = own;
    }
  }
  return code;
}

Code IdTable::code_of_hashed(uint32_t number, int64_t integer) {
  if (number == hashed_integers_.size()) hashed_integers_.push_back(add_integer(integer));
  return hashed_integers_[number];
}

inline void IdTable::deliver(Code code, std::string_view key, Code* place) {
  *place = kind_ == IdKind::integer ? code_of_hashed(code, ByteReader(key, "id").get<int64_t>()) : code;
}

void IdTable::fill_in(std::string_view key, Code* place) {
  queue_.push(keys_, key, place, [this](auto... result) { deliver(result...); });
}

void IdTable::settle() {
  queue_.drain(keys_, [this](auto... result) { deliver(result...); });
  for (Waiting& own : waiting_) {
    if (own.place != nullptr) *std::exchange(own.place, nullptr) = code_of(own.integer);
  }
}

std::vector<Code> IdTable::merge(const Names& ids, const Repeats& repeats) {
  std::vector<Code> codes(ids.size());
  for (size_t index = 0; index < codes.size(); ++index) {
    poll_at(index);
    codes[index] = code_of(ids[index]);
    if (!repeats.empty()) count_repeats(codes[index], repeats[index]);
  }
  return codes;
}

void IdTable::count_repeats(Code code, uint64_t rows) {
  if (rows == 0) return;
  if (repeats_.size() <= code) repeats_.resize(code + 1);
  repeats_[code] = std::min(repeats_[code] + rows, Tally::kMaxCount);
}

Repeats IdTable::repeats_of(std::span<const Code> codes) const {
  Repeats repeats;
  for (size_t index = 0; index < codes.size(); ++index) {
    poll_at(index);
    if (codes[index] >= repeats_.size() || repeats_[codes[index]] == 0) continue;
    repeats.resize(codes.size());
    repeats[index] = repeats_[codes[index]];
  }
  return repeats;
}

std::string IdTable::text(Code code) const {
  if (kind_ == IdKind::integer) return std::to_string(integers_[code]);
  const std::string_view key = keys_[code];
  return kind_ == IdKind::uuid ? uuid_text(key) : std::string(key);
}

Names IdTable::texts() const {
  Names names;
  for (Code code = 0; code < size(); ++code) {
    poll_at(code);
    names.push_back(text(code));
  }
  return names;
}

void IdTable::write(ByteWriter& out) const {
  out.put(kind_);
  kind_ == IdKind::integer ? out.put_array(integers_) : keys_.write(out);
  out.put_array(repeats_);
}

std::vector<Code> IdTable::absorb(ByteReader& in) {
  const auto kind = in.get<IdKind>();
  std::vector<Code> codes(in.get<uint64_t>());
  if (!codes.empty()) kind_ = kind;
  for (size_t index = 0; index < codes.size(); ++index) {
    poll_at(index);
    if (kind == IdKind::integer) {
      fill_in(in.get<int64_t>(), &codes[index]);
    } else {
      const Bytes key = in.take(in.get<uint32_t>());
      fill_in({key.data(), key.size()}, &codes[index]);
    }
  }
  settle();
  Repeats repeats;
  in.get_array(repeats);
  for (size_t index = 0; index < repeats.size(); ++index) {
    poll_at(index);
    count_repeats(codes[index], repeats[index]);
  }
  return codes;
}

}  // namespace mmnl
