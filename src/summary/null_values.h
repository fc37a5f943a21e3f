#pragma once

#include <map>
#include <memory_resource>
#include <string>

#include "base/bytes.h"
#include "base/host.h"
#include "summary/tally.h"

namespace mmnl {

// For each attribute, the rows in which it was NULL, so that their task or match was skipped.
class NullValues {
 public:
  explicit NullValues(std::pmr::memory_resource* memory = std::pmr::new_delete_resource()) : rows_(memory) {}

  void count(std::string_view name, uint64_t rows) {
    auto found = rows_.find(name);
    if (found == rows_.end()) found = rows_.emplace(name, 0).first;
    found->second = std::min(found->second + std::min(rows, Tally::kMaxCount), Tally::kMaxCount);
  }
  void operator+=(const NullValues& other) {
    for (const auto& [name, rows] : other) count(name, rows);
  }

  using Map = std::pmr::map<std::pmr::string, uint64_t, std::less<>>;
  [[nodiscard]] Map::const_iterator begin() const { return rows_.begin(); }
  [[nodiscard]] Map::const_iterator end() const { return rows_.end(); }

  void write(ByteWriter& out) const {
    out.put<uint64_t>(rows_.size());
    for (const auto& [name, rows] : rows_) {
      out.put_array(name);
      out.put(rows);
    }
  }
  // Adds what `write` wrote.
  void absorb(ByteReader& in) {
    for (auto left = in.get<uint64_t>(); left > 0; --left) {
      poll_at(left);
      const Bytes name = in.take(in.get<uint64_t>());
      count({name.data(), name.size()}, in.get<uint64_t>());
    }
  }

  bool operator==(const NullValues&) const = default;

 private:
  Map rows_;
};

}  // namespace mmnl
