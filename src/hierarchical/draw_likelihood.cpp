#include "hierarchical/draw_likelihood.h"

#include "base/vectorised.h"
#include "kernel/person_likelihood.h"

namespace mmnl {

// Says whether L's numbers were wide enough. If not, the utilities were clamped.
template <class L>
bool DrawLikelihood::evaluate_as(const OwnRows& rows, const typename L::V* tastes,
                                 typename L::V* log_likelihood, typename L::V* gradients,
                                 typename L::V* diagonals) {
  using V = typename L::V;
  const size_t items = rows.items;
  V highest = tastes[0];
  V negated_lowest = -highest;
  for (size_t item = 1; item < items; ++item) {
    highest = L::max(highest, tastes[item]);
    negated_lowest = L::max(negated_lowest, -tastes[item]);
  }
  const auto spread = L::get(L::max_across(highest + negated_lowest), 0);
  const V middle = (highest - negated_lowest) / 2;
  const V floor = L::all(-L::kMaxSpread / 2);
  V* table = table_.hold<L>(2 * (rows.terms() + 1));
  V total{};
  for (size_t item = 0; item < items; ++item)
    total += table[2 * item] = L::exp(L::max(floor, -L::max(floor, middle - tastes[item])));
  table[2 * items] = total;
  for (size_t term = items; term < rows.terms(); ++term) table[2 * (term + 1)] = tastes[term];

  PersonLikelihood<L> person(terms_, items, rows.features > 0, diagonals != nullptr,
                             std::min(spread, L::kMaxSpread));
  *log_likelihood = person.add_rows(rows.words, {table}).log();

  // Sums the terms in the table's free cells, and spells out the ballots' term, as Terms describes it.
  const auto sum_terms = [&](const V* terms) {
    for (size_t cell = 0; cell <= rows.terms(); ++cell) table[2 * cell + 1] = V{};
    for (size_t term = 0; term < person.terms.size; ++term)
      table[2 * person.terms.cells[term] + 1] += terms[term];
    return table[2 * items + 1];
  };
  const auto sum_at = [&](size_t term) { return table[2 * (term < items ? term : term + 1) + 1]; };
  const V inverse = 1 / total;
  const auto score = [&](size_t term) { return term < items ? table[2 * term] * inverse : V{}; };
  if (gradients != nullptr) {
    const V of_ballots = sum_terms(person.terms.gradients);
    for (size_t term = 0; term < rows.terms(); ++term)
      gradients[term] = sum_at(term) + score(term) * of_ballots;
    const V second = diagonals == nullptr ? V{} : sum_terms(person.terms.diagonals);
    for (size_t term = 0; diagonals != nullptr && term < rows.terms(); ++term)
      diagonals[term] = L::max(sum_at(term) - score(term) * (of_ballots + score(term) * second), V{});
  }
  return spread <= L::kMaxSpread && person.is_exact();
}

void DrawLikelihood::evaluate_in_doubles(const OwnRows& rows, const DrawBlock* tastes,
                                         DrawBlock* log_likelihood, DrawBlock* gradients,
                                         DrawBlock* diagonals) {
  constexpr size_t kLanes = FourDoubles::kCount;
  const size_t terms = rows.terms();
  FourDoubles::V* wide = widened_.hold<FourDoubles>(3 * terms + 1);
  for (size_t first = 0; first < DrawLanes::kCount; first += kLanes) {
    for (size_t cell = 0; cell < terms * kLanes; ++cell)
      wide[cell / kLanes][cell % kLanes] = tastes[cell / kLanes][first + cell % kLanes];
    evaluate_as<FourDoubles>(rows, wide, wide + 3 * terms, wide + terms, wide + 2 * terms);
    const auto narrow = [&](size_t from, size_t count, DrawBlock* to) {
      for (size_t cell = 0; to != nullptr && cell < count * kLanes; ++cell)
        to[cell / kLanes][first + cell % kLanes] =
            static_cast<float>(wide[from + cell / kLanes][cell % kLanes]);
    };
    narrow(terms, terms, gradients);
    narrow(2 * terms, terms, diagonals);
    narrow(3 * terms, 1, log_likelihood);
  }
}

[[gnu::noinline]] void DrawLikelihood::evaluate(const OwnRows& rows, const FourDoubles::V* tastes,
                                                FourDoubles::V* log_likelihood) {
  evaluate_as<FourDoubles>(rows, tastes, log_likelihood, nullptr, nullptr);
}

// The callers are vectorised too, and need no copy of their own.
[[gnu::noinline]] void DrawLikelihood::evaluate(const OwnRows& rows, const DrawBlock* tastes,
                                                DrawBlock* log_likelihood, DrawBlock* gradients,
                                                DrawBlock* diagonals) {
  bool is_exact = false;
  vectorised([&] { is_exact = evaluate_as<DrawLanes>(rows, tastes, log_likelihood, gradients, diagonals); });
  if (!is_exact) evaluate_in_doubles(rows, tastes, log_likelihood, gradients, diagonals);
}

}  // namespace mmnl
