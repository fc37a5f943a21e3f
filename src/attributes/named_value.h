#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/error.h"

namespace mmnl {

// An attribute or a trait as a call gives it.
struct NamedValue {
  std::string_view name;
  bool is_text = false;
  bool is_null = false;
  double number = 0;  // within kMaxAttributeValue of 0
  std::string_view text = {};

  [[nodiscard]] std::optional<std::string_view> level() const {
    return is_text ? std::optional(text) : std::nullopt;
  }
};

// In order of their names, which are distinct.
using NamedValues = std::span<const NamedValue>;

inline size_t count_nulls(NamedValues values) {
  size_t nulls = 0;
  for (const NamedValue& value : values) nulls += value.is_null ? 1 : 0;
  return nulls;
}

inline void require_match_value(const NamedValue& value) {
  if (value.is_null || !value.is_text) return;
  throw Error(Fault::wrong_type, concat("attribute ", quoted_id(value.name), " of a match cannot be text"),
              "Each value is a's less b's, as a number or a boolean. Pass a boolean for each level, or use "
              "mmnl_alternatives.");
}

}  // namespace mmnl
