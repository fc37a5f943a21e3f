#pragma once

#include <array>
#include <span>

#include "summary/panel.h"

// A weight as a power inside a mixture is no likelihood: below 1 it blurs the components, and above 1 it
// invents some. With a person's weights w_1 > w_2 > ... > 0, this is one: the sum of (w_j - w_(j+1)) times
// the log-probability of all their rows of weight w_j or more. With one component the two agree.
namespace mmnl {

// Rounds one person's weights to a few layers: one for each halving from the heaviest, at their mean.
class Layers {
 public:
  static constexpr size_t kCount = 8;

  explicit Layers(std::span<const double> weights);

  // The first layer that holds a row of this weight. All later ones hold it too.
  [[nodiscard]] size_t first_with(double weight) const;
  // w_j - w_(j+1), or 0 for a layer that adds no row.
  [[nodiscard]] double thickness(size_t layer) const { return thickness_.at(layer); }

 private:
  double heaviest_;
  std::array<double, kCount> thickness_{};
};

// Appends the row as so many equal answers, without a weight.
void append_answer(Row row, double count, Buffer<Word>& words);

// The panel with each layer of a named respondent as a person of their own. `ends` gets, for each
// respondent, the person after their last layer.
Panel in_layers(const Panel& panel, std::vector<uint32_t>* ends = nullptr);

// The panel without its draws. It keeps every person, so some may have no row.
Panel without_draws(Panel panel);

}  // namespace mmnl
