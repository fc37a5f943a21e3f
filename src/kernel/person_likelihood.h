#pragma once

#include "kernel/row_likelihood.h"
#include "kernel/row_utilities.h"

namespace mmnl {

// The log-likelihood of a person's rows under one vector of components, and its Terms. It takes each row from
// its utilities to its likelihood, and its derivatives back.
template <class L>
class PersonLikelihood {
  using V = typename L::V;
  using T = typename L::Scalar;
  using Product = typename L::Product;

 public:
  // A probability whose logarithm is still to be taken, which goes faster for many at once.
  struct Probability {
    Product product;
    V powers{};  // the log of what is not a plain factor

    [[nodiscard]] V log() const { return product.log() + powers; }
  };

  // `spread` bounds the range of a component's utilities over the `universe` of items.
  PersonLikelihood(TermMemory& memory, size_t universe, bool has_features, bool with_diagonals, double spread,
                   Ties ties = Ties::exact)
      : terms(memory, with_diagonals),
        utilities_(terms, universe, spread),
        likelihood_(terms, universe, has_features ? static_cast<double>(L::kMaxSpread) : spread, ties) {}

  Probability add_rows(std::span<const Word> words, Table<L> table) {
    Probability probability;
    const Word* end = words.data() + words.size();
    for (const Word* place = words.data(); place != end;) {
      if (*place == Row::kPairHeader) {
        place = likelihood_.add_pairs(place, end, table, probability.product);
      } else {
        const Row row(place);
        add_row(row, table, probability);
        place += row.length();
      }
    }
    return probability;
  }

  // False if attributes needed wider numbers than L's.
  [[nodiscard]] bool is_exact() const { return utilities_.is_exact(); }

  Terms<L> terms;

 private:
  void add_row(Row row, Table<L> table, Probability& total) {
    const size_t first = terms.size;
    std::span<const Item> cells = row.items();
    if (row.has_attributes()) {
      table = utilities_.weights_of(row, table);
      cells = utilities_.places(row.size());
    }
    Product product = row.has_times() ? Product() : total.product;
    const V logs = likelihood_.add_row(row, cells, table, product);
    if (row.has_attributes()) utilities_.pull_back(row, first);
    if (!row.has_times()) {
      total = {product, total.powers + logs};
      return;
    }
    const auto times = static_cast<T>(row.times());
    total.powers += times * (logs + product.log());
    for (size_t term = first; term < terms.size; ++term) {
      terms.gradients[term] *= times;
      if (terms.with_diagonals) terms.diagonals[term] *= times;
    }
  }

  RowUtilities<L> utilities_;
  RowLikelihood<L> likelihood_;
};

}  // namespace mmnl
