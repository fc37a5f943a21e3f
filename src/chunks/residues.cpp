#include "chunks/residues.h"

#include <charconv>
#include <numeric>

#include "base/buffer.h"
#include "base/sort.h"

namespace mmnl {

Residue residue_of(const Names& ids) {
  Residue residue;
  for (size_t index = 0; index < ids.size() && residue.modulus != 1; ++index) {
    poll_at(index);
    // The proof holds for any function of the text, so it does no harm that other ids read as 0.
    uint64_t number = 0;
    std::from_chars(ids[index].begin(), ids[index].end(), number);
    if (index == 0) residue.first = number;
    const uint64_t gap = std::max(number, residue.first) - std::min(number, residue.first);
    if (residue.modulus == 0 || gap % residue.modulus != 0) residue.modulus = std::gcd(residue.modulus, gap);
  }
  return residue;
}

bool residues_differ(std::span<const Residue> chunks) {
  uint64_t modulus = 0;
  for (const Residue& chunk : chunks) modulus = std::gcd(modulus, chunk.modulus);
  Buffer<Keyed> remainders;
  for (const Residue& chunk : chunks)
    remainders.push_back({modulus == 0 ? chunk.first : chunk.first % modulus, 0});
  sort_by_key(remainders);
  bool differ = true;
  for_each_run(remainders, [&](std::span<Keyed> run) { differ &= run.size() == 1; });
  return differ;
}

}  // namespace mmnl
