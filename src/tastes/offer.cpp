#include "tastes/offer.h"

#include <algorithm>
#include <numeric>

#include "base/host.h"
#include "base/pacer.h"
#include "base/random.h"
#include "base/vectorised.h"
#include "tastes/personal.h"

namespace mmnl {
namespace {

constexpr size_t kCaseLanes = Belief::Lanes::kCount;

// A term's draws are a stretch of one long run, from a place that its number decides.
const float* own_draws(Item term, size_t first) {
  constexpr size_t kPlaces = 16381;
  static const auto run = [] {
    std::array<float, kPlaces + kCaseLanes> values{};
    Random random = random_stream(0, 0);
    std::normal_distribution<float> normal;
    for (float& value : values) value = normal(random);
    return values;
  }();
  return &run[(size_t{term} * 6257 + first) % kPlaces];
}

std::vector<double> polling_copy(std::span<const double> values) {
  constexpr size_t kPiece = size_t{1} << 17;
  std::vector<double> copy;
  copy.reserve(values.size());
  for (; values.size() > kPiece; values = values.subspan(kPiece)) {
    copy.insert(copy.end(), values.begin(), values.begin() + kPiece);
    poll();
  }
  copy.insert(copy.end(), values.begin(), values.end());
  return copy;
}

}  // namespace

void Offer::reserve(size_t alternatives) {
  // A Belief copies it.
  require_memory(static_cast<double>(2 * alternatives * (components + directions) * sizeof(double)),
                 "this prediction");
  means.reserve(alternatives * components);
  loadings.reserve(alternatives * directions);
}

void Offer::add_blank() {
  poll_at(size());
  means.resize(means.size() + components);
  loadings.resize(loadings.size() + directions);
}

void Offer::add_term(Item term) {
  add_blank();
  if (term == kUnseenItem) return;
  const size_t items = model.items.size();
  std::copy_n(term < items ? &model.mixture.utilities[term * components]
                           : &model.mixture.coefficients[(term - items) * components],
              components, last_means().begin());
  if (model.spread) std::ranges::copy(model.spread->of(term), last_loadings().begin());
  add_own(term, 1);
}

void Offer::add_own(Item term, double weight) {
  if (term != kUnseenItem && model.spread && model.spread->own_variance(term) > 0)
    owns.push_back({size() - 1, term, weight});
}

Belief::Belief(const Offer& offer, const Person& person)
    : membership_(person.membership),
      size_(offer.size()),
      directions_(offer.directions),
      means_(polling_copy(offer.means)),
      loadings_(polling_copy(offer.loadings)),
      noises_(offer.owns) {
  if (!offer.model.spread) return;
  const Personal personal(person.personal, components(), directions_);
  for (size_t cell = 0; cell < means_.size(); ++cell) {
    poll_at(cell);
    const double* loadings = &loadings_[cell / components() * directions_];
    for (size_t row = 0; row < directions_; ++row)
      means_[cell] += loadings[row] * personal.position(cell % components(), row);
  }
  // What the rows showed of a term holds wherever the person turns out to lie along the directions.
  Pacer pacer;
  for (auto& [place, term, weight] : noises_) {
    pacer.advance(directions_);
    const Personal::Own own = personal.own_of(term);
    for (size_t k = 0; k < components(); ++k) means_[place * components() + k] += weight * own.mean(k);
    for (size_t row = 0; row < directions_; ++row)
      loadings_[place * directions_ + row] -= weight * (1 - own.kept()) * offer.model.spread->of(term)[row];
    weight *= std::sqrt(own.kept() * offer.model.spread->own_variance(term));
  }
  for (size_t place = 0; place < size_ && !person.personal.empty(); ++place) {
    pacer.advance(directions_ * directions_);
    double* loadings = &loadings_[place * directions_];
    for (size_t column = 0; column < directions_; ++column) {
      double sum = 0;
      for (size_t row = column; row < directions_; ++row) sum += loadings[row] * personal.root(row, column);
      loadings[column] = sum;
    }
  }
}

std::vector<double> Belief::variances() const {
  std::vector<double> result(size_);
  for (size_t cell = 0; cell < loadings_.size(); ++cell)
    result[cell / directions_] += loadings_[cell] * loadings_[cell];
  for (const Offer::Own& noise : noises_) result[noise.place] += noise.weight * noise.weight;
  return result;
}

double Belief::variance_of_lead() const {
  double variance = 0;
  for (size_t row = 0; row < directions_; ++row)
    variance += std::pow(loadings_[row] - loadings_[directions_ + row], 2);
  for (const Offer::Own& a : noises_) {
    for (const Offer::Own& b : noises_) {
      if (a.term == b.term) variance += (a.place == b.place ? 1 : -1) * a.weight * b.weight;
    }
  }
  return std::max(variance, 0.0);
}

// The trapezoid rule's error is under 1e-5 at this step, for any spread that fits the limit on steps.
void Belief::for_each_lead(const std::function<void(double, double)>& visit) const {
  constexpr double kReach = 5;
  const double spread = std::min(std::sqrt(variance_of_lead()), 1e100);
  const int steps = spread > 0 ? static_cast<int>(std::clamp(kReach * spread / 1.3, 7.0, 1000.0)) : 0;
  const double width = kReach / std::max(steps, 1);
  const auto height = [&](int step) { return std::exp(-std::pow(step * width, 2) / 2); };
  double total = 1;
  for (int step = 1; step <= steps; ++step) total += 2 * height(step);
  for (int step = -steps; step <= steps; ++step) {
    const double probability = height(step) / total;
    for (size_t k = 0; k < components(); ++k)
      visit(probability * membership_[k], mean(0, k) - mean(1, k) + step * width * spread);
  }
}

void Belief::draw_deviations(const Draws& along, size_t block, Lanes::V* draws, Lanes::V* deviations) const {
  const auto widened = [](const float* values) {
    return Lanes::V{values[0], values[1], values[2], values[3]};
  };
  for (size_t row = 0; row < directions_; ++row)
    draws[row] = widened(reinterpret_cast<const float*>(along.block(0, block) + row));
  for (size_t place = 0; place < size_; ++place) {
    poll_at(place);
    Lanes::V sum{};
    for (size_t row = 0; row < directions_; ++row) sum += loadings_[place * directions_ + row] * draws[row];
    deviations[place] = sum;
  }
  for (const auto& [place, term, weight] : noises_)
    deviations[place] += weight * widened(own_draws(term, block * kCaseLanes));
}

template <class Visit>
void Belief::visit_cases(const Draws* along, const Visit& visit) const {
  LaneMemory memory;
  Lanes::V* utilities = memory.hold<Lanes>(2 * size_ + 1 + directions_);
  Lanes::V* deviations = utilities + size_;
  Lanes::V* probabilities = deviations + size_;
  for (size_t first = 0; along == nullptr && first < components(); first += kCaseLanes) {
    for (size_t lane = 0, k = first; lane < kCaseLanes; ++lane, ++k) {
      (*probabilities)[lane] = k < components() ? membership_[k] : 0;
      for (size_t place = 0; place < size_; ++place)
        utilities[place][lane] = mean(place, std::min(k, components() - 1));
    }
    visit(utilities, probabilities);
  }
  Pacer pacer;
  for (size_t block = 0; along != nullptr && block < along->blocks(); ++block) {
    draw_deviations(*along, block, probabilities + 1, deviations);
    for (size_t k = 0; k < components(); ++k) {
      if (membership_[k] == 0) continue;
      const double probability = membership_[k] / static_cast<double>(along->blocks() * DrawLanes::kCount);
      *probabilities = Lanes::all(probability);
      for (const double sign : {1, -1}) {
        pacer.advance(size_);
        for (size_t place = 0; place < size_; ++place)
          utilities[place] = mean(place, k) + sign * deviations[place];
        pacer.advance(size_);
        visit(utilities, probabilities);
      }
    }
  }
}

void Belief::for_each_case(const Draws* along, const VisitCases& visit) const {
  vectorised([&] { visit_cases(along, visit); });
}

std::vector<double> Belief::picks(const Draws* along) const {
  std::vector<double> sums(size_);
  if (size_ == 2) {
    for_each_lead([&](double probability, double lead) {
      sums[0] += probability / (1 + std::exp(-lead));
      sums[1] += probability / (1 + std::exp(lead));
    });
  } else if (size_ > 0) {
    LaneMemory memory;
    Lanes::V* weights = memory.hold<Lanes>(2 * size_);
    Lanes::V* by_lane = weights + size_;
    vectorised([&] {
      std::fill_n(by_lane, size_, Lanes::V{});
      visit_cases(along, [&](const Lanes::V* utilities, const Lanes::V* probabilities) {
        Lanes::V best = utilities[0];
        for (size_t place = 1; place < size_; ++place) best = Lanes::max(best, utilities[place]);
        Lanes::V total{};
        for (size_t place = 0; place < size_; ++place)
          total += weights[place] = Lanes::exp(utilities[place] - best);
        const Lanes::V scale = *probabilities / total;
        for (size_t place = 0; place < size_; ++place) by_lane[place] += weights[place] * scale;
      });
      for (size_t place = 0; place < size_; ++place) sums[place] = Lanes::sum_across(by_lane[place])[0];
    });
  }
  for (double& sum : sums) sum = std::min(sum, 1.0);
  return sums;
}

}  // namespace mmnl
