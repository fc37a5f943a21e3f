#pragma once

namespace mmnl {

template <class Work>
[[gnu::flatten]] void run_on_baseline(const Work& work) {
  work();
}

#ifdef MMNL_COMPILE_ONCE

// Sanitizers check the same source either way, and take minutes to instrument its flattened copies.
inline bool use_avx2 = false;

template <class Work>
void vectorised(const Work& work) {
  work();
}

#elif defined(__x86_64__)

// Tests clear it to reach the code that older processors run.
inline bool use_avx2 =
    (__builtin_cpu_init(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));

template <class Work>
[[gnu::flatten, gnu::target("avx2,fma")]] void run_on_avx2(const Work& work) {
  work();
}

// Compiles the work, with all that it calls inline, once for each instruction set, and runs the widest that
// this processor has.
template <class Work>
void vectorised(const Work& work) {
  use_avx2 ? run_on_avx2(work) : run_on_baseline(work);
}

#else

template <class Work>
void vectorised(const Work& work) {
  run_on_baseline(work);
}

#endif

}  // namespace mmnl
