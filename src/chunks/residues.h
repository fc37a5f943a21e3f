#pragma once

#include <span>

#include "base/names.h"

namespace mmnl {

// Buckets made as `respondent % n` can prove that they share no respondent, without listing any.

// All of a chunk's ids equal `first` modulo `modulus`. A modulus of 1 says nothing, and 0 says that there is
// no other id.
struct Residue {
  uint64_t first = 0;
  uint64_t modulus = 0;
};

Residue residue_of(const Names& ids);

// True only if no id can be in two of these chunks.
bool residues_differ(std::span<const Residue> chunks);

}  // namespace mmnl
