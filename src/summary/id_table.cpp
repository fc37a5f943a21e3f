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
  const Code code = keys_.intern(bytes_of(integer));
  remember_integer(integer, code);
  return code;
}

void IdTable::remember_integer(int64_t integer, Code code) {
  const auto place = static_cast<uint64_t>(integer);
  // The shortcut grows only while the keys are dense enough to pay for it.
  if (place >= small_integers_.size() && place < 16 * size()) {
    small_integers_.resize(std::bit_ceil(place + 1), kNullCode);
  }
  if (place < small_integers_.size()) small_integers_[place] = code;
}

inline void IdTable::deliver(Code code, std::string_view key, Code* place) {
  *place = code;
  if (kind_ == IdKind::integer) remember_integer(ByteReader(key, "id").get<int64_t>(), code);
}

void IdTable::fill_in(std::string_view key, Code* place) {
  queue_.push(keys_, key, place, [this](auto... result) { deliver(result...); });
}

void IdTable::settle() {
  queue_.drain(keys_, [this](auto... result) { deliver(result...); });
  if (last_place_ != nullptr) *std::exchange(last_place_, nullptr) = code_of(last_integer_);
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
  const std::string_view key = keys_[code];
  if (kind_ == IdKind::integer) return std::to_string(ByteReader(key, "id").get<int64_t>());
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
  keys_.write(out);
  out.put_array(repeats_);
}

std::vector<Code> IdTable::absorb(ByteReader& in) {
  const auto kind = in.get<IdKind>();
  std::vector<Code> codes(in.get<uint64_t>());
  if (!codes.empty()) kind_ = kind;
  for (size_t index = 0; index < codes.size(); ++index) {
    poll_at(index);
    const Bytes key = in.take(in.get<uint32_t>());
    kind == IdKind::integer ? fill_in(ByteReader(key, "id").get<int64_t>(), &codes[index])
                            : fill_in({key.data(), key.size()}, &codes[index]);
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
