#pragma once

#include "base/bytes.h"
#include "summary/summary.h"

namespace mmnl {

// The stored form of mmnl_summary; docs/formats.md describes it.
void write_summary(const Summary& summary, const Allocate& allocate);

// For a value that write_summary made or that verify_summary has passed.
Summary read_summary(Bytes value);

// For a value from outside: throws unless every later use of it is safe.
Summary verify_summary(Bytes value);

}  // namespace mmnl
