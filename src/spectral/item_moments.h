#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "spectral/moments.h"
#include "spectral/questions.h"

namespace mmnl {

// A panel's moments in item space, in factored form: each product is one pass over the answers. An answer is
// a row, as each item's wins less its losses, scaled by how often the item comes up. A respondent's rows are
// independent, so every entry of M2 and M3 is seen.
class ItemMoments : public Moments {
 public:
  enum class Use {
    estimate,  // unbiased: it reads respondents with several rows, and weighs each row by the others
    start,     // rough: it also takes thirds of a lone row as independent, and weighs all of a person's rows
               // alike
  };

  // The panel must outlive this.
  explicit ItemMoments(const Panel& panel, Use use = Use::estimate);
  // An estimate for questions that are not drawn independently. A respondent has three answers: the mean of
  // their rows in each view of the questions. Each view has its own copy of the items, one after another, so
  // the eigenvectors need align_views. The questions must outlive this too.
  ItemMoments(const Panel& panel, const Questions& questions);

  [[nodiscard]] bool has_triples() const { return triples_ > 0; }

  [[nodiscard]] size_t dimension() const override {
    return questions_ != nullptr ? 3 * panel_.items : panel_.items;
  }
  [[nodiscard]] Matrix first() const override;
  [[nodiscard]] Matrix second(const Matrix& basis) const override;
  [[nodiscard]] Matrix third(const Matrix& basis) const override;
  [[nodiscard]] double noise(const Spectrum& spectrum) const override;
  [[nodiscard]] Comparisons comparisons(const Components& components) const override;

  // Each answer times `basis`, as a row.
  [[nodiscard]] Matrix project(const Matrix& basis) const;

 private:
  struct Entry {
    Item item;
    float score;
  };
  struct Answer {
    double times;
    uint32_t begin;  // in entries_
    uint32_t end;
  };
  struct Person {
    double weight;
    double times;    // of all the answers
    double damping;  // multiplies each answer, so that a long history does not drown the others
    double couples;  // of independent answers, damped
    double triples;  // not damped
    uint32_t begin;  // in answers_
    uint32_t end;
  };

  void reserve();
  void add_entries(Row row, size_t offset, double factor);
  void add_answer(Row row);
  void deal_into_thirds(std::minstd_rand& random);
  void add_person(double weight, size_t first_answer);
  void scale_items();

  [[nodiscard]] std::span<const Answer> answers_of(const Person& person) const {
    return {answers_.data() + person.begin, answers_.data() + person.end};
  }
  [[nodiscard]] std::span<const Entry> entries_of(const Answer& answer) const {
    return {entries_.data() + answer.begin, entries_.data() + answer.end};
  }

  // Between the scaled coordinates and the scores' own.
  [[nodiscard]] Matrix to_scores(Matrix basis) const;
  [[nodiscard]] Matrix from_scores(Matrix sums) const;

  // Calls visit(weight, entry), with people weighed as in M2, so that M1 has the same shares.
  template <class Visit>
  void for_each_entry(const Visit& visit) const;

  // Calls visit(person, projections, sum) with each answer times `basis`, in rows of padded_width(), and
  // their sum over `times`.
  template <class Visit>
  void for_each_person(const Matrix& basis, const Visit& visit) const;

  const Panel& panel_;
  Use use_;
  const Questions* questions_ = nullptr;
  Buffer<Entry> entries_;
  Buffer<Answer> answers_;
  Buffer<Person> persons_;
  std::vector<double> scales_;
  size_t most_answers_ = 0;
  double couples_ = 0;
  double triples_ = 0;
};

}  // namespace mmnl
