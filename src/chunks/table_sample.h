#pragma once

#include "chunks/inventory.h"
#include "summary/accumulator.h"

namespace mmnl {

// Respondents drawn from every chunk, so that it does not matter how tastes lie among the buckets.
struct SamplePlan {
  double fraction = 1;            // of the persons
  uint64_t longest = UINT64_MAX;  // a person with more words keeps only some rows
  uint64_t seed = 0;

  [[nodiscard]] bool is_whole() const { return fraction == 1 && longest == UINT64_MAX; }
  bool operator==(const SamplePlan&) const = default;
};

// The most words of one person in a sample that is not whole.
size_t longest_sampled_history();

// Collecting and sorting a sample takes about 20 bytes a word, so this leaves the race room in the default
// memory. It must not follow mmnl.max_memory, or the model would.
inline constexpr size_t kMostSampleWords = size_t{32} << 20;

// `scale` times the sample that usually tells this many components apart, up to `most_words`.
SamplePlan plan_sample(const Inventory& inventory, size_t components, double scale, uint64_t seed,
                       size_t most_words = kMostSampleWords);

// Collects the chunks' shares of a sample. Ask its question once.
class TableSample {
 public:
  TableSample(const Inventory& inventory, const SamplePlan& plan);

  Question question();

  // It is standardised, and lists all the table's items and features, also those that none of its rows has.
  [[nodiscard]] Summary finish();

 private:
  const Inventory& inventory_;
  SamplePlan plan_;
  Accumulator rows_;
};

Reply reply_with_sample(const Chunk& chunk, ByteReader& terms);

}  // namespace mmnl
