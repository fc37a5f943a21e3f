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
  const auto append = [&](uint64_t value, Word bits) {
    pending |= value << filled;
    filled += bits;
    std::memcpy(place, &pending, sizeof pending);
    place += filled / 8;
    pending >>= filled / 8 * 8;
    filled %= 8;
  };
  size_t record = 0;
  // Two narrow values at a time, since each store waits for the one before.
  for (; record + 1 < records && column.bits > 0 && column.bits <= 28; record += 2) {
    const uint64_t second = words[(record + 1) * length] - column.least;
    append((words[record * length] - column.least) | second << column.bits, 2 * column.bits);
  }
  for (; record < records && column.bits > 0; ++record)
    append(words[record * length] - column.least, column.bits);
}

struct LogShape {
  uint64_t records;
  uint64_t length;
};

void unpack_column(ByteReader& in, LogShape shape, Word* place) {
  const auto column = in.get<LogColumn>();
  const char* source = in.take(column.bytes(shape.records)).data();
  const uint64_t mask = (uint64_t{1} << column.bits) - 1;
  for (size_t record = 0, bit = 0; record < shape.records; ++record, bit += column.bits) {
    uint64_t window;
    std::memcpy(&window, source + bit / 8, sizeof window);
    place[record * shape.length] = column.least + static_cast<Word>(window >> bit % 8 & mask);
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
  size_t bytes = sizeof(LogShape);
  for (size_t first = 0; first < length; ++first) {
    columns[first] = measure_column(&open_[first], records, length);
    bytes += sizeof(LogColumn) + columns[first].bytes(records);
  }
  packed_.push_back({std::pmr::vector<char>(bytes, memory()), 0});
  ByteWriter out(packed_.back().bytes.data());
  out.put(LogShape{records, length});
  for (size_t first = 0; first < length; ++first) {
    out.put(columns[first]);
    pack_column(&open_[first], records, length, columns[first], out.claim(columns[first].bytes(records)));
  }
  packed_words_ += open_size_;
  open_size_ = 0;
}

std::span<const Word> RowLog::read(size_t chunk, Buffer<Word>& scratch) const {
  if (chunk == packed_.size()) return {open_.data(), open_size_};
  ByteReader in(packed_[chunk].bytes, "aggregate state");
  const auto shape = in.get<LogShape>();
  scratch.resize(shape.records * shape.length);
  for (size_t first = 0; first < shape.length; ++first) unpack_column(in, shape, &scratch[first]);
  return scratch;
}

size_t RowLog::read_first_words(size_t chunk, Buffer<Word>& words) const {
  if (chunk == packed_.size()) return 0;
  ByteReader in(packed_[chunk].bytes, "aggregate state");
  const auto shape = in.get<LogShape>();
  if (shape.length == 1) return 0;
  words.resize(shape.records);
  unpack_column(in, {shape.records, 1}, words.data());
  return shape.length;
}

void RowLog::write(ByteWriter& out) {
  pack_open_chunk();
  out.put(packed_words_);
  out.put(recodings_.size());
  for (const Recoding& recoding : recodings_) {
    for (const auto* codes : {&recoding.respondents, &recoding.items, &recoding.features})
      out.put_array(*codes);
  }
  out.put(packed_.size());
  for (const Chunk& chunk : packed_) {
    poll();
    out.put(chunk.origin);
    out.put_array(chunk.bytes);
  }
}

void RowLog::absorb(ByteReader& in, std::span<const Word> respondents, std::span<const Word> items,
                    std::span<const Word> features) {
  const auto words = in.get<size_t>();
  if (words == 0) return;
  packed_words_ += words;
  const auto copy = [&](std::span<const Word> codes) {
    return std::pmr::vector<Word>(codes.begin(), codes.end(), memory());
  };
  recodings_.push_back({copy(respondents), copy(items), copy(features)});
  const size_t first_origin = recodings_.size();
  const auto recoded = [&](std::span<const Word> codes) {
    std::pmr::vector<Word> own(memory());
    in.get_array(own);
    for (Word& code : own) code = codes[code];
    return own;
  };
  for (auto left = in.get<size_t>(); left > 0; --left) {
    std::pmr::vector<Word> of_respondents = recoded(respondents);
    std::pmr::vector<Word> of_items = recoded(items);
    std::pmr::vector<Word> of_features = recoded(features);
    recodings_.push_back({std::move(of_respondents), std::move(of_items), std::move(of_features)});
  }
  for (auto left = in.get<size_t>(); left > 0; --left) {
    poll();
    const size_t origin = first_origin + in.get<size_t>();
    const Bytes bytes = in.take(in.get<uint64_t>());
    // Inserting would copy byte by byte, through the allocator.
    packed_.push_back({std::pmr::vector<char>(bytes.size(), memory()), origin});
    std::memcpy(packed_.back().bytes.data(), bytes.data(), bytes.size());
  }
}

}  // namespace mmnl
