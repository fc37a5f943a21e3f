#include "summary/likeness.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/limits.h"
#include "base/pacer.h"
#include "base/random.h"

namespace mmnl {
namespace {

// A step that visits every place once, and all over the range from the start.
size_t golden_stride(size_t places) {
  auto stride = static_cast<size_t>(static_cast<double>(places) / std::numbers::phi);
  while (std::gcd(stride, places) > 1) ++stride;
  return stride;
}

}  // namespace

Likeness::Likeness(const Evidence& evidence) {
  const std::vector<double>& appearances = evidence.counts.appearances;
  for (const double own : appearances) log_appearances.push_back(std::log1p(own));
  evidence.islands.centre(log_appearances);
  for (const double own : log_appearances) upper_squares.push_back(own > 0 ? own * own : 0);
  evidence.islands.centre(upper_squares);
  // A ballot compares an item with all the others.
  if (evidence.counts.has_ballots) return;

  gather_links(evidence.panel, appearances);
  std::vector<double> totals(appearances.size());
  for (size_t index = 0; const Link& link : links_) {
    poll_at(index++);
    totals[link.item] += link.weight;
  }
  for (size_t index = 0; Link & link : links_) {
    poll_at(index++);
    const double share = link.weight / totals[link.item];
    return_probability += share * std::min(1.0, link.weight / appearances[link.neighbour]);
    link.weight = static_cast<float>(share);
  }
  return_probability /= static_cast<double>(appearances.size());
  // Along a bare chain, the mean of two neighbours says nothing that the rows do not.
  if (3 * return_probability < 1 && mixes_slowly(evidence.islands)) return;
  links_ = Buffer<Link>();
  return_probability = 0;
}

void Likeness::gather_links(const Panel& panel, const std::vector<double>& appearances) {
  const size_t most = std::clamp<size_t>(500'000 / panel.items, 24, 128);
  std::vector<uint16_t> counts(panel.items);
  size_t open = panel.items;
  std::minstd_rand random;  // NOLINT(cert-*): millions of draws, which need little quality
  links_.reserve(std::min(most * panel.items, panel.words.size()));
  Pacer pacer;
  const size_t stride = golden_stride(panel.persons());
  for (size_t visited = 0, person = 0; visited < panel.persons() && open > 0;
       ++visited, person = (person + stride) % panel.persons()) {
    const size_t next = (person + stride) % panel.persons();
    __builtin_prefetch(&panel.starts[(next + stride) % panel.persons()]);
    for (size_t word = 0; word < std::min<size_t>(panel.words_of(next).size(), 128); word += 16)
      __builtin_prefetch(&panel.words_of(next)[word]);
    for (const Row row : panel.rows_of(person)) {
      pacer.advance(row.size());
      const std::span<const Item> items = row.items();
      const size_t others = items.size() - 1;
      for (size_t place = 0; place < items.size(); ++place) {
        uint16_t& count = counts[items[place]];
        if (count >= most) continue;
        const double wanted = static_cast<double>(most) / std::max(1.0, appearances[items[place]]);
        const size_t links = std::min(others, static_cast<size_t>(std::ceil(wanted)));
        const auto weight = static_cast<float>(
            std::clamp(panel.weights[person] * row.times() / static_cast<double>(links), 1e-30, kMaxTimes));
        for (size_t link = 0; link < links; ++link) {
          const size_t other = links == others ? link : random() % others;
          links_.push_back({items[place], items[other < place ? other : other + 1], weight});
        }
        count += links;
        open -= count >= most ? 1 : 0;
      }
    }
  }
}

// Power iteration. What survives a step is at most W's second eigenvalue, and soon nearly that.
bool Likeness::mixes_slowly(const Islands& islands) const {
  constexpr int kSteps = 8;
  Random random = random_stream(0, 1);
  std::vector<double> values(log_appearances.size());
  for (double& value : values) value = draw_uniform(random) - 0.5;
  double before = 0;
  for (int step = 1; step <= kSteps; ++step) {
    values = neighbours_mean(values);
    islands.centre(values);
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    // A walk in three dimensions loses 3 / (2 step) of the squares.
    if (squares <= before * (1 - 2.0 / step)) return false;
    before = squares;
  }
  return true;
}

std::vector<double> Likeness::squared_distances(std::span<const double> values) const {
  std::vector<double> squares(values.size());
  for (size_t index = 0; const Link& link : links_) {
    poll_at(index++);
    squares[link.item] += link.weight * std::pow(values[link.item] - values[link.neighbour], 2);
  }
  return squares;
}

std::vector<double> Likeness::multiply(std::span<const double> values, Item Link::*from,
                                       Item Link::*to) const {
  std::vector<double> product(values.size());
  for (size_t index = 0; const Link& link : links_) {
    poll_at(index++);
    product[link.*to] += link.weight * values[link.*from];
  }
  return product;
}

}  // namespace mmnl
