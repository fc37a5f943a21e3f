#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.h"

// Ids are told apart by their bytes. These find the ones that a person would take for the same.
namespace mmnl {

inline constexpr std::string_view kIdSpaces = " \t\n\r\f\v";

inline bool is_blank(std::string_view id) {
  return id.empty() || (static_cast<unsigned char>(id[0]) <= ' ' &&
                        id.find_first_not_of(kIdSpaces) == std::string_view::npos);
}

bool has_blank(const Names& ids);

// In lower case, and without outer spaces.
std::string folded_id(std::string_view id);

// Pairs of places whose ids fold to the same: one pair for each id too many.
std::vector<std::array<uint32_t, 2>> find_lookalikes(const Names& ids);

// The hint for two ids that fold to the same.
std::string lookalike_hint(std::string_view a, std::string_view b);

inline constexpr std::string_view kLookalikeCure =
    R"(Ids are compared by their exact text, even in citext. Pass lower(id) to ignore case, and btrim(id, E' \t\r\n') )"
    "to ignore outer spaces.";

}  // namespace mmnl
