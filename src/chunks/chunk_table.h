#pragma once

#include <functional>
#include <string_view>

#include "base/bytes.h"

namespace mmnl {

// What a fit needs from the program that holds the table. A chunk is all the summaries of one bucket.
class ChunkTable {
 public:
  using Visit = std::function<void(Bytes answer, std::string_view bucket)>;

  ChunkTable() = default;
  ChunkTable(const ChunkTable&) = delete;
  ChunkTable& operator=(const ChunkTable&) = delete;
  virtual ~ChunkTable() = default;

  // One pass: runs answer_request on every chunk, wherever it lies, and visits the answers in any order.
  virtual void pass(Bytes request, const Visit& visit) = 0;

  // A temporary file, for what memory need not hold. All appends come before the first read.
  virtual void append_to_file(Bytes bytes) = 0;
  virtual void read_from_file(size_t offset, std::span<char> bytes) = 0;
};

}  // namespace mmnl
