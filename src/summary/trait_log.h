#pragma once

#include "summary/feature_table.h"
#include "summary/summary.h"

namespace mmnl {

// What has been said of respondents' traits, in order of arrival.
class TraitLog {
 public:
  explicit TraitLog(std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : traits_("trait", memory), entries_(memory) {}

  // `value` is that of a number, and 0 for a level.
  void add(Code respondent, std::string_view name, std::optional<std::string_view> level, double value) {
    entries_.push_back({respondent, traits_.code_of(name, level), value});
  }
  // A value as a summary stores it.
  void add_stored(Code respondent, const Features& traits, Attribute trait, double value);

  // Gives the summary these traits in place of its own. `persons` are its respondents' numbers by code.
  // Throws if somebody has two values of one.
  void attach(Summary& summary, std::span<const Item> persons) const;

  void write(ByteWriter& out) const;
  void absorb(ByteReader& in, std::span<const Code> respondents);

 private:
  struct Entry {
    Code respondent;
    Code trait;
    double value;
  };

  FeatureTable traits_;
  std::pmr::vector<Entry> entries_;
};

}  // namespace mmnl
