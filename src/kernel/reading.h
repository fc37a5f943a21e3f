#pragma once

#include <optional>

#include "kernel/panel_likelihood.h"
#include "summary/counts.h"

namespace mmnl {

// How a fit reads rows that are not plain answers: draws, and rows with a weight.
struct Reading {
  enum class Kind : uint8_t {
    // A draw is half a win, and a weight is a power. That suits one component, and blurs several.
    plain,
    // What tells components apart: decisive answers alone, at their own scale, with weights as layers.
    decisive,
    // The layers with their draws as half wins, and each person's membership fixed by `placing`.
    placed,
  };

  Kind kind = Kind::plain;
  Parameters placing = {};  // fitted to the decisive reading
};

// Whether the readings differ at all.
inline bool needs_decisive_reading(const Totals& counts) { return counts.has_draws || counts.has_weights; }

// The decisive reading of a panel, without the people of whom it leaves nothing. If that is everybody, the
// draws stay.
Panel decisive_panel(const Panel& panel);

// A panel's likelihood under a reading.
class ReadPanel {
 public:
  ReadPanel(const Panel& rows, const Reading& reading);

 private:
  std::optional<Panel> own_;

 public:
  const Panel& panel;
  PanelLikelihood likelihood;
};

}  // namespace mmnl
