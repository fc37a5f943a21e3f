#pragma once

#include <string>
#include <string_view>

#include "model/model.h"

namespace mmnl {

// In ASCII, other characters are written as \u escapes.
enum class Charset { utf8, ascii };

// A model's text form. Reading back what was written gives the same bits.
std::string model_to_json(const Model& model, Charset charset = Charset::utf8);

// The size of that text in a dump, in any encoding. COPY doubles each backslash.
size_t dumped_bytes(const Model& model);

// Takes a model written by hand too, and centres its utilities.
Model model_from_json(std::string_view text);

}  // namespace mmnl
