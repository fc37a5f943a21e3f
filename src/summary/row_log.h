#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/bytes.h"
#include "summary/row.h"

namespace mmnl {

// From the codes of another worker's tables to those of this one's.
struct Recoding {
  std::pmr::vector<Word> respondents;
  std::pmr::vector<Word> items;
  std::pmr::vector<Word> features;
};

// Records of words in order of arrival. They gather in an open chunk, which is bit-packed when it is full: a
// pair with its respondent then takes about 5 bytes, in memory and between parallel workers. Another
// worker's chunks stay as they came, beside their Recoding.
class RowLog {
 public:
  explicit RowLog(std::pmr::memory_resource* memory) : open_(memory), packed_(memory), recodings_(memory) {}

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
  // Reads just the first word of each record, and returns their length. 0 unless they are packed as a table.
  size_t read_first_words(size_t chunk, Buffer<Word>& words) const;

  // 0 if the chunk has this log's own codes, or else one more than its place in recodings().
  [[nodiscard]] size_t origin_of(size_t chunk) const {
    return chunk < packed_.size() ? packed_[chunk].origin : 0;
  }
  [[nodiscard]] std::span<const Recoding> recodings() const { return recodings_; }

  void write(ByteWriter& out);
  // Adds the chunks that `write` wrote. The arguments are the codes here of that log's own.
  void absorb(ByteReader& in, std::span<const Word> respondents, std::span<const Word> items,
              std::span<const Word> features);

 private:
  struct Chunk {
    std::pmr::vector<char> bytes;
    size_t origin;
  };

  [[nodiscard]] std::pmr::memory_resource* memory() const { return open_.get_allocator().resource(); }
  void pack_open_chunk();

  std::pmr::vector<Word> open_;
  size_t open_size_ = 0;
  size_t common_length_ = 1;  // of the open chunk's records, or 1 if they differ
  std::pmr::vector<Chunk> packed_;
  std::pmr::vector<Recoding> recodings_;
  size_t packed_words_ = 0;
};

}  // namespace mmnl
