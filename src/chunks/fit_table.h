#pragma once

#include "chunks/chunk_table.h"
#include "fit/fit.h"

namespace mmnl {

// fit_model for rows that lie in chunks: it searches on a sample, and climbs by passes over the table.
Fit fit_table(ChunkTable& table, const FitOptions& options);

}  // namespace mmnl
