#pragma once

#include <functional>

#include "model/model.h"
#include "plot/svg.h"

namespace mmnl {

struct PlotOptions {
  size_t top = 5;
  std::function<Label(std::string_view id)> label_of = ascii_label;
  Label title;               // empty for the default
  std::vector<Label> names;  // of the first components; an empty one takes the default
};

// An SVG with a card for each component: its share, its top items and what sets it apart.
std::string plot_model(const Model& model, const PlotOptions& options);

}  // namespace mmnl
