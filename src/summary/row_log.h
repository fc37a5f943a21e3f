#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/bytes.h"
#include "summary/row.h"

namespace mmnl {

// Records of words in order of arrival. They gather in an open chunk, which is bit-packed when it is full: a
// pair with its respondent then takes about 5 bytes, in memory and between parallel workers.
class RowLog {
 public:
  explicit RowLog(std::pmr::memory_resource* memory) : open_(memory), packed_(memory) {}

  [[nodiscard]] bool has_room(size_t words) const { return open_size_ + words <= open_.size(); }
  // Moves the records of the open chunk.
  void make_room(size_t words);

  // Write a record at end(), where there is room, and pass the end of it to commit().
  Word* end() { return open_.data() + open_size_; }
  void commit(const Word* record_end) {
    const size_t length = record_end - end();
    common_length_ = open_size_ == 0 || length == common_length_ ? length : 1;
    open_size_ += length;
  }

  // In words.
  [[nodiscard]] size_t size() const { return packed_words_ + open_size_; }

  [[nodiscard]] size_t chunks() const { return packed_.size() + 1; }
  // The result may lie in `scratch`.
  std::span<const Word> read(size_t chunk, Buffer<Word>& scratch) const;

  // Writes a count, then that many chunks, each of which read_written() gives back in `words`.
  void write(ByteWriter& out);
  static void read_written(ByteReader& in, Buffer<Word>& words);

 private:
  void pack_open_chunk();

  std::pmr::vector<Word> open_;
  size_t open_size_ = 0;
  size_t common_length_ = 1;  // of the open chunk's records, or 1 if they differ
  std::pmr::vector<std::pmr::vector<char>> packed_;
  size_t packed_words_ = 0;
};

}  // namespace mmnl
