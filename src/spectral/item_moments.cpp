#include "spectral/item_moments.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/host.h"
#include "base/pacer.h"
#include "base/vectorised.h"
#include "spectral/columns.h"
#include "spectral/independent_answers.h"
#include "spectral/standings.h"
#include "spectral/tensor_ls.h"

namespace mmnl {
namespace {

// About this many answers tell a respondent's component. More of them add little to the moments.
constexpr double kTellingAnswers = 30;

// With S = sum_b times_b y_b, the products of distinct answers are
//   S S - sum_b twice(times_b) y_b y_b   and   S S S - 3 sum_b twice(times_b) y_b y_b S + sum_b
//   thrice(times_b) y_b^3.
// A row that came t times has t (t - 1) couples within it, and a row that came less than once has none.
double twice(double times) { return times * std::min(times, 1.0); }
double thrice(double times) {
  if (times >= 2) return 2 * times;
  return times * times * std::min(2 * times, 3 - times);
}

void centre_columns(Matrix& matrix) {
  const Matrix mean = inner_product(Matrix(matrix.rows, 1, 1 / static_cast<double>(matrix.rows)), matrix);
  for (size_t row = 0; row < matrix.rows; ++row) {
    for (size_t column = 0; column < matrix.columns; ++column) matrix[row][column] -= mean.values[column];
  }
}

// tensor[a, b, :] += vector[a] vector[b] last, for b <= a.
void add_cube(Matrix& tensor, size_t rank, const double* vector, const double* last) {
  for_each_block(rank, [&](auto block, size_t first) {
    block = block.load(last + first);
    for (size_t a = 0; a < rank; ++a) {
      double* target = tensor[a * rank] + first;
      for (size_t b = 0; b <= a; ++b) block.add_to(target + b * tensor.columns, vector[a] * vector[b]);
    }
  });
}

// Turns noisy estimates of a membership into proportions that favour the likeliest components.
void sharpen(std::span<double> membership) {
  double total = 0;
  for (double& value : membership) {
    value = value > 0 ? value * value : 0;
    total += value;
  }
  for (double& value : membership)
    value = total > 0 ? value / total : 1 / static_cast<double>(membership.size());
}

}  // namespace

void ItemMoments::reserve() {
  require_memory(static_cast<double>(panel_.words.size() * (sizeof(Entry) + sizeof(Answer) / 2) +
                                     panel_.persons() * sizeof(Person)),
                 "the moments");
  entries_.reserve(panel_.words.size());
  answers_.reserve(panel_.words.size() / 3);
  persons_.reserve(panel_.persons());
}

ItemMoments::ItemMoments(const Panel& panel, const Questions& questions)
    : panel_(panel), use_(Use::estimate), questions_(&questions) {
  reserve();
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    std::array<double, 3> times{};
    for (const Row row : panel.rows_of(person)) times[questions.view_of(row)] += row.times();
    for (uint8_t view = 0; view < 3; ++view) {
      const auto begin = static_cast<uint32_t>(entries_.size());
      for (const Row row : panel.rows_of(person)) {
        pacer.advance(row.size());
        if (questions.view_of(row) == view) add_entries(row, view * panel.items, row.times() / times[view]);
      }
      // Times below 1 leave a view no couples of its own.
      answers_.push_back({times[view] / (times[0] + times[1] + times[2] + kTellingAnswers), begin,
                          static_cast<uint32_t>(entries_.size())});
    }
    add_person(panel.weights[person], answers_.size() - 3);
  }
  scale_items();
}

ItemMoments::ItemMoments(const Panel& panel, Use use) : panel_(panel), use_(use) {
  reserve();
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  Pacer pacer;
  for (size_t person = 0; person < panel.persons(); ++person) {
    const size_t first_answer = answers_.size();
    const bool deal = use == Use::start && independent_rows(panel.rows_of(person)) < 3;
    for (const Row row : panel.rows_of(person)) {
      pacer.advance(row.size());
      add_answer(row);
      if (deal && row.form() != Form::choice) deal_into_thirds(random);
    }
    add_person(panel.weights[person], first_answer);
  }
  scale_items();
}

// A ballot's scores are raised until the unlisted items have 0. Centring takes that constant out again.
void ItemMoments::add_entries(Row row, size_t offset, double factor) {
  const double rate = factor * pair_rate(row, panel_.items);
  const double raise = unlisted_losses(row);
  for_each_standing(row, panel_.items, [&](Item item, double wins, double losses) {
    entries_.push_back(
        {static_cast<Item>(offset + item), static_cast<float>(rate * (wins - losses + raise))});
  });
}

void ItemMoments::add_answer(Row row) {
  const auto begin = static_cast<uint32_t>(entries_.size());
  add_entries(row, 0, 1);
  answers_.push_back({row.times(), begin, static_cast<uint32_t>(entries_.size())});
}

// Replaces the last answer by three, each with a random third of its entries.
void ItemMoments::deal_into_thirds(std::minstd_rand& random) {
  const Answer whole = answers_.back();
  const uint32_t size = whole.end - whole.begin;
  if (size < 3) return;
  std::shuffle(entries_.begin() + whole.begin, entries_.end(), random);
  answers_.pop_back();
  for (uint32_t third = 0; third < 3; ++third) {
    answers_.push_back({whole.times, whole.begin + third * size / 3, whole.begin + (third + 1) * size / 3});
  }
}

void ItemMoments::add_person(double weight, size_t first_answer) {
  Person person{
      weight, 0, 0, 0, 0, static_cast<uint32_t>(first_answer), static_cast<uint32_t>(answers_.size())};
  // The couples and triples of distinct answers, built up without a subtraction.
  double couples = 0;
  double triples = 0;
  for (const Answer& answer : answers_of(person)) {
    const double own_couples = answer.times * std::max(answer.times - 1, 0.0);
    triples += 3 * (couples * answer.times + person.times * own_couples) +
               own_couples * std::max(answer.times - 2, 0.0);
    couples += 2 * person.times * answer.times + own_couples;
    person.times += answer.times;
  }
  person.damping = 1 / (1 + person.times / kTellingAnswers);
  person.couples = couples * person.damping * person.damping;
  person.triples = triples;
  couples_ += weight * person.couples;
  if (triples > 0) triples_ += weight * person.couples;
  most_answers_ = std::max<size_t>(most_answers_, person.end - person.begin);
  persons_.push_back(person);
}

template <class Visit>
void ItemMoments::for_each_entry(const Visit& visit) const {
  Pacer pacer;
  for (const Person& person : persons_) {
    if (person.couples == 0) continue;
    const double weight = person.weight * person.couples / person.times;
    for (const Answer& answer : answers_of(person)) {
      pacer.advance(answer.end - answer.begin);
      for (const Entry entry : entries_of(answer)) visit(weight * answer.times, entry);
    }
  }
}

// Evens out the noise of the coordinates. The floor keeps the rarest items from making eigenvectors of their
// own.
void ItemMoments::scale_items() {
  scales_.assign(ItemMoments::dimension(), 0);
  for_each_entry(
      [&](double weight, Entry entry) { scales_[entry.item] += weight * entry.score * entry.score; });
  const double mean =
      std::accumulate(scales_.begin(), scales_.end(), 0.0) / static_cast<double>(scales_.size());
  for (double& scale : scales_) scale = mean > 0 ? 1 / std::sqrt(scale / mean + 0.1) : 1;
}

Matrix ItemMoments::to_scores(Matrix basis) const {
  basis.scale_rows(scales_);
  centre_columns(basis);
  return basis;
}

Matrix ItemMoments::from_scores(Matrix sums) const {
  centre_columns(sums);
  sums.scale_rows(scales_);
  return sums;
}

template <class Visit>
void ItemMoments::for_each_person(const Matrix& basis, const Visit& visit) const {
  const size_t width = padded_width(basis.columns);
  require_memory(static_cast<double>(most_answers_ * width * sizeof(double)), "one respondent's answers");
  const Matrix loadings = to_scores(basis).slice(0, width);
  Buffer<double> projections(most_answers_ * width);
  std::vector<double> sum(width);
  Pacer pacer;
  vectorised([&] {
    for (const Person& person : persons_) {
      for_each_block(basis.columns, [&](auto zero, size_t first) {
        auto total = zero;
        double* place = projections.data() + first;
        for (const Answer& answer : answers_of(person)) {
          pacer.advance(answer.end - answer.begin);
          auto projection = zero;
          for (const Entry entry : entries_of(answer)) {
            projection.add(entry.score, zero.load(loadings[entry.item] + first));
          }
          projection.store(place);
          place += width;
          total.add(answer.times, projection);
        }
        total.store(sum.data() + first);
      });
      visit(person, projections.data(), sum);
    }
  });
}

Matrix ItemMoments::first() const {
  Matrix sums(dimension(), 1);
  for_each_entry([&](double weight, Entry entry) { sums.values[entry.item] += weight * entry.score; });
  sums.scale(1 / couples_);
  return from_scores(std::move(sums));
}

Matrix ItemMoments::second(const Matrix& basis) const {
  const size_t width = padded_width(basis.columns);
  Matrix sums(dimension(), width);
  Pacer pacer;
  for_each_person(basis,
                  [&](const Person& person, const double* projections, const std::vector<double>& sum) {
                    if (person.couples == 0) return;
                    const double weight = person.weight * person.damping * person.damping / couples_;
                    for_each_block(basis.columns, [&](auto zero, size_t first) {
                      const auto total = zero.load(sum.data() + first);
                      const double* own = projections + first;
                      for (const Answer& answer : answers_of(person)) {
                        pacer.advance(answer.end - answer.begin);
                        auto others = zero;
                        others.add(weight * answer.times, total);
                        others.add(-weight * twice(answer.times), zero.load(own));
                        own += width;
                        for (const Entry entry : entries_of(answer))
                          others.add_to(sums[entry.item] + first, entry.score);
                      }
                    });
                  });
  return from_scores(sums.slice(0, basis.columns));
}

Matrix ItemMoments::third(const Matrix& basis) const {
  const size_t rank = basis.columns;
  const size_t width = padded_width(rank);
  Matrix sums(rank * rank, width);
  std::vector<double> last(width);
  Pacer pacer;
  for_each_person(basis, [&](const Person& person, const double* own, const std::vector<double>& sum) {
    if (person.triples == 0) return;
    // People count as in M2, so that both have the same shares.
    const double weight = person.weight * person.couples / triples_ / person.triples;
    for (size_t c = 0; c < width; ++c) last[c] = weight * sum[c];
    add_cube(sums, rank, sum.data(), last.data());
    for (const Answer& answer : answers_of(person)) {
      pacer.advance(rank * rank);
      const double alone = weight * thrice(answer.times);
      const double with_all = -3 * weight * twice(answer.times);
      for (size_t c = 0; c < width; ++c) last[c] = alone * own[c] + with_all * sum[c];
      add_cube(sums, rank, own, last.data());
      own += width;
    }
  });
  for (size_t a = 0; a < rank; ++a) {
    for (size_t b = 0; b < a; ++b) std::copy_n(sums[a * rank + b], width, sums[b * rank + a]);
  }
  return symmetrised(sums.slice(0, rank));
}

// Noise E is a sum of small independent matrices, so its eigenvalues end near 2 |E u|. To that come the size
// of one respondent's term, which matters when they are few, and two standard errors of u' E u.
double ItemMoments::noise(const Spectrum& spectrum) const {
  const size_t rank = spectrum.values.size();
  double image_variance = 0;
  double value_variance = 0;
  double term_sizes = 0;
  const auto visit = [&](const Person& person, const double* own, const std::vector<double>& /*sum*/) {
    if (person.couples == 0) return;
    double along = 0;
    double length = 0;
    for (const Answer& answer : answers_of(person)) {
      const double weight = twice(answer.times) * person.damping * person.damping / couples_;
      along += weight * *own * *own;
      ++own;
      for (const Entry entry : entries_of(answer))
        length += weight * std::pow(entry.score * scales_[entry.item], 2);
    }
    // An anonymous pattern's weight counts people, and a survey weight magnifies one.
    const bool named = static_cast<size_t>(&person - persons_.data()) < panel_.named;
    const double each = named ? person.weight : std::min(person.weight, 1.0);
    const double distinct = person.couples / std::pow(person.times * person.damping, 2);
    const double weight = person.weight * each * distinct;
    image_variance += weight * along * length;
    value_variance += 2 * weight * along * along;
    term_sizes += weight * along * length * each * length;
  };
  for_each_person(spectrum.vectors.slice(rank - 1, 1), visit);
  if (!(image_variance > 0)) return 0;
  const double unexplained = static_cast<double>(dimension() - rank) / static_cast<double>(dimension() - 1);
  return 2 * std::sqrt(image_variance * unexplained) + term_sizes / image_variance +
         2 * std::sqrt(value_variance);
}

Matrix ItemMoments::project(const Matrix& basis) const {
  const size_t width = padded_width(basis.columns);
  require_memory(static_cast<double>(2 * answers_.size() * width * sizeof(double)),
                 "the answers' projections");
  Matrix projections(answers_.size(), width);
  for_each_person(basis, [&](const Person& person, const double* own, const std::vector<double>& /*sum*/) {
    std::copy_n(own, (person.end - person.begin) * width, projections[person.begin]);
  });
  return projections.slice(0, basis.columns);
}

// The detectors turn a respondent's mean answer into an unbiased estimate of their membership. Without the
// row that it weighs, that estimate is independent of the row, and the other components' rows cancel on
// average.
Comparisons ItemMoments::comparisons(const Components& components) const {
  const size_t rank = components.shares.size();
  const size_t width = padded_width(rank);
  const size_t most_rows = questions_ != nullptr ? panel_.words.size() / 3 : answers_.size();
  require_memory(static_cast<double>(most_rows * rank * sizeof(double)), "the rows' memberships");
  Comparisons result{&panel_, Matrix(0, rank), std::vector<double>(rank)};
  Matrix& weights = result.weights;
  weights.values.resize(most_rows * rank);
  std::vector<double> membership(rank);
  // All of a person's rows share the error of one membership, so a history far past the usual counts for
  // less.
  const auto rows_of = [&](const Person& person) {
    return questions_ != nullptr ? kTellingAnswers * person.times / std::max(1 - person.times, 1e-12)
                                 : person.times;
  };
  const double people = std::accumulate(panel_.weights.begin(), panel_.weights.end(), 0.0);
  double long_history = 0;
  for (const Person& person : persons_) long_history += 4 * rows_of(person) * person.weight / people;
  double counted = 0;
  double trusted = 0;
  const auto visit = [&](const Person& person, const double* own, const std::vector<double>& sum) {
    for (size_t k = 0; k < rank; ++k) membership[k] = person.times > 0 ? sum[k] / person.times : 0;
    if (use_ == Use::start) sharpen(membership);
    for (size_t k = 0; k < rank; ++k) result.shares[k] += person.weight * membership[k];
    const double restraint = 1 / (1 + rows_of(person) / long_history);
    size_t place = 0;
    for (const Row row : panel_.rows_of(&person - persons_.data())) {
      poll_at(weights.rows);
      double weight = person.weight * row.times();
      counted += weight;
      if (use_ == Use::estimate) {
        const size_t answer = questions_ != nullptr ? questions_->view_of(row) : place++;
        const double itself = std::min(answers_of(person)[answer].times, 1.0);
        for (size_t k = 0; k < rank; ++k)
          membership[k] = person.damping * (sum[k] - itself * own[answer * width + k]);
        weight *= restraint;
        trusted += weight * person.damping * (person.times - itself);
      }
      for (size_t k = 0; k < rank; ++k) weights[weights.rows][k] = weight * membership[k];
      ++weights.rows;
    }
  };
  for_each_person(components.detectors, visit);
  weights.values.resize(weights.rows * rank);
  if (use_ == Use::estimate) weights.scale(counted / trusted);
  for (double& share : result.shares) share = std::max(share / people, 1e-4);
  return result;
}

}  // namespace mmnl
