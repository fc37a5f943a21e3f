#pragma once

#include "base/buffer.h"
#include "base/bytes.h"
#include "summary/row.h"

namespace mmnl {

// A chunk's part in a pass. The request may be anything. `spare` carries the rows' memory from one chunk to
// the next: fresh pages cost as much as the kernel.
void answer_request(Bytes stored_summary, Bytes request, Buffer<Word>& spare, const Allocate& allocate);

}  // namespace mmnl
