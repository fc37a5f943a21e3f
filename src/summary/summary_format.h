#pragma once

#include "base/envelope.h"
#include "summary/summary.h"

namespace mmnl {

// The stored form of mmnl_summary; docs/reference/formats.md describes it.
inline constexpr Format kSummaryFormat{"mmnl_summary", {'M', 'N', 'L', 'S'}, 2, 1};

void write_summary(const Summary& summary, const Allocate& allocate);

// For a value that write_summary made or that verify_summary has passed. Its rows take over the memory of
// `spare`.
Summary read_summary(Bytes value, Buffer<Word> spare = {});

// For a value from outside: throws unless every later use of it is safe.
Summary verify_summary(Bytes value);

}  // namespace mmnl
