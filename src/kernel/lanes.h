#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <numbers>
#include <utility>

#include "base/buffer.h"

namespace mmnl {

// Arithmetic on N components at once, one to a lane. It is written in the compiler's vector types, so the
// same source serves SSE2, AVX2, AVX-512 and NEON, and inlines into whichever its caller was compiled for.
template <class T, size_t N>
struct Lanes {
  using Scalar = T;
  using V __attribute__((vector_size(N * sizeof(T)))) = T;
  static constexpr size_t kCount = N;
  static constexpr bool kSingle = sizeof(T) == 4;
  using Word = std::conditional_t<kSingle, uint32_t, uint64_t>;
  using Bits __attribute__((vector_size(N * sizeof(T)))) = Word;
  // The widest range of utilities whose weights, squared, stay normal numbers.
  static constexpr T kMaxSpread = kSingle ? 60 : 600;
  static constexpr int kRoomInBits = -std::numeric_limits<T>::min_exponent;

  // Without an operation, GCC would fill the lanes one by one.
  static V all(T value) { return value + V{}; }
  static T get(V lanes, size_t lane) { return lanes[lane]; }
  static V max(V a, V b) { return a > b ? a : b; }

  // These leave the result in every lane. Each run of `width` lanes, a power of two, has its own.
  static V max_across(V lanes, size_t width = N) {
    return fold(lanes, width, [](V a, V b) { return max(a, b); });
  }
  static V sum_across(V lanes, size_t width = N) {
    return fold(lanes, width, [](V a, V b) { return a + b; });
  }

  // A product of any length that cannot underflow: the exponent is moved to an integer as it goes.
  class Product {
   public:
    void multiply(V factor) {
      include(factor);
      rescale();
    }
    // The same in two steps. Between rescales, the factors together must stay above 2^-kRoomInBits.
    void include(V factor) { mantissa_ *= factor; }
    void rescale() {
      const Bits bits = to_bits(mantissa_);
      exponent_ += (bits >> kFractionBits) - kBias;
      mantissa_ = from_bits((bits & kFractionMask) | kOne);
    }
    [[nodiscard]] V log() const { return log_scaled(mantissa_, exponent_); }
    // After a rescale, it is mantissa() * exp(log_scale()).
    [[nodiscard]] V mantissa() const { return mantissa_; }
    [[nodiscard]] V log_scale() const { return whole_of(exponent_) * std::numbers::ln2_v<T>; }

   private:
    V mantissa_ = all(1);
    Bits exponent_{};
  };

  // For positive normal numbers.
  static V log(V x) { return log_scaled(x, Bits{}); }

  // For x below kMaxSpread. What is too small to matter becomes 0, and never a slow subnormal.
  static V exp(V x) {
    const auto [scale, excess] = split_exp(x);
    return x > all(-kMaxSpread) ? scale + scale * excess : V{};
  }
  static V expm1(V x) {
    const auto [scale, excess] = split_exp(x);
    return (scale - 1) + scale * excess;
  }

 private:
  using Integers __attribute__((vector_size(N * sizeof(T)))) = std::make_signed_t<Word>;
  static constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
  static constexpr Word kFractionMask = (Word{1} << kFractionBits) - 1;
  static constexpr Word kOne = std::bit_cast<Word>(T{1});
  static constexpr Word kBias = kOne >> kFractionBits;
  // Adding it rounds to an integer, and leaves that integer in the low bits.
  static constexpr T kRounder = T{1.5} * (Word{1} << kFractionBits);

  static Bits to_bits(V lanes) { return __builtin_bit_cast(Bits, lanes); }
  static V from_bits(Bits bits) { return __builtin_bit_cast(V, bits); }

  template <size_t Distance, size_t... Lane>
  static V swapped(V lanes, std::index_sequence<Lane...> /*lanes*/) {
    return V{lanes[Lane ^ Distance]...};
  }
  template <size_t Distance = N / 2, class Combine>
  static V fold(V lanes, size_t width, const Combine& combine) {
    if (Distance < width) lanes = combine(lanes, swapped<Distance>(lanes, std::make_index_sequence<N>()));
    if constexpr (Distance > 1) lanes = fold<Distance / 2>(lanes, width, combine);
    return lanes;
  }

  static V whole_of(Bits integers) {
    return kSingle ? __builtin_convertvector(__builtin_bit_cast(Integers, integers), V)
                   : from_bits(integers + std::bit_cast<Word>(kRounder)) - kRounder;
  }

  // log(x * 2^exponent), by the series of 2 atanh((m - 1) / (m + 1)) for a mantissa m within sqrt(2) of 1.
  static V log_scaled(V x, Bits exponent) {
    constexpr Word kRootHalf = std::bit_cast<Word>(std::numbers::sqrt2_v<T> / 2);
    const Bits bits = to_bits(x) + (kOne - kRootHalf);
    exponent += (bits >> kFractionBits) - kBias;
    const V mantissa = from_bits((bits & kFractionMask) + kRootHalf);
    const V ratio = (mantissa - 1) / (mantissa + 1);
    constexpr int kLast = kSingle ? 4 : 10;
    V series = all(T{2} / (2 * kLast + 1));
#pragma GCC unroll 16
    for (int term = kLast - 1; term >= 0; --term) series = series * (ratio * ratio) + T{2} / T(2 * term + 1);
    return whole_of(exponent) * std::numbers::ln2_v<T> + ratio * series;
  }

  // exp(x) = scale * (1 + excess), with a power of two for scale and Taylor's series for the rest.
  struct SplitExp {
    V scale;
    V excess;
  };
  static SplitExp split_exp(V x) {
    constexpr T kLn2High = T{355} / 512;  // few bits, so that its multiples are exact
    constexpr auto kLn2Low = static_cast<T>(std::numbers::ln2_v<long double> - kLn2High);
    x = max(x, all(-kMaxSpread));
    const V rounded = x * std::numbers::log2e_v<T> + kRounder;
    const V whole = rounded - kRounder;
    const V rest = (x - whole * kLn2High) - whole * kLn2Low;
    return {from_bits((to_bits(rounded) + kBias) << kFractionBits), rest * taylor_from<1, 1>(rest)};
  }
  template <uint64_t Term, uint64_t Factorial>
  static V taylor_from(V x) {
    constexpr T kCoefficient = T{1} / T{static_cast<T>(Factorial)};
    if constexpr (Term == (kSingle ? 7 : 13)) {
      return all(kCoefficient);
    } else {
      return taylor_from<Term + 1, Factorial*(Term + 1)>(x) * x + kCoefficient;
    }
  }
};

// One slow lane for utilities too far apart for a double, as along a chain of thousands of items.
template <>
struct Lanes<long double, 1> {
  using Scalar = long double;
  using V = long double;
  static constexpr size_t kCount = 1;
  static constexpr bool kSingle = false;
  static constexpr V kMaxSpread = 11000;
  static constexpr int kRoomInBits = 0;

  static V all(V value) { return value; }
  static V get(V lanes, size_t /*lane*/) { return lanes; }
  static V max(V a, V b) { return a > b ? a : b; }
  static V max_across(V lanes, size_t /*width*/ = 1) { return lanes; }
  static V sum_across(V lanes, size_t /*width*/ = 1) { return lanes; }
  static V log(V x) { return std::log(x); }
  static V exp(V x) { return std::exp(x); }
  static V expm1(V x) { return std::expm1(x); }

  class Product {
   public:
    void multiply(V factor) {
      constexpr V kSmall = 1e-2000L;  // the product of two still fits
      if (factor < kSmall) {
        log_ += std::log(factor);
      } else if ((recent_ *= factor) < kSmall) {
        log_ += std::log(std::exchange(recent_, 1));
      }
    }
    void include(V factor) { multiply(factor); }
    void rescale() {}
    [[nodiscard]] V log() const { return log_ + std::log(recent_); }
    [[nodiscard]] static V mantissa() { return 1; }
    [[nodiscard]] V log_scale() const { return log(); }

   private:
    V recent_ = 1;
    V log_ = 0;
  };
};

using FourFloats = Lanes<float, 4>;
using EightFloats = Lanes<float, 8>;
using SixteenFloats = Lanes<float, 16>;
using FourDoubles = Lanes<double, 4>;
using OneLongDouble = Lanes<long double, 1>;

template <class L>
bool any_above(typename L::V a, typename L::V b) {
  return L::get(L::max_across(a - b), 0) > 0;
}

// Reusable memory for vectors of any kind. Outside AVX code, the compiler understates their alignment.
class LaneMemory {
 public:
  // Growing keeps nothing.
  template <class L>
  typename L::V* hold(size_t count) {
    const size_t lines = (count * sizeof(typename L::V) + sizeof(Line) - 1) / sizeof(Line);
    if (lines > lines_.size()) allocate(lines);
    return as<L>();
  }
  template <class L>
  typename L::V* as() {
    return reinterpret_cast<typename L::V*>(lines_.data());
  }

 private:
  struct alignas(64) Line {
    char bytes[64];  // NOLINT(*-avoid-c-arrays)
  };
  [[gnu::noinline]] void allocate(size_t lines) { lines_ = Buffer<Line>(lines); }

  Buffer<Line> lines_;
};

}  // namespace mmnl
