#pragma once

#include "base/envelope.h"
#include "postgres/glue/guard.h"

namespace mmnl::pg {

// What tells a stored value from every other, without reading more than its first bytes.
Digest stored_digest(const Format& format, Datum datum);

}  // namespace mmnl::pg
