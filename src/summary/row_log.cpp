#include "summary/row_log.h"

#include <algorithm>
#include <bit>

#include "base/host.h"

namespace mmnl {
namespace {

constexpr size_t kLogChunkWords = size_t{1} << 15;

// Records of one length make a table. Each column is stored as its excess over its least value, in as few
// bits as the largest excess needs.
struct LogColumn {
  Word least;
  Word bits;

  // With room to read and write 8 bytes at a time.
  [[nodiscard]] size_t bytes(size_t records) const { return records * bits / 8 + 8; }
};

LogColumn measure_column(const Word* words, size_t records, size_t length) {
  Word least = UINT32_MAX;
  Word most = 0;
  for (size_t record = 0; record < records; ++record) {
    least = std::min(least, words[record * length]);
    most = std::max(most, words[record * length]);
  }
  return {least, static_cast<Word>(std::bit_width(most - least))};
}

void pack_column(const Word* words, size_t records, size_t length, LogColumn column, char* place) {
  uint64_t pending = 0;
  Word filled = 0;
  for (size_t record = 0; record < records && column.bits > 0; ++record) {
    pending |= uint64_t{words[record * length] - column.least} << filled;
    filled += column.bits;
    std::memcpy(place, &pending, sizeof pending);
    place += filled / 8;
    pending >>= filled / 8 * 8;
    filled %= 8;
  }
}

void unpack_chunk(Bytes packed, Buffer<Word>& words) {
  ByteReader in(packed, "aggregate state");
  const auto records = in.get<uint64_t>();
  const auto length = in.get<uint64_t>();
  words.resize(records * length);
  for (size_t first = 0; first < length; ++first) {
    const auto column = in.get<LogColumn>();
    const char* source = in.take(column.bytes(records)).data();
    const uint64_t mask = (uint64_t{1} << column.bits) - 1;
    Word* place = &words[first];
    for (size_t record = 0, bit = 0; record < records; ++record, bit += column.bits) {
      uint64_t window;
      std::memcpy(&window, source + bit / 8, sizeof window);
      place[record * length] = column.least + static_cast<Word>(window >> bit % 8 & mask);
    }
  }
}

}  // namespace

void RowLog::make_room(size_t words) {
  if (open_size_ + words > kLogChunkWords) pack_open_chunk();
  if (!has_room(words)) open_.resize(std::max<size_t>(64, std::bit_ceil(open_size_ + words)));
}

void RowLog::pack_open_chunk() {
  if (open_size_ == 0) return;
  // A few long records would not pay for their columns.
  const size_t length = open_size_ >= 32 * common_length_ ? common_length_ : 1;
  const size_t records = open_size_ / length;
  std::vector<LogColumn> columns(length);
  size_t bytes = 2 * sizeof(uint64_t);
  for (size_t first = 0; first < length; ++first) {
    columns[first] = measure_column(&open_[first], records, length);
    bytes += sizeof(LogColumn) + columns[first].bytes(records);
  }
  ByteWriter out(packed_.emplace_back(bytes).data());
  out.put<uint64_t>(records);
  out.put<uint64_t>(length);
  for (size_t first = 0; first < length; ++first) {
    out.put(columns[first]);
    pack_column(&open_[first], records, length, columns[first], out.claim(columns[first].bytes(records)));
  }
  packed_words_ += open_size_;
  open_size_ = 0;
}

std::span<const Word> RowLog::read(size_t chunk, Buffer<Word>& scratch) const {
  if (chunk == packed_.size()) return {open_.data(), open_size_};
  unpack_chunk(packed_[chunk], scratch);
  return scratch;
}

void RowLog::write(ByteWriter& out) {
  pack_open_chunk();
  out.put<uint64_t>(packed_.size());
  for (const std::pmr::vector<char>& chunk : packed_) {
    poll();
    out.put_array(chunk);
  }
}

void RowLog::read_written(ByteReader& in, Buffer<Word>& words) {
  unpack_chunk(in.take(in.get<uint64_t>()), words);
}

}  // namespace mmnl
