#pragma once

#include "summary/panel.h"

namespace mmnl {

// Signs that a respondent's rows are not separate answers. Such rows look like strong personal taste.
enum class Echo {
  none,
  repeated,   // every row comes more than once
  one_order,  // rows could contradict each other, and never do
};

// From a sample of the named respondents.
Echo find_echo(const Panel& panel);

}  // namespace mmnl
