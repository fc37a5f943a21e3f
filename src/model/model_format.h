#pragma once

#include "base/envelope.h"
#include "model/model.h"

namespace mmnl {

// The stored form of mmnl_model; docs/reference/formats.md describes it.
inline constexpr Format kModelFormat{"mmnl_model", {'M', 'N', 'L', 'M'}, 2, 1};

void write_model(const Model& model, const Allocate& allocate);

// For a value that write_model made or that verify_stored_model has passed.
Model read_model(Bytes value);

// For a value from outside: throws unless every later use of it is safe.
Model verify_stored_model(Bytes value);

}  // namespace mmnl
