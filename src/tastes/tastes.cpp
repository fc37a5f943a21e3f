#include "tastes/tastes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <numeric>

#include "base/threads.h"
#include "base/vectorised.h"
#include "hierarchical/placement.h"
#include "predict/described.h"

namespace mmnl {
namespace {

constexpr size_t kItemLanes = DrawLanes::kCount;

// 14 digits, which survive being written as text.
double mark_of(const Model& model, const Spread& spread) {
  uint64_t hash = 0;
  for (const auto* values :
       {&model.mixture.utilities, &model.mixture.coefficients, &spread.loadings, &spread.own_variances}) {
    constexpr size_t kPiece = size_t{1} << 17;
    for (size_t first = 0; first < values->size(); first += kPiece) {
      poll();
      hash = XXH64(values->data() + first, std::min(kPiece, values->size() - first) * sizeof(double), hash);
    }
  }
  constexpr uint64_t kLeast = 10'000'000'000'000;
  return -static_cast<double>(kLeast + hash % (9 * kLeast));
}

// Cholesky's root of the covariance within a component, averaged over them. A direction that the draws' error
// left without variance gets none.
void append_root(const Placed& placed, size_t size, std::vector<double>& values) {
  const size_t first = values.size();
  const auto root = [&](size_t row, size_t column) { return values[first + row * (row + 1) / 2 + column]; };
  for (size_t row = 0; row < size; ++row) {
    for (size_t column = 0; column <= row; ++column) {
      double sum = 0;
      for (size_t k = 0; k < placed.membership.size(); ++k)
        sum += placed.membership[k] * placed.deviations[k].covariance[row * size + column];
      for (size_t inner = 0; inner < column; ++inner) sum -= root(row, inner) * root(column, inner);
      if (column == row) {
        values.push_back(sum > 1e-12 ? std::sqrt(sum) : 0);
      } else {
        values.push_back(root(column, column) > 0 ? sum / root(column, column) : 0);
      }
    }
  }
}

void append_own_parts(const Placed& placed, const Aligned& aligned, std::vector<double>& values) {
  const std::vector<Deviation::Seen>& seen = placed.deviations[0].seen;
  std::vector<std::pair<Item, size_t>> order;
  for (size_t place = 0; place < seen.size(); ++place) {
    if (aligned.spread.own_variance(seen[place].term) > 0)
      order.emplace_back(aligned.terms[seen[place].term], place);
  }
  std::ranges::sort(order);
  for (const auto& [term, place] : order) {
    poll_at(place);
    values.insert(values.end(), {static_cast<double>(term), 0});
    const size_t kept = values.size() - 1;
    for (size_t k = 0; k < placed.membership.size(); ++k) {
      const Deviation& deviation = placed.deviations[k];
      const Deviation::Seen& own = deviation.seen[place];
      const double shared = std::inner_product(deviation.mean.begin(), deviation.mean.end(),
                                               aligned.spread.of(own.term).begin(), 0.0);
      values.push_back((own.offset - (1 - own.kept) * shared) / aligned.scales[own.term]);
      values[kept] = std::min(1.0, values[kept] + placed.membership[k] * own.kept);
    }
  }
}

}  // namespace

Tastes::Tastes(const Model& model)
    : model_(model),
      spread_(model.spread.value()),
      directions_(directions_of(model)),
      mark_(mark_of(model, spread_)),
      fine_(Draws::Kind::balanced, spread_.directions, 128, 1),
      coarse_(Draws::Kind::balanced, spread_.directions, 32, 1),
      blocks_((model.items.size() + kItemLanes - 1) / kItemLanes) {
  const size_t directions = spread_.directions;
  const size_t width = directions + model.mixture.components();
  DrawBlock* table = table_.hold<DrawLanes>(blocks_ * width);
  for (size_t item = 0; item < blocks_ * kItemLanes; ++item) {
    poll_at(item);
    const bool is_item = item < model.items.size();
    for (size_t row = 0; row < width; ++row) {
      const double value = row < directions
                               ? (is_item ? spread_.of(item)[row] : 0)
                               : (is_item ? model.mixture.utility(item, row - directions) : -1e37);
      table[item / kItemLanes * width + row][item % kItemLanes] = static_cast<float>(value);
    }
  }
}

size_t Tastes::bytes_for(const Model& model) {
  if (!model.spread) return 0;
  ByteWriter design;
  model.design.write(design);
  return 2 * design.size() + 8192 * model.spread->directions +
         3 * sizeof(double) * (model.spread->loadings.size() + model.mixture.utilities.size());
}

std::vector<double> Tastes::average_scores() const {
  const size_t components = model_.mixture.components();
  const size_t items = model_.items.size();
  Offer offer(model_);
  offer.reserve(items);
  for (Item item = 0; item < items; ++item) {
    poll_at(item);
    offer.add_term(item);
    if (items <= kMostFullTerms) continue;
    // Among many items, the draws' error would reorder them, and the mean of exp(own part) serves.
    offer.owns.clear();
    for (double& mean : offer.last_means()) mean += spread_.own_variance(item) / 2;
  }
  std::vector<double> scores(items * components);
  for (size_t k = 0; k < components; ++k) {
    std::vector<double> membership(components);
    membership[k] = 1;
    const std::vector<double> picks = Belief(offer, membership).picks(&draws(offer.is_small()));
    for (size_t item = 0; item < items; ++item) scores[item * components + k] = picks[item];
  }
  return scores;
}

double Tastes::score(Item item, const Person& person) const {
  const Personal personal = personal_of(person.personal);
  const Personal::Own own = personal.own_of(item);
  double sum = 0;
  for (size_t k = 0; k < person.membership.size(); ++k) {
    double utility = model_.mixture.utility(item, k) + own.mean(k) - personal.log_total(k);
    for (size_t row = 0; row < spread_.directions; ++row)
      utility += spread_.of(item)[row] * personal.position(k, row);
    sum += person.membership[k] * std::exp(std::min(utility, 0.0));
  }
  return std::min(sum, 1.0);
}

DrawBlock* Tastes::expected_utilities(const Personal& personal, size_t k, LaneMemory& memory) const {
  const size_t directions = spread_.directions;
  const size_t width = directions + model_.mixture.components();
  std::array<float, kMostFullTerms> position{};
  for (size_t row = 0; row < directions; ++row) position[row] = static_cast<float>(personal.position(k, row));
  DrawBlock* utilities = memory.hold<DrawLanes>(blocks_);
  const DrawBlock* table = table_.as<DrawLanes>();
  vectorised([&] {
    for (size_t block = 0; block < blocks_; ++block) {
      poll_at(block);
      DrawBlock sum = table[block * width + directions + k];
      for (size_t row = 0; row < directions; ++row) sum += position[row] * table[block * width + row];
      utilities[block] = sum;
    }
  });
  for (size_t index = 0; index < personal.owns(); ++index) {
    poll_at(index);
    const Personal::Own own = personal.own_at(index);
    const auto term =
        static_cast<size_t>(Personal::within(own.term(), 0, static_cast<double>(spread_.terms())));
    if (term < model_.items.size())
      reinterpret_cast<float*>(utilities)[term] += static_cast<float>(own.mean(k));
  }
  return utilities;
}

double Tastes::log_total(const Personal& personal, size_t k, LaneMemory& memory) const {
  if (blocks_ == 0) return 0;
  const DrawBlock* utilities = expected_utilities(personal, k, memory);
  double result = 0;
  vectorised([&] {
    DrawBlock best = utilities[0];
    for (size_t block = 1; block < blocks_; ++block) best = DrawLanes::max(best, utilities[block]);
    best = DrawLanes::max_across(best);
    // Short runs keep the floats' sum exact enough.
    constexpr size_t kRun = 64;
    double total = 0;
    for (size_t first = 0; first < blocks_; first += kRun) {
      DrawBlock sum{};
      for (size_t block = first; block < std::min(blocks_, first + kRun); ++block)
        sum += DrawLanes::exp(utilities[block] - best);
      total += sum_of_lanes(sum);
    }
    result = best[0] + std::log(total);
  });
  return result;
}

std::vector<float> Tastes::ceilings(const Person& person) const {
  const Personal personal = personal_of(person.personal);
  // Room for the floats' rounding, and for what their exp takes as 0.
  std::vector<float> ceilings(blocks_ * kItemLanes, 1e-25F);
  LaneMemory memory;
  for (size_t k = 0; k < person.membership.size(); ++k) {
    const DrawBlock* utilities = expected_utilities(personal, k, memory);
    const auto total = static_cast<float>(personal.log_total(k));
    const auto factor = static_cast<float>(1.01 * person.membership[k]);
    vectorised([&] {
      for (size_t block = 0; block < blocks_; ++block) {
        const DrawBlock scores =
            factor * DrawLanes::exp(-DrawLanes::max(total - utilities[block], DrawBlock{}));
        for (size_t lane = 0; lane < kItemLanes; ++lane) ceilings[block * kItemLanes + lane] += scores[lane];
      }
    });
  }
  return ceilings;
}

void Tastes::add_variation(Item item, NamedValues values, Offer& offer) const {
  utilities_with(directions_, item, values, offer.last_loadings());
  offer.add_own(item, 1);
  add_own_parts(values, false, offer);
}

void Tastes::add_match_variation(NamedValues values, Offer& offer) const {
  add_match_effects(directions_, values, offer.last_loadings());
  add_own_parts(values, true, offer);
}

// A number's own part acts on its distance from the centre, as it did in the fit.
void Tastes::add_own_parts(NamedValues values, bool is_match, Offer& offer) const {
  const Features& features = model_.design.features;
  const auto add = [&](Word feature, double weight) {
    offer.add_own(static_cast<Item>(model_.items.size() + feature), weight);
  };
  if (none_of(features) != kNoFeature && count_nulls(values) == values.size())
    return add(none_of(features), 1);
  for (const NamedValue& value : values) {
    const Attribute attribute = find_attribute(features, value.name);
    value.is_text ? add(find_level(features, attribute, value.text), 1)
                  : add(attribute.first, value.number - (is_match ? 0 : features[attribute.first].centre));
  }
}

std::vector<std::vector<double>> Tastes::place(const Panel& panel, const Aligned& aligned) const {
  const size_t components = model_.mixture.components();
  const size_t head = components + Personal::head_length(components, spread_.directions);
  require_memory(static_cast<double>(panel.persons() * head * sizeof(double)), "listing every membership");
  std::vector<std::vector<double>> memberships(panel.persons());
  std::vector<LaneMemory> memories(parts_of(panel));
  place_people(panel, aligned.means, aligned.spread, [&](const Placed& placed) {
    std::vector<double> values(placed.membership.begin(), placed.membership.end());
    values.push_back(mark_);
    values.resize(values.size() + components);
    for (const Deviation& deviation : placed.deviations)
      values.insert(values.end(), deviation.mean.begin(), deviation.mean.end());
    append_root(placed, spread_.directions, values);
    append_own_parts(placed, aligned, values);
    const Personal personal = personal_of(std::span(values).subspan(components));
    for (size_t k = 0; k < components; ++k)
      values[components + 1 + k] = log_total(personal, k, memories[placed.part]);
    if (placed.is_last_of_part) memories[placed.part] = {};
    memberships[placed.person].assign(values.begin(), values.end());
  });
  return memberships;
}

}  // namespace mmnl
