#pragma once

#include <string>
#include <string_view>

#include "model/model.h"

namespace mmnl {

// A model's text form. Reading back what was written gives the same bits.
std::string model_to_json(const Model& model);

// Takes a model written by hand too, and centres its utilities.
Model model_from_json(std::string_view text);

}  // namespace mmnl
