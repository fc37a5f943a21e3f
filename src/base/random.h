#pragma once

#include <cstdint>
#include <random>

namespace mmnl {

using Random = std::mt19937_64;

// Independent streams from one seed, so that a task's draws don't depend on the tasks before it.
inline Random random_stream(uint64_t seed, uint64_t stream) {
  return Random((seed + 1) * 0x9E3779B97F4A7C15 + stream * 0xD1B54A32D192ED03);
}

inline double draw_uniform(Random& random) { return std::uniform_real_distribution<double>()(random); }

inline size_t draw_index(Random& random, size_t size) {
  return std::uniform_int_distribution<size_t>(0, size - 1)(random);
}

}  // namespace mmnl
