#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "base/intern_queue.h"
#include "base/names.h"
#include "summary/repeats.h"

namespace mmnl {

// An id's number in one IdTable, in order of arrival.
using Code = uint32_t;
inline constexpr Code kNullCode = Interner::kAbsent;

// How a table's keys spell ids. Ids are identified by their text, but making it for every row would be slow.
enum class IdKind : uint8_t { text, integer, uuid };

std::string uuid_text(std::string_view bytes);

// The ids of the items, or of the respondents, that an aggregate has seen.
class IdTable {
 public:
  explicit IdTable(std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : keys_(memory),
        integers_(memory),
        small_integers_(memory),
        hashed_integers_(memory),
        queue_(memory),
        repeats_(memory) {}

  void set_kind(IdKind kind) { kind_ = kind; }
  [[nodiscard]] size_t size() const { return kind_ == IdKind::integer ? integers_.size() : keys_.size(); }

  // For UTF-8 text, or the 16 bytes of a uuid.
  Code code_of(std::string_view key) { return keys_.intern(key); }

  Code code_of(int64_t integer) {
    const auto place = static_cast<uint64_t>(integer);
    if (place < small_integers_.size() && small_integers_[place] != kNullCode) return small_integers_[place];
    return intern_integer(integer);
  }

  // The same for a caller who can wait until settle() to find the code in `place`, which is quicker.
  void fill_in(std::string_view key, Code* place);
  void fill_in(int64_t integer, Code* place) {
    const auto index = static_cast<uint64_t>(integer);
    if (index >= small_integers_.size()) return fill_in(bytes_of(integer), place);
    __builtin_prefetch(&small_integers_[index]);
    Waiting& oldest = waiting_[arrived_++ % waiting_.size()];
    if (oldest.place != nullptr) *oldest.place = code_of(oldest.integer);
    oldest = {integer, place};
  }
  void settle();

  // Adds a stored list of ids with its repeats, and returns their codes here.
  std::vector<Code> merge(const Names& ids, const Repeats& repeats);

  [[nodiscard]] std::string text(Code code) const;
  [[nodiscard]] Names texts() const;

  void count_repeats(Code code, uint64_t rows);
  // Those of these ids, in their order.
  [[nodiscard]] Repeats repeats_of(std::span<const Code> codes) const;

  void write(ByteWriter& out) const;
  // Adds the ids that `write` wrote, and returns their codes here.
  std::vector<Code> absorb(ByteReader& in);

 private:
  struct Waiting {
    int64_t integer;
    Code* place;
  };

  static std::string_view bytes_of(const int64_t& integer) {
    return {reinterpret_cast<const char*>(&integer), sizeof integer};
  }
  Code intern_integer(int64_t integer);
  Code add_integer(int64_t integer);
  Code code_of_hashed(uint32_t number, int64_t integer);
  void deliver(Code code, std::string_view key, Code* place);

  IdKind kind_ = IdKind::text;
  Interner keys_;
  std::pmr::vector<int64_t> integers_;      // by code
  std::pmr::vector<Code> small_integers_;   // by value: serial keys need no hashing
  std::pmr::vector<Code> hashed_integers_;  // the others, by their number in keys_
  InternQueue<Code*> queue_;
  std::pmr::vector<uint64_t> repeats_;  // by code, up to the last that has any
  std::array<Waiting, 8> waiting_{};    // for a few rows each, while their codes load
  size_t arrived_ = 0;
};

}  // namespace mmnl
