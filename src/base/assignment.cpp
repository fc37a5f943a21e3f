#include "base/assignment.h"

#include <limits>

namespace mmnl {

// The Hungarian method: each new row finds its cheapest path to a free column, with prices keeping the path
// costs positive.
std::vector<size_t> cheapest_assignment(const CostTable& costs) {
  const size_t size = costs.size();
  const size_t none = size;  // as a column, it holds the row being placed
  std::vector<double> row_prices(size);
  std::vector<double> column_prices(size + 1);
  std::vector<size_t> row_of(size + 1, none);
  for (size_t row = 0; row < size; ++row) {
    std::vector<double> slack(size + 1, std::numeric_limits<double>::infinity());
    std::vector<size_t> came_from(size);
    std::vector<bool> reached(size + 1);
    size_t column = none;
    for (row_of[none] = row; row_of[column] != none;) {
      reached[column] = true;
      size_t nearest = none;
      for (size_t next = 0; next < size; ++next) {
        if (reached[next]) continue;
        const double cost = costs[row_of[column]][next] - row_prices[row_of[column]] - column_prices[next];
        if (cost < slack[next]) {
          slack[next] = cost;
          came_from[next] = column;
        }
        if (slack[next] < slack[nearest]) nearest = next;
      }
      const double step = slack[nearest];
      for (size_t other = 0; other <= size; ++other) {
        if (reached[other]) row_prices[row_of[other]] += step;
        (reached[other] ? column_prices : slack)[other] -= step;
      }
      column = nearest;
    }
    for (; column != none; column = came_from[column]) row_of[column] = row_of[came_from[column]];
  }
  row_of.pop_back();
  return row_of;
}

}  // namespace mmnl
