#include "inference/information.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "base/threads.h"
#include "inference/person_scores.h"
#include "kernel/terms.h"

namespace mmnl {
namespace {

// Sums over a run of persons. Each pair of parameters is added on one side of the diagonal, either one.
class InformationSums {
 public:
  InformationSums(const Panel& panel, const Mixture& mixture)
      : panel_(panel),
        mixture_(mixture),
        span_(panel.items + 1),
        size_(span_ * mixture.components()),
        cells_(size_ * size_),
        couplings_(panel.items * panel.items * mixture.components()),
        scorer_(PersonScorer::of(mixture)) {}

  void add_person(size_t person) {
    const double weight = panel_.weights[person];
    if (weight == 0) return;
    const std::span<const Word> words = without_ballots(panel_.words_of(person));
    scorer_->score(words, scores_);
    find_membership(scores_, mixture_, membership_);
    add_products(weight, panel_.variance_weight(person));
    for (double& probability : membership_) probability *= weight;
    for (const Row row : Rows(words)) add_couplings(row);
  }

  void add_to(Information& total) const {
    for (size_t a = 0; a < size_; ++a) {
      poll();
      for (size_t b = 0; b < size_; ++b) {
        const Cell sum = cells_[a * size_ + b] + (a == b ? Cell{} : cells_[b * size_ + a]);
        total.curvature[a * size_ + b] += sum[0];
        total.scatter[a * size_ + b] += sum[1];
      }
    }
    // Shifting all of a row's utilities changes nothing, so the couplings give the diagonal too.
    const double* coupling = couplings_.data();
    for (size_t i = 0; i < panel_.items; ++i) {
      poll();
      for (size_t j = 0; j < panel_.items; ++j) {
        for (size_t base = 0; base < size_; base += span_, ++coupling) {
          total.curvature[(base + i) * size_ + base + j] -= *coupling;
          total.curvature[(base + j) * size_ + base + i] -= *coupling;
          total.curvature[(base + i) * (size_ + 1)] += *coupling;
          total.curvature[(base + j) * (size_ + 1)] += *coupling;
        }
      }
    }
  }

 private:
  using Cell __attribute__((vector_size(16))) = double;  // curvature and scatter

  // Ballots become top-k rows that list every item.
  std::span<const Word> without_ballots(std::span<const Word> words) {
    const Rows rows(words);
    auto first = rows.begin();
    while (first != rows.end() && (*first).form() != Form::ballot) ++first;
    if (first == rows.end()) return words;
    spelt_.clear();
    for (const Row row : rows) {
      const Word* rest = row.words();
      if (row.form() == Form::ballot) {
        const Item* everyone = ballots_.spell_out(row.items(), panel_.items);
        spelt_.push_back(Row::make_header(Form::top_k, panel_.items) | (row.header() & Row::kHasTimes));
        spelt_.insert(spelt_.end(), everyone, everyone + panel_.items);
        spelt_.push_back(static_cast<Word>(std::min(row.size(), panel_.items - 1)));
        rest += row.pattern_length();
      }
      spelt_.insert(spelt_.end(), rest, row.words() + row.length());
    }
    return spelt_;
  }

  // With memberships r and slopes g, a person's score is r_k g_k. Not knowing the component takes the
  // variance of g under r from the curvature. A log share is one more item, with slope 1.
  void add_products(double weight, double scatter_weight) {
    const size_t components = mixture_.components();
    std::vector<Item>& items = scores_.items;
    const size_t named = items.size();
    if (components > 1) items.push_back(static_cast<Item>(panel_.items));
    const size_t count = items.size();
    slopes_.assign(components * count, 1);
    for (size_t k = 0; k < components; ++k) {
      for (size_t place = 0; place < named; ++place) slopes_[k * count + place] = scores_.slope(place, k);
    }
    const double negligible = 1e-10 / std::max(1.0, weight);
    for (size_t k = 0; k < components; ++k) {
      for (size_t l = 0; l <= k; ++l) {
        const double both = membership_[k] * membership_[l];
        const double same = k == l ? membership_[k] : 0;
        if (both + same < negligible) continue;
        const Cell factors{weight * (both - same), scatter_weight * both};
        const double* others = &slopes_[l * count];
        for (size_t a = 0; a < count; ++a) {
          Cell* line = &cells_[(k * span_ + items[a]) * size_ + l * span_];
          const Cell scaled = factors * slopes_[k * count + a];
          for (size_t b = 0, end = k == l ? a + 1 : count; b < end; ++b) line[items[b]] += scaled * others[b];
        }
      }
    }
    spend(count * count * components * components);
  }

  void add_couplings(Row row) {
    const size_t components = mixture_.components();
    const std::span<const Item> items = row.items();
    const double* coupling = scorer_->couplings(row);
    for (size_t a = 0; a < items.size(); ++a) {
      for (size_t b = a + 1; b < items.size(); ++b, coupling += scores_.stride) {
        double* sums = &couplings_[(items[a] * panel_.items + items[b]) * components];
        for (size_t k = 0; k < components; ++k) sums[k] += membership_[k] * coupling[k];
      }
    }
    spend(20 * items.size() * items.size());
  }

  void spend(size_t steps) {
    if ((unpolled_ += steps) < 100'000) return;
    poll();
    unpolled_ = 0;
  }

  const Panel& panel_;
  const Mixture& mixture_;
  size_t span_;  // the parameters of one component
  size_t size_;
  std::vector<Cell> cells_;
  std::vector<double> couplings_;  // by item, item and component
  std::unique_ptr<PersonScorer> scorer_;
  PersonScores scores_;
  std::vector<double> membership_;
  std::vector<double> slopes_;
  TermMemory ballots_;
  std::vector<Word> spelt_;
  size_t unpolled_ = 0;
};

}  // namespace

Information gather_information(const Panel& panel, const Mixture& mixture) {
  const size_t span = panel.items + 1;
  const size_t size = span * mixture.components();
  const size_t cells = size * size;
  // The parts depend on the sizes alone, so any number of threads gives the same bits.
  const size_t count = std::bit_floor(std::clamp<size_t>(panel.words.size() / (20'000 + 2 * cells), 1, 8));
  require_memory(static_cast<double>((3 * count + 2) * cells * sizeof(double)), "finding standard errors");
  std::vector<std::optional<InformationSums>> parts(count);
  parallel_for(count, [&](size_t part) {
    InformationSums& sums = parts[part].emplace(panel, mixture);
    const size_t last = panel.persons() * (part + 1) / count;
    for (size_t person = panel.persons() * part / count; person < last; ++person) sums.add_person(person);
  });

  Information total{size, std::vector<double>(cells), std::vector<double>(cells)};
  for (const std::optional<InformationSums>& part : parts) part->add_to(total);
  const double people = panel.people();
  for (size_t k = 0; k < mixture.components(); ++k) {
    // The floor keeps a share of 0 from making the matrix singular.
    total.curvature[(k * span + panel.items) * (size + 1)] += people * std::max(mixture.shares[k], 1e-30);
  }
  return total;
}

double information_cost(const Panel& panel, size_t components) {
  const auto squared = [](size_t count) { return static_cast<double>(count) * static_cast<double>(count); };
  double products = 0;
  double couplings = 0;
  size_t rows = 0;
  for (size_t person = 0; person < panel.persons(); ++person) {
    size_t entries = 0;
    for (const Row row : panel.rows_of(person)) {
      poll_at(rows++);
      const size_t size = row.form() == Form::ballot ? panel.items : row.size();
      entries += size;
      couplings += squared(size) * (row.form() == Form::tiers ? 20 : 1);
    }
    products += squared(components * std::min(entries, panel.items));
  }
  return products + couplings * static_cast<double>(2 + components);
}

}  // namespace mmnl
