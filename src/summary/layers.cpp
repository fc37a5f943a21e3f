#include "summary/layers.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "base/pacer.h"

namespace mmnl {
namespace {

// Each row's weight. A whole `times` counts answers, each of weight 1. A nested list's is its own layer's, so
// its weight is that plus those of the longer lists.
void weigh_rows(std::span<const Row> rows, std::vector<double>& weights) {
  weights.clear();
  for (const Row row : rows) {
    double weight = row.weight();
    for (size_t other = 0; row.is_nested() && other < rows.size(); ++other)
      weight += rows[other].is_nested() && rows[other].size() > row.size() ? rows[other].times() : 0;
    weights.push_back(weight);
  }
}

}  // namespace

void append_answer(Row row, double count, Buffer<Word>& words) {
  const size_t start = words.size();
  words.resize(start + row.pattern_length() + 2);
  words.resize(write_row(row, count, &words[start]) - words.data());
  words[start] &= ~Row::kIsNested;
}

Layers::Layers(std::span<const double> weights)
    : heaviest_(*std::max_element(weights.begin(), weights.end())) {
  std::array<double, kCount> counts{};
  for (const double weight : weights) {
    const size_t layer = first_with(weight);
    thickness_.at(layer) += (weight - thickness_.at(layer)) / ++counts.at(layer);
  }
  double below = 0;
  for (size_t layer = kCount; layer-- > 0;) {
    if (counts.at(layer) > 0) thickness_.at(layer) -= std::exchange(below, thickness_.at(layer));
  }
}

size_t Layers::first_with(double weight) const {
  return std::min<size_t>(std::ilogb(heaviest_ / weight), kCount - 1);
}

Panel in_layers(const Panel& panel, std::vector<uint32_t>* ends) {
  Panel layered;
  layered.items = panel.items;
  layered.features = panel.features;
  layered.traits = panel.traits;
  std::vector<Row> rows;
  std::vector<double> weights;
  Pacer pacer;
  for (size_t person = 0; person < panel.named; ++person) {
    rows.clear();
    for (const Row row : panel.rows_of(person)) rows.push_back(row);
    weigh_rows(rows, weights);
    const Layers layers(weights);
    for (size_t layer = 0; layer < Layers::kCount; ++layer) {
      if (layers.thickness(layer) <= 0) continue;
      const Row* longest_list = nullptr;
      for (size_t index = 0; index < rows.size(); ++index) {
        pacer.advance(rows[index].size());
        if (layers.first_with(weights[index]) > layer) continue;
        if (!rows[index].is_nested()) {
          append_answer(rows[index], rows[index].answers(), layered.words);
        } else if (longest_list == nullptr || rows[index].size() > longest_list->size()) {
          longest_list = &rows[index];
        }
      }
      if (longest_list != nullptr) append_answer(*longest_list, 1, layered.words);
      layered.add_person({}, panel.weights[person] * layers.thickness(layer));
      const float* traits = panel.trait_values.data() + person * panel.traits;
      layered.trait_values.insert(layered.trait_values.end(), traits, traits + panel.traits);
    }
    if (ends != nullptr) ends->push_back(static_cast<uint32_t>(layered.persons()));
  }
  layered.named = layered.persons();
  for (size_t person = panel.named; person < panel.persons(); ++person) {
    pacer.advance(panel.words_of(person).size());
    layered.add_person(panel.words_of(person), panel.weights[person]);
  }
  if (layered.words.size() <= UINT32_MAX) return layered;
  throw Error(Fault::limit, "too many weighted rows for one summary",
              "Keep a summary for each bucket of respondents, and fit them with mmnl_fit_table.");
}

Panel without_draws(Panel panel) {
  uint32_t end = 0;
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    for (uint32_t start = std::exchange(panel.starts[person], end); start < panel.starts[person + 1];) {
      const Row row(&panel.words[start]);
      const auto length = static_cast<uint32_t>(row.length());
      pacer.advance(length);
      if (!row.is_draw())
        std::memmove(&panel.words[std::exchange(end, end + length)], row.words(), length * sizeof(Word));
      start += length;
    }
  }
  panel.starts.back() = end;
  panel.words.resize(end);
  return panel;
}

}  // namespace mmnl
