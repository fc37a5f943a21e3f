#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace mmnl {

// Adds up to 2^31 doubles of either sign, to the same bits in any order. Each is cut into digits of 32 bits
// at fixed powers of two, and each place is summed exactly. Only the three highest places are kept, so what
// is lost lies 64 bits below the largest addend.
class OrderlessSum {
 public:
  void add(double addend) {
    const auto bits = std::bit_cast<uint64_t>(addend);
    const auto exponent = static_cast<int>(bits >> 52 & 0x7FF);
    if (exponent == 0) return;  // zero, or too small to matter
    const int place = exponent / 32;
    for (; top_ < place; ++top_) {
      sums_ = {0, sums_[0], sums_[1]};
      if ((sums_[1] | sums_[2]) == 0) top_ = place - 1;
    }
    const unsigned __int128 mantissa = (bits & (kLeadingBit - 1)) | kLeadingBit;
    const unsigned __int128 digits = mantissa << (exponent % 32 + 12) >> 32 * std::min(top_ - place, 3);
    const int64_t sign = addend < 0 ? -1 : 1;
    sums_[0] += sign * static_cast<uint32_t>(digits >> 64);
    sums_[1] += sign * static_cast<uint32_t>(digits >> 32);
    sums_[2] += sign * static_cast<uint32_t>(digits);
  }

  [[nodiscard]] double value() const {
    long double total = 0;
    for (const int64_t sum : sums_) total = total * 0x1p32L + static_cast<long double>(sum);
    return static_cast<double>(std::ldexp(total, 32 * top_ - 1023 - 64));
  }

 private:
  static constexpr uint64_t kLeadingBit = uint64_t{1} << 52;

  std::array<int64_t, 3> sums_{};  // highest place first
  int top_ = 0;
};

}  // namespace mmnl
