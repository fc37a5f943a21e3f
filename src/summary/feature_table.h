#pragma once

#include "summary/design.h"
#include "summary/id_table.h"

namespace mmnl {

struct SortedFeatures {
  Features features;
  std::vector<Word> numbers;  // by code
};

// The features that an aggregate has seen, numbered in order of arrival.
class FeatureTable {
 public:
  // `noun` is "attribute" or "trait".
  FeatureTable(const char* noun, std::pmr::memory_resource* memory)
      : noun_(noun), keys_(memory), key_(memory) {}

  [[nodiscard]] size_t size() const { return keys_.size(); }

  // Throws past the limit.
  Code code_of(std::string_view name, std::optional<std::string_view> level = {});
  Code code_of(const Feature& feature) { return code_of(feature.name, feature.level); }
  [[nodiscard]] Feature feature(Code code) const;

  // Those that `used` marks, or all if it is empty. Throws if they do not go together.
  [[nodiscard]] SortedFeatures sorted(std::span<const char> used = {}) const;

  void write(ByteWriter& out) const { keys_.write(out); }
  // Adds the features that `write` wrote, and returns their codes here.
  std::vector<Code> absorb(ByteReader& in);

 private:
  Code intern(std::string_view key);

  const char* noun_;
  Interner keys_;  // a name, and for a level a NUL and the level
  std::pmr::string key_;
};

}  // namespace mmnl
