#pragma once

#include <algorithm>
#include <memory_resource>
#include <span>
#include <vector>

#include "summary/row.h"

namespace mmnl {

// Words in order of arrival, in chunks that never move.
class RowLog {
 public:
  struct Chunk {
    Word* words;
    size_t size;
    size_t capacity;
  };

  explicit RowLog(std::pmr::memory_resource* memory) : memory_(memory), chunks_(memory) {}
  ~RowLog() {
    for (const Chunk& chunk : chunks_) {
      memory_->deallocate(chunk.words, chunk.capacity * sizeof(Word), alignof(Word));
    }
  }
  RowLog(const RowLog&) = delete;
  RowLog& operator=(const RowLog&) = delete;

  // Room for this many words side by side. Follow with commit(the end of what was written).
  Word* reserve(size_t words) {
    if (chunks_.empty() || chunks_.back().size + words > chunks_.back().capacity) [[unlikely]] {
      add_chunk(words);
    }
    return chunks_.back().words + chunks_.back().size;
  }
  void commit(const Word* end) { chunks_.back().size = end - chunks_.back().words; }

  [[nodiscard]] std::span<const Chunk> chunks() const { return chunks_; }

  [[nodiscard]] size_t size() const {
    size_t words = 0;
    for (const Chunk& chunk : chunks_) words += chunk.size;
    return words;
  }

 private:
  void add_chunk(size_t words) {
    constexpr size_t kLargestChunk = size_t{2} << 20;
    const size_t capacity = std::max(words, std::clamp<size_t>(size() / 2, 64, kLargestChunk));
    auto* chunk = static_cast<Word*>(memory_->allocate(capacity * sizeof(Word), alignof(Word)));
    chunks_.push_back({chunk, 0, capacity});
  }

  std::pmr::memory_resource* memory_;
  std::pmr::vector<Chunk> chunks_;
};

}  // namespace mmnl
