#include "search/regions.h"

#include <algorithm>
#include <numeric>

#include "base/pacer.h"
#include "base/random.h"

namespace mmnl {
namespace {

// Power iteration on the walk from a person to one of their items, and on to another who saw that.
class Bisector {
 public:
  explicit Bisector(const Panel& panel) : panel_(panel), items_(panel.items) {}

  // A value for each person that changes slowly along the walk, and averages 0. Nothing if none does.
  std::vector<double> slow_direction(std::span<const uint32_t> persons) {
    constexpr int kSteps = 12;
    constexpr double kLeastKept = 0.6;  // of a value's size by one step
    std::vector<double> values(persons.size());
    for (double& value : values) value = draw_uniform(random_) - 0.5;
    double before = 0;
    for (int step = 0; step < kSteps; ++step) {
      walk(persons, values);
      const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
      // The first steps mostly clear away the start's noise.
      if (step >= 2 && squares <= kLeastKept * kLeastKept * before) return {};
      before = squares;
    }
    return values;
  }

 private:
  struct Mean {
    double sum = 0;
    double count = 0;
  };

  template <class Visit>
  void for_each_entry(std::span<const uint32_t> persons, const Visit& visit) {
    for (size_t index = 0; index < persons.size(); ++index) {
      for (const Row row : panel_.rows_of(persons[index])) {
        pacer_.advance(row.size());
        for (const Item item : row.items()) visit(index, items_[item]);
      }
    }
  }

  void walk(std::span<const uint32_t> persons, std::vector<double>& values) {
    // A rare item mostly leads back to the same person, and marks no region.
    constexpr double kFewestEntries = 20;
    for_each_entry(persons, [&](size_t index, Mean& item) {
      item = {item.sum + values[index], item.count + 1};
    });
    std::vector<Mean> means(persons.size());
    for_each_entry(persons, [&](size_t index, Mean& item) {
      if (item.count >= kFewestEntries)
        means[index] = {means[index].sum + item.sum / item.count, means[index].count + 1};
    });
    for_each_entry(persons, [](size_t /*index*/, Mean& item) { item = {}; });
    Mean all;
    for (const Mean& own : means) all = {all.sum + own.sum, all.count + own.count};
    for (size_t index = 0; index < values.size(); ++index)
      values[index] =
          means[index].count == 0 ? 0 : means[index].sum / means[index].count - all.sum / all.count;
  }

  const Panel& panel_;
  std::vector<Mean> items_;
  Random random_ = random_stream(0, 0);
  Pacer pacer_;
};

}  // namespace

std::vector<std::vector<uint32_t>> find_regions(const Panel& panel, size_t fewest) {
  Bisector bisector(panel);
  std::vector<std::vector<uint32_t>> regions;
  std::vector<std::vector<uint32_t>> open{std::vector<uint32_t>(panel.persons())};
  std::iota(open[0].begin(), open[0].end(), 0);
  while (!open.empty()) {
    std::vector<uint32_t> persons = std::move(open.back());
    open.pop_back();
    const std::vector<double> values =
        persons.size() < 2 * fewest ? std::vector<double>() : bisector.slow_direction(persons);
    std::array<std::vector<uint32_t>, 2> sides;
    for (size_t index = 0; index < values.size(); ++index)
      sides.at(values[index] > 0 ? 1 : 0).push_back(persons[index]);
    if (sides[0].empty() || sides[1].empty()) {
      regions.push_back(std::move(persons));
      continue;
    }
    for (std::vector<uint32_t>& side : sides) {
      if (side.size() >= fewest) open.push_back(std::move(side));
    }
  }
  return regions;
}

}  // namespace mmnl
