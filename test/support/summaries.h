#pragma once

#include <string>

#include "summary/summary.h"

namespace mmnl::test {

// A simulated panel as a summary whose items and respondents are named by their numbers.
inline Summary numbered_summary(Panel panel) {
  Summary summary;
  for (size_t item = 0; item < panel.items; ++item) summary.items.push_back(std::to_string(item));
  for (size_t person = 0; person < panel.named; ++person)
    summary.respondents.push_back(std::to_string(person));
  summary.panel = std::move(panel);
  return summary;
}

}  // namespace mmnl::test
