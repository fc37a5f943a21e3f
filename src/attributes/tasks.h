#pragma once

#include "attributes/alternative_log.h"
#include "summary/summary.h"

namespace mmnl {

// Makes one row of each task, in the canonical order of any summary.
Summary summarise_tasks(const AlternativeLog& log);

}  // namespace mmnl
