#pragma once

#include "model/model.h"
#include "postgres/glue/guard.h"
#include "summary/summary.h"

// The stored types, to and from their working forms.
namespace mmnl::pg {

Datum summary_datum(const Summary& summary);
Datum model_datum(const Model& model);

// As stored, for a function that returns another summary.
Summary stored_summary(Datum datum);
// Resolved and standardised, for every other use.
Summary resolved_summary(Datum datum);
Model stored_model(Datum datum);

// The input and output of a type whose text is the base64 of its bytes. `verify` throws for a bad value.
using Verify = void (*)(Bytes value);
Datum base64_input(FunctionCallInfo fcinfo, const char* type, Verify verify);
Datum binary_input(FunctionCallInfo fcinfo, Verify verify);

// Throws unless the ids are UTF-8 without NUL.
void verify_encoding(const Names& ids, size_t null_item = SIZE_MAX);
void verify_encoding(const Design& design);

}  // namespace mmnl::pg
