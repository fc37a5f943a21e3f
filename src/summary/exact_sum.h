#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace mmnl {

// Adds positive doubles without rounding, so the total does not depend on their order. One sum holds the
// values of one band: a range of 32 powers of two. It has room for 2^43 of them.
class ExactSum {
 public:
  // Counts from 2^-15 to 2^17 share a band.
  static uint32_t band_of(double value) { return (exponent_of(value) + kBandOffset) / 32; }

  ExactSum() = default;
  explicit ExactSum(double value, uint32_t copies = 1) {
    const auto bits = std::bit_cast<uint64_t>(value);
    const uint64_t fraction = bits & (kLeadingBit - 1);
    const uint64_t mantissa = bits >= kLeadingBit ? fraction | kLeadingBit : fraction << 1;
    units_ = Units{mantissa} * copies << ((exponent_of(value) + kBandOffset) % 32);
  }

  ExactSum& operator+=(const ExactSum& other) {
    units_ += other.units_;
    return *this;
  }

  [[nodiscard]] double value(uint32_t band) const {
    return std::ldexp(static_cast<double>(units_), static_cast<int>(band) * 32 - kBandOffset - 1075);
  }

 private:
  using Units __attribute__((aligned(8))) = unsigned __int128;  // PostgreSQL aligns memory to 8 bytes
  static constexpr int kBandOffset = 16;
  static constexpr uint64_t kLeadingBit = uint64_t{1} << 52;
  static uint32_t exponent_of(double value) {
    return static_cast<uint32_t>(std::bit_cast<uint64_t>(value) >> 52);
  }

  Units units_ = 0;
};

}  // namespace mmnl
