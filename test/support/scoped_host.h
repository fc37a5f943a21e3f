#pragma once

#include <optional>

#include "base/error.h"
#include "base/host.h"
#include "base/threads.h"
#include "base/vectorised.h"

namespace mmnl::test {

// For host().check_interrupts to throw.
struct Cancelled {};

// Sets the threads, and undoes that and any other change to host() at the end of its scope.
class ScopedHost {
 public:
  explicit ScopedHost(size_t threads = 1) {
    threads_ = threads;
    host().max_threads = [] { return threads_; };
  }
  ~ScopedHost() {
    stop_threads();
    host() = Host();
  }
  ScopedHost(const ScopedHost&) = delete;
  ScopedHost& operator=(const ScopedHost&) = delete;

 private:
  static inline size_t threads_ = 1;
};

// Runs the work on each instruction set that this processor has.
template <class Work>
void on_each_instruction_set(const Work& work) {
  const size_t widest = vector_bytes;
  for (; vector_bytes >= 16; vector_bytes /= 2) work();
  vector_bytes = widest;
}

// The fault of the Error that the work throws, if it throws one.
template <class Work>
std::optional<Fault> fault_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.fault();
  }
  return std::nullopt;
}

}  // namespace mmnl::test
