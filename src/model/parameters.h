#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "model/mixture.h"

namespace mmnl {

enum class Block { utilities, coefficients, trait_effects, log_shares };

// The parameters form a table with a column for each component. It has a row for each item, then for each
// feature, then for each trait, and a last one for the log shares.
struct Layout {
  size_t items = 0;
  size_t features = 0;
  size_t traits = 0;
  size_t components = 1;

  [[nodiscard]] size_t rows() const { return items + features + traits + 1; }
  [[nodiscard]] size_t size() const { return rows() * components; }

  // The part that a block has of any vector in this layout, such as a gradient.
  template <class Vector>
  [[nodiscard]] auto part(Vector& vector, Block block) const {
    const std::array<size_t, 5> starts{0, items, items + features, rows() - 1, rows()};
    const auto index = static_cast<size_t>(block);
    return std::span(vector.data() + starts[index] * components,
                     vector.data() + starts[index + 1] * components);
  }

  bool operator==(const Layout&) const = default;
};

// A mixture as the one flat vector that the kernel, the optimiser and the search work on, row by row.
struct Parameters {
  Layout layout;
  Buffer<double> values;

  Parameters() = default;
  // Equal shares, and zeros.
  explicit Parameters(const Layout& shape) : layout(shape), values(shape.size(), 0.0) {}
  Parameters(const Mixture& mixture);  // NOLINT(google-explicit-constructor): the same value in another form

  [[nodiscard]] size_t components() const { return layout.components; }
  std::span<double> operator[](Block block) { return layout.part(values, block); }
  std::span<const double> operator[](Block block) const { return layout.part(values, block); }
  double& at(size_t row, size_t component) { return values[row * components() + component]; }
  [[nodiscard]] double at(size_t row, size_t component) const {
    return values[row * components() + component];
  }

  [[nodiscard]] std::vector<double> shares() const;
  [[nodiscard]] Mixture mixture() const;
  // These components in this order. One may be named twice.
  [[nodiscard]] Parameters select(const std::vector<size_t>& chosen) const;
  // The same over other items: item i of the result is item sources[i] of this.
  [[nodiscard]] Parameters over_items(std::span<const uint32_t> sources) const;
};

// Turns logs, up to a constant, into probabilities. Returns that constant.
double softmax(std::span<double> logs);

}  // namespace mmnl
