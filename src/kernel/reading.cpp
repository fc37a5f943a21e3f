#include "kernel/reading.h"

#include "summary/layers.h"
#include "summary/sampling.h"

namespace mmnl {
namespace {

std::optional<Panel> read_as(const Panel& panel, Reading::Kind kind) {
  if (kind == Reading::Kind::plain) return std::nullopt;
  return kind == Reading::Kind::placed ? in_layers(panel) : without_draws(in_layers(panel));
}

}  // namespace

Panel decisive_panel(const Panel& panel) {
  const Panel decisive = without_draws(in_layers(panel));
  if (decisive.words.empty()) return in_layers(panel);
  Buffer<double> weights = decisive.weights;
  for (size_t person = 0; person < weights.size(); ++person) {
    if (decisive.words_of(person).empty()) weights[person] = 0;
  }
  return reweighted(decisive, weights);
}

ReadPanel::ReadPanel(const Panel& rows, const Reading& reading)
    : own_(read_as(rows, reading.kind)), panel(own_ ? *own_ : rows), likelihood(panel) {
  if (reading.kind != Reading::Kind::placed) return;
  const Panel decisive = without_draws(panel);
  likelihood.fix_memberships(
      PanelLikelihood(decisive).posteriors(reading.placing, Precision::full).memberships);
}

}  // namespace mmnl
