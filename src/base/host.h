#pragma once

#include <atomic>
#include <cstddef>
#include <limits>
#include <string_view>

namespace mmnl {

// What the numeric code needs from the program that runs it. All but max_memory are called only on the
// program's own thread.
struct Host {
  void (*check_interrupts)() = [] {};  // throws to cancel the work
  void (*show_progress)(std::string_view phase) = [](std::string_view) {};
  size_t (*max_threads)() = [] { return size_t{1}; };
  size_t (*max_memory)() = [] { return std::numeric_limits<size_t>::max(); };
};

Host& host();

// Throws if the work was cancelled or holds too much memory. Any thread may call it, and every loop that can
// run for more than a few milliseconds must.
void poll();

// Polls on every 4096th step of a loop with cheap steps.
inline void poll_at(size_t step) {
  if (step % 4096 == 4095) poll();
}

// Says what the work is doing now. Silent inside a parallel_for.
void report_progress(std::string_view phase);

// The bytes that the work holds now, if the host counts them.
inline std::atomic<ptrdiff_t> memory_held = 0;
inline void count_memory(ptrdiff_t bytes) { memory_held.fetch_add(bytes, std::memory_order_relaxed); }

// Refuses a job whose `bytes`, on top of what is held already, are more than the host allows. Call it before
// allocating. `job` completes "... needs 12 MB".
void require_memory(double bytes, std::string_view job);

}  // namespace mmnl
