#pragma once

#include "base/envelope.h"
#include "base/names.h"
#include "moments/moment_sums.h"
#include "summary/summary.h"

namespace mmnl {

inline constexpr Format kMomentsFormat{"mmnl_moments", {'M', 'N', 'L', 'F'}, 2, 1};

// The value of an mmnl_moments. Its size follows the number of items alone.
struct MomentSummary {
  Names items;
  MomentSums sums;
  Tally tally;
  Repeats repeats;

  // As much of a summary as the first moments tell: each pair's outcomes, from anonymous people.
  [[nodiscard]] Summary outcomes() const { return {items, {}, sums.outcomes(), tally, repeats}; }

  bool operator==(const MomentSummary&) const = default;
};

void write_moment_parts(const Names& items, const MomentSums& sums, const Tally& tally,
                        const Repeats& repeats, ByteWriter& out);
MomentSummary read_moment_parts(ByteReader& in, uint32_t version = kMomentsFormat.version);

// The stored form: those parts, sealed. docs/reference/formats.md describes it.
void write_moments(const MomentSummary& moments, const Allocate& allocate);
MomentSummary read_moments(Bytes value);

// For a value from outside: throws unless every later use of it is safe.
MomentSummary verify_moments(Bytes value);

}  // namespace mmnl
