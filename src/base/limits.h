#pragma once

#include <cstddef>

namespace mmnl {

inline constexpr size_t kMaxItems = 10'000'000;
inline constexpr size_t kMaxComponents = 64;
inline constexpr size_t kMaxRowItems = 1'000'000;
// The base64 text of a value, which pg_dump needs, must itself stay under PostgreSQL's 1 GB.
inline constexpr size_t kMaxValueBytes = size_t{750} << 20;
// Leaves room to square and sum weights in a double.
inline constexpr double kMaxTimes = 1e30;
// exp(2 * kMaxUtility) must fit a long double.
inline constexpr double kMaxUtility = 5000;

}  // namespace mmnl
