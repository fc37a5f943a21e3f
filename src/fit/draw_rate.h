#pragma once

#include "model/mixture.h"
#include "summary/panel.h"

namespace mmnl {

// The draw rate (model/draws.h) at which the mixture expects as many draws among the panel's pairs as it has.
double learn_draw_rate(const Panel& panel, const Mixture& mixture);

}  // namespace mmnl
