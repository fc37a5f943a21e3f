#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>

#include "base/error.h"

namespace mmnl {

static_assert(std::endian::native == std::endian::little, "stored values are little-endian");

using Bytes = std::span<const char>;

// Provides the memory for an encoded value, so that it is written where it will stay.
using Allocate = std::function<char*(size_t bytes)>;

// Large arrays are copied in pieces, with a poll before each.
inline constexpr size_t kBytesPerCopy = size_t{1} << 20;
void copy_polling(char* destination, const char* source, size_t bytes);

// Writes numbers and arrays one after another. Without a destination it only measures them.
class ByteWriter {
 public:
  explicit ByteWriter(char* destination = nullptr) : destination_(destination) {}

  [[nodiscard]] size_t size() const { return size_; }

  // The place of the next `bytes` bytes, or null when measuring.
  char* claim(size_t bytes) {
    size_ += bytes;
    return destination_ == nullptr ? nullptr : destination_ + size_ - bytes;
  }

  template <class T>
  void put(const T& value) {
    put_bytes(&value, sizeof value);
  }

  template <class Array>
  void put_array(const Array& values) {
    put<uint64_t>(values.size());
    put_bytes(values.data(), values.size() * sizeof values[0]);
  }

  void put_bytes(const void* source, size_t bytes) {
    char* place = claim(bytes);
    if (place == nullptr || bytes == 0) return;
    if (bytes >= kBytesPerCopy) return copy_polling(place, static_cast<const char*>(source), bytes);
    std::memcpy(place, source, bytes);
  }

 private:
  char* destination_;
  size_t size_ = 0;
};

// Reads what a ByteWriter wrote, and never past the end.
class ByteReader {
 public:
  // `type` names the value in errors.
  ByteReader(Bytes bytes, std::string_view type) : rest_(bytes), type_(type) {}

  // `problem` completes "invalid mmnl_summary: ...".
  void require(bool condition, std::string_view problem) const {
    if (!condition) [[unlikely]]
      reject(problem);
  }
  [[noreturn]] void reject(std::string_view problem) const;
  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }
  void require_end() const { require(rest_.empty(), "it has bytes left over"); }

  Bytes take(size_t count, size_t bytes_each = 1) {
    require(count <= rest_.size() / bytes_each, "it is cut short");
    const Bytes taken = rest_.first(count * bytes_each);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  template <class T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  template <class Array>
  void get_array(Array& values) {
    static_assert(kBytesPerCopy % sizeof values[0] == 0);
    const auto count = get<uint64_t>();
    const Bytes source = take(count, sizeof values[0]);
    values.clear();
    values.reserve(count);
    // Resizing may fill with zeros, so it goes in pieces too.
    for (size_t done = 0; done < source.size(); done += kBytesPerCopy) {
      const size_t bytes = std::min(kBytesPerCopy, source.size() - done);
      values.resize((done + bytes) / sizeof values[0]);
      ByteWriter(reinterpret_cast<char*>(values.data()) + done).put_bytes(source.data() + done, bytes);
    }
  }

 private:
  Bytes rest_;
  std::string_view type_;
};

}  // namespace mmnl
