#include "attributes/unmeasurable.h"

#include <Eigen/Cholesky>
#include <numeric>

#include "base/pacer.h"
#include "base/random.h"

namespace mmnl {
namespace {

// Combinations are sought in a dense matrix. The items, and the attributes with the most levels, stay out of
// it past this many columns.
constexpr size_t kMostGramColumns = 600;

// The products of the columns of a design, from its sparse rows.
class Gram {
 public:
  // The items' columns come after the features'.
  Gram(const Design& design, const Features& features, size_t items)
      : features_(features), columns_(features.size() + items, kNoFeature), varies_(columns_.size()) {
    for (const Attribute attribute : attributes_of(features)) {
      if (&features == &design.traits || design.item_attribute(attribute.first) == nullptr)
        attributes_.push_back(attribute);
    }
    std::vector<Attribute> groups = attributes_;
    if (none_of(features) != kNoFeature) groups.push_back({none_of(features), 1});
    groups.push_back({static_cast<Word>(features.size()), static_cast<Word>(items)});
    std::stable_sort(groups.begin(), groups.end(),
                     [](Attribute a, Attribute b) { return a.count < b.count; });
    Word size = 0;
    for (const Attribute group : groups) {
      if (size + group.count > kMostGramColumns) break;
      for (Word own = group.first; own < group.end(); ++own) columns_[own] = size++;
    }
    products_ = Eigen::MatrixXd::Zero(size, size);
  }

  void put(size_t feature, double value) {
    if (feature == kNoFeature || value == 0) return;
    varies_[feature] = true;
    if (columns_[feature] != kNoFeature) row_.emplace_back(columns_[feature], value);
  }
  void end_row() {
    pacer_.advance(1 + row_.size() * row_.size());
    for (const auto& [a, x] : row_) {
      for (const auto& [b, y] : row_) products_(b, a) += x * y;
    }
    row_.clear();
  }

  [[nodiscard]] Unmeasurable unmeasurable() const {
    const Eigen::VectorXd free = free_direction();
    Unmeasurable found;
    for (const Attribute attribute : attributes_) {
      bool varies = features_[attribute.first].is_number() && features_[attribute.first].spread > 0;
      bool is_free = false;
      for (Word own = attribute.first; own < attribute.end(); ++own) {
        varies |= varies_[own];
        is_free |= columns_[own] != kNoFeature && std::abs(free[columns_[own]]) > 1e-4;
      }
      if (!varies || is_free) (varies ? found.combined : found.constant).push_back(attribute.first);
    }
    return found;
  }

  [[nodiscard]] bool has_seen_all() const {
    return std::all_of(attributes_.begin(), attributes_.end(), [&](Attribute attribute) {
      return features_[attribute.first].spread == 0 ||
             std::count(varies_.begin() + attribute.first, varies_.begin() + attribute.end(), false) == 0;
    });
  }

 private:
  // A random direction along which no row's utility changes, by inverse iteration. Each attribute's commonest
  // level is held still, since its levels may always move together.
  [[nodiscard]] Eigen::VectorXd free_direction() const {
    constexpr double kRidge = 1e-10;  // above the squared rounding of floats
    Eigen::VectorXd scales =
        products_.diagonal().unaryExpr([](double own) { return own > 0 ? 1 / std::sqrt(own) : 0; });
    for (const Attribute attribute : attributes_) {
      const Word first = columns_[attribute.first];
      if (first == kNoFeature || !features_[attribute.first].level) continue;
      Eigen::Index commonest = 0;
      products_.diagonal().segment(first, attribute.count).maxCoeff(&commonest);
      scales[first + commonest] = 0;
    }
    Eigen::MatrixXd correlations = scales.asDiagonal() * products_ * scales.asDiagonal();
    correlations.diagonal().setConstant(1 + kRidge);
    const Eigen::LLT<Eigen::MatrixXd> factor(correlations);
    Random random = random_stream(0, 0);
    Eigen::VectorXd direction(scales.size());
    for (double& entry : direction) entry = draw_uniform(random) - 0.5;
    for (int round = 0; round < 2; ++round) direction = kRidge * factor.solve(direction).eval();
    return direction;
  }

  const Features& features_;
  std::vector<Attribute> attributes_;
  std::vector<Word> columns_;
  std::vector<bool> varies_;
  std::vector<std::pair<Word, double>> row_;
  Eigen::MatrixXd products_;
  Pacer pacer_;
};

// Each alternative less the first.
void add_contrasts(Row row, size_t features, Gram& gram) {
  const auto contrast = [&](size_t own, size_t first) {
    if (own == first) return;
    gram.put(own, 1);
    gram.put(first, -1);
  };
  for (size_t place = 1; place < row.size(); ++place) {
    contrast(features + row.items()[place], features + row.items()[0]);
    if (row.has_attributes()) {
      const RowAttributes attributes = row.attributes();
      for (size_t number = 0; number < attributes.numbers(); ++number) {
        gram.put(attributes.feature_of(number),
                 static_cast<double>(attributes.value(place, number) - attributes.value(0, number)));
      }
      for (size_t level = 0; level < attributes.levels(); ++level)
        contrast(attributes.levels_of(place)[level], attributes.levels_of(0)[level]);
    }
    gram.end_row();
  }
}

// Calls add(person) for a few persons, and for ever more while anything is in doubt.
template <class Add>
Unmeasurable search_persons(Gram& gram, size_t persons, size_t words, const Add& add) {
  constexpr size_t kFirstWords = 20'000;
  const size_t stride = std::min(persons, 1 + words / kFirstWords);
  Unmeasurable found;
  for (size_t done = 0; done < stride;) {
    for (const size_t end = std::min(stride, 1 + 8 * done); done < end; ++done) {
      for (size_t person = done; person < persons; person += stride) add(person);
    }
    found = gram.unmeasurable();
    if (found.combined.empty() && gram.has_seen_all()) break;
  }
  return found;
}

}  // namespace

Unmeasurable find_unmeasurable_attributes(const Summary& summary) {
  const Panel& panel = summary.panel;
  if (panel.features == 0) return {};
  Gram gram(summary.design, summary.design.features, panel.items);
  return search_persons(gram, panel.persons(), panel.words.size(), [&](size_t person) {
    for (const Row row : panel.rows_of(person)) add_contrasts(row, panel.features, gram);
  });
}

Unmeasurable find_unmeasurable_traits(const Summary& summary) {
  const Panel& panel = summary.panel;
  if (panel.traits == 0) return {};
  Gram gram(summary.design, summary.design.traits, 0);
  return search_persons(gram, panel.named, panel.trait_values.size(), [&](size_t person) {
    for (size_t trait = 0; trait < panel.traits; ++trait)
      gram.put(trait, static_cast<double>(panel.trait_values[person * panel.traits + trait] -
                                          panel.trait_values[trait]));
    gram.end_row();
  });
}

}  // namespace mmnl
