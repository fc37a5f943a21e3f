#include "inference/band.h"

#include <cmath>
#include <numeric>

#include "base/pacer.h"

namespace mmnl {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

std::vector<Item> breadth_first_order(std::span<const PairHessian::Edge> edges, size_t items) {
  std::vector<size_t> starts(items + 2);
  Pacer pacer;
  for (const auto& edge : edges) {
    pacer.advance(1);
    for (const Item item : {edge.a, edge.b}) ++starts[item + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Item> neighbours(starts.back());
  for (const auto& edge : edges) {
    pacer.advance(1);
    neighbours[starts[edge.a + 1]++] = edge.b;
    neighbours[starts[edge.b + 1]++] = edge.a;
  }
  std::vector<Item> order;
  std::vector<bool> is_met(items);
  const auto meet = [&](Item item) {
    pacer.advance(1);
    if (!is_met[item]) order.push_back(item);
    is_met[item] = true;
  };
  for (size_t first = 0, next = 0; first < items; ++first) {
    for (meet(static_cast<Item>(first)); next < order.size(); ++next)
      std::for_each(neighbours.data() + starts[order[next]], neighbours.data() + starts[order[next] + 1],
                    meet);
  }
  return order;
}

}  // namespace

std::optional<Band> Band::of(std::span<const PairHessian::Edge> edges, const VectorXd& diagonal) {
  require_memory(static_cast<double>(edges.size() * 2 * sizeof(Item)), "finding standard errors");
  Band band;
  band.order_ = breadth_first_order(edges, diagonal.size());
  std::vector<Index> places(diagonal.size());
  for (Index place = 0; place < diagonal.size(); ++place) places[band.order_[place]] = place;
  const auto for_each_edge = [&](const auto& visit) {
    for (size_t index = 0; const auto& [a, b, weight] : edges) {
      poll_at(index++);
      visit(std::max(places[a], places[b]), std::min(places[a], places[b]), weight);
    }
  };
  std::vector<Index> widths(places.size());
  for_each_edge(
      [&](Index later, Index earlier, double) { widths[later] = std::max(widths[later], later - earlier); });
  double work = 0;
  for (const Index width : widths) {
    band.starts_.push_back(band.starts_.back() + width + 1);
    work += static_cast<double>(width * width);
  }
  // A solve should cost a few products with the Laplacian, and the factorisation a few dozen.
  const auto product = static_cast<double>(edges.size() + places.size());
  if (static_cast<double>(band.starts_.back()) > 8 * product || work > 1000 * product) return {};

  require_memory(static_cast<double>(band.starts_.back() * sizeof(double)), "finding standard errors");
  band.entries_.assign(band.starts_.back(), 0);
  const auto entry = [&](Index later, Index earlier) -> double& {
    return band.entries_[band.starts_[later + 1] - 1 - (later - earlier)];
  };
  for (Index place = 0; place < diagonal.size(); ++place) entry(place, place) = diagonal[band.order_[place]];
  for_each_edge([&](Index later, Index earlier, double weight) {
    entry(later, later) += weight;
    entry(earlier, earlier) += weight;
    entry(later, earlier) -= weight;
  });
  band.factorise();
  return band;
}

void Band::factorise() {
  Pacer pacer;
  for (Index place = 0; place < std::ssize(order_); ++place) {
    const Index width = row(place).size();
    double* own = &entries_[starts_[place]];
    for (Index step = 0, earlier = place - width; step < width; ++step, ++earlier) {
      const Index common = std::min(step, row(earlier).size());
      pacer.advance(common + 1);
      own[step] = (own[step] - row(place).segment(step - common, common).dot(row(earlier).tail(common))) /
                  pivot(earlier);
    }
    // Weights that differ widely can round a pivot away.
    own[width] = std::sqrt(std::max(own[width] - row(place).squaredNorm(), 1e-12 * own[width] + 1e-300));
  }
}

VectorXd Band::multiply(VectorXd vector) const {
  const VectorXd values = vector(order_);
  for (Index place = 0; place < values.size(); ++place) {
    poll_at(place);
    const Index width = row(place).size();
    vector[order_[place]] =
        row(place).dot(values.segment(place - width, width)) + pivot(place) * values[place];
  }
  return vector;
}

VectorXd Band::divide(VectorXd vector) const {
  VectorXd values = vector(order_);
  for (Index place = 0; place < values.size(); ++place) {
    poll_at(place);
    const Index width = row(place).size();
    values[place] = (values[place] - row(place).dot(values.segment(place - width, width))) / pivot(place);
  }
  vector(order_) = values;
  return vector;
}

VectorXd Band::divide_transposed(VectorXd vector) const {
  VectorXd values = vector(order_);
  for (Index place = values.size(); place-- > 0;) {
    poll_at(place);
    const Index width = row(place).size();
    values.segment(place - width, width) -= (values[place] /= pivot(place)) * row(place);
  }
  vector(order_) = values;
  return vector;
}

}  // namespace mmnl
