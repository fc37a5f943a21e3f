#pragma once

#include <array>
#include <optional>
#include <string>

#include "summary/summary.h"

namespace mmnl::test {

// "dublin_west_2002", "apa_1980", "beaches" or "llmfao_votes", from ../shared/data. Nothing where it is
// absent.
std::optional<Summary> load_real_data(const std::string& name);

struct KnownOptimum {
  const char* data;
  size_t components;
  double log_likelihood;  // the best of 60 to 200 random starts, with a negligible prior
};

inline constexpr std::array<KnownOptimum, 13> kKnownOptima{{
    {"dublin_west_2002", 1, -224071.81},
    {"dublin_west_2002", 3, -209074.91},
    {"dublin_west_2002", 6, -206092.20},
    {"dublin_west_2002", 8, -205288.98},
    {"apa_1980", 1, -51598.31},
    {"apa_1980", 3, -50283.76},
    {"apa_1980", 5, -50177.53},
    {"llmfao_votes", 1, -5743.38},
    {"llmfao_votes", 2, -5546.44},
    {"llmfao_votes", 3, -5469.30},
    {"beaches", 1, -697.56},
    {"beaches", 2, -637.73},
    {"beaches", 3, -603.49},
}};

}  // namespace mmnl::test
