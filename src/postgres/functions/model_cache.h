#pragma once

#include <memory>

#include "postgres/glue/guard.h"
#include "predict/predictor.h"

namespace mmnl::pg {

// The predictor of a stored model, decoded only if this backend has not met the same content lately.
std::shared_ptr<const Predictor> cached_predictor(Datum model);

}  // namespace mmnl::pg
