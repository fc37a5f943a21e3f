#include "chunks/split_respondents.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <map>

#include "base/sort.h"

namespace mmnl {
namespace {

constexpr size_t kSuspectsPerPass = 256;

uint64_t hash_of_respondent(std::string_view id, uint64_t mask) {
  return XXH3_64bits(id.data(), id.size()) & mask;
}

// Every chunk's hashes, cut into slices by their size. In the file, a chunk is a count and that many hashes
// for each slice in turn.
class SlicedHashes {
 public:
  SlicedHashes(ChunkTable& table, uint64_t hashes) : table_(table), slices_(1 + hashes / slice_size()) {
    require_memory(static_cast<double>(slices_) * sizeof(std::vector<uint64_t>), "comparing the respondents");
  }

  void add_chunk(std::span<const uint64_t> hashes) {
    std::vector<std::vector<uint64_t>> pieces(slices_);
    for (size_t index = 0; index < hashes.size(); ++index) {
      poll_at(index);
      pieces[static_cast<size_t>(static_cast<unsigned __int128>(hashes[index]) * slices_ >> 64)].push_back(
          hashes[index]);
    }
    std::vector<char> bytes((slices_ + hashes.size()) * sizeof(uint64_t));
    ByteWriter out(bytes.data());
    for (const std::vector<uint64_t>& piece : pieces) out.put_array(piece);
    table_.append_to_file(bytes);
    unread_.push_back(std::exchange(file_size_, file_size_ + bytes.size()));
  }

  [[nodiscard]] size_t slices() const { return slices_; }

  // The hashes of the next slice, sorted.
  Buffer<Keyed> next_slice() {
    Buffer<Keyed> slice;
    std::vector<uint64_t> piece;
    for (size_t& offset : unread_) {
      poll();
      read(offset, 1, piece);
      read(offset, piece[0], piece);
      for (const uint64_t hash : piece) slice.push_back({hash, 0});
    }
    sort_by_key(slice);
    return slice;
  }

 private:
  static size_t slice_size() { return std::min<size_t>(1 << 16, host().max_memory() / 256); }

  void read(size_t& offset, size_t count, std::vector<uint64_t>& numbers) {
    numbers.resize(count);
    const size_t bytes = count * sizeof(uint64_t);
    table_.read_from_file(std::exchange(offset, offset + bytes),
                          {reinterpret_cast<char*>(numbers.data()), bytes});
  }

  ChunkTable& table_;
  size_t slices_;
  size_t file_size_ = 0;
  std::vector<size_t> unread_;  // where each chunk's next slice starts
};

// Names the first respondent and its first two buckets, so that the message does not depend on the plan.
void check_suspects(Passes& passes, const std::vector<uint64_t>& suspects, uint64_t mask) {
  std::map<std::string, std::vector<std::string>> buckets_of;
  const auto write = [&](ByteWriter& out) {
    out.put(mask);
    out.put_array(suspects);
  };
  const auto read = [&](ByteReader& in, std::string_view bucket) {
    const Names ids = Names::read(in);
    for (size_t index = 0; index < ids.size(); ++index) {
      poll_at(index);
      std::vector<std::string>& buckets = buckets_of[std::string(ids[index])];
      buckets.emplace(std::upper_bound(buckets.begin(), buckets.end(), bucket), bucket);
      if (buckets.size() > 2) buckets.pop_back();
    }
  };
  passes.ask("comparing the respondents", {}, {{Topic::suspects, write, read}});
  for (const auto& [id, buckets] : buckets_of) {
    if (buckets.size() < 2) continue;
    throw Error(
        Fault::invalid_value,
        concat("respondent ", quoted_id(id), " is in more than one bucket: ", buckets[0], " and ",
               buckets[1]),
        "All of a respondent's rows must be in one bucket, or they would count as several people. Compute "
        "the bucket from the respondent alone, as in respondent % 64, and never from a date or an item.");
  }
}

}  // namespace

void refuse_split_respondents(Passes& passes, ChunkTable& table, uint64_t respondents, uint64_t hash_mask) {
  SlicedHashes hashes(table, respondents);
  const auto read = [&](ByteReader& in, std::string_view /*bucket*/) {
    Buffer<uint64_t> own;
    in.get_array(own);
    hashes.add_chunk(own);
  };
  passes.ask("listing the respondents", {},
             {{Topic::respondent_hashes, [&](ByteWriter& out) { out.put(hash_mask); }, read}});

  std::vector<uint64_t> suspects;  // ascending
  for (size_t slice = 0; slice < hashes.slices(); ++slice) {
    report_progress(concat("comparing the respondents, part ", slice + 1, " of ", hashes.slices()));
    Buffer<Keyed> sorted = hashes.next_slice();
    for_each_run(sorted, [&](std::span<Keyed> run) {
      if (run.size() > 1) suspects.push_back(run[0].key);
      if (suspects.size() == kSuspectsPerPass) check_suspects(passes, std::exchange(suspects, {}), hash_mask);
    });
  }
  if (!suspects.empty()) check_suspects(passes, suspects, hash_mask);
}

Reply reply_with_respondent_hashes(const Chunk& chunk, ByteReader& terms) {
  const auto mask = terms.get<uint64_t>();
  const Names& ids = chunk.summary.respondents;
  Buffer<uint64_t> hashes(ids.size());
  for (size_t index = 0; index < ids.size(); ++index) {
    poll_at(index);
    hashes[index] = hash_of_respondent(ids[index], mask);
  }
  return [hashes = std::move(hashes)](ByteWriter& out) { out.put_array(hashes); };
}

Reply reply_with_suspects(const Chunk& chunk, ByteReader& terms) {
  const auto mask = terms.get<uint64_t>();
  std::vector<uint64_t> suspects;
  terms.get_array(suspects);
  terms.require(std::is_sorted(suspects.begin(), suspects.end()), "its hashes are out of order");
  const Names& ids = chunk.summary.respondents;
  Names found;
  for (size_t index = 0; index < ids.size(); ++index) {
    poll_at(index);
    if (std::binary_search(suspects.begin(), suspects.end(), hash_of_respondent(ids[index], mask)))
      found.push_back(ids[index]);
  }
  return [found = std::move(found)](ByteWriter& out) { found.write(out); };
}

}  // namespace mmnl
