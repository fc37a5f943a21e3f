#pragma once

#include <cstddef>

// Work is compiled, with all that it calls inline, for instruction sets that the processor may lack.
// `vector_bytes` says which it has. Tests lower it to reach the code that older processors run.
namespace mmnl {

#ifdef MMNL_COMPILE_ONCE

// Sanitizers check the same source either way, and take minutes to instrument its flattened copies.
inline constexpr size_t kMostVectorBytes = 64;
inline size_t vector_bytes = kMostVectorBytes;

template <size_t Bytes, class Work>
void with_vectors_of(const Work& work) {
  work();
}

#else

template <class Work>
[[gnu::flatten]] void run_on_baseline(const Work& work) {
  work();
}

#ifdef __x86_64__

inline constexpr size_t kMostVectorBytes = 64;
inline size_t vector_bytes = [] {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 16;
  return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") ? 64 : 32;
}();

template <class Work>
[[gnu::flatten, gnu::target("avx2,fma")]] void run_on_avx2(const Work& work) {
  work();
}

template <class Work>
[[gnu::flatten, gnu::target("avx512dq,avx512vl,fma")]] void run_on_avx512(const Work& work) {
  work();
}

// For a caller who has checked vector_bytes.
template <size_t Bytes, class Work>
void with_vectors_of(const Work& work) {
  if constexpr (Bytes == 64) {
    run_on_avx512(work);
  } else if constexpr (Bytes == 32) {
    run_on_avx2(work);
  } else {
    run_on_baseline(work);
  }
}

#else

inline constexpr size_t kMostVectorBytes = 16;
inline size_t vector_bytes = kMostVectorBytes;

template <size_t Bytes, class Work>
void with_vectors_of(const Work& work) {
  run_on_baseline(work);
}

#endif
#endif

// Runs the work with vectors of 32 bytes, if the processor has them.
template <class Work>
void vectorised(const Work& work) {
  if constexpr (kMostVectorBytes >= 32) {
    if (vector_bytes >= 32) return with_vectors_of<32>(work);
  }
  with_vectors_of<16>(work);
}

}  // namespace mmnl
