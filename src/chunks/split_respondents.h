#pragma once

#include "chunks/chunk.h"
#include "chunks/passes.h"

namespace mmnl {

// Throws if any of the table's `respondents` is in two buckets. Their hashes wait in the table's file, and
// are searched a slice at a time, so memory does not grow with them. Equal hashes are then checked against
// the ids themselves, so there is no false alarm. Tests drop bits of the hashes to make them collide.
void refuse_split_respondents(Passes& passes, ChunkTable& table, uint64_t respondents,
                              uint64_t hash_mask = UINT64_MAX);

Reply reply_with_respondent_hashes(const Chunk& chunk, ByteReader& terms);
Reply reply_with_suspects(const Chunk& chunk, ByteReader& terms);

}  // namespace mmnl
