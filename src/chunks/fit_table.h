#pragma once

#include "chunks/chunk_table.h"
#include "chunks/table_sample.h"
#include "fit/fit.h"

namespace mmnl {

// fit_model for rows that lie in chunks: it searches on a sample, and climbs by passes over the table. The
// other methods fit a sample alone, of up to `most_sample_words`.
Fit fit_table(ChunkTable& table, const FitOptions& options, size_t most_sample_words = kMostSampleWords);

}  // namespace mmnl
