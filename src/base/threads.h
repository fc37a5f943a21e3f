#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace mmnl {

// Runs task(0) to task(count - 1) on the calling thread and on up to host().max_threads() - 1 workers, and
// rethrows the first exception. Inside a task it is a plain loop. Results must not depend on which thread
// takes which task.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

// Runs task(begin, end) over [0, size) in slices of `grain`, so that the slices never depend on the threads.
template <class Task>
void parallel_slices(size_t size, size_t grain, const Task& task) {
  parallel_for((size + grain - 1) / grain,
               [&](size_t slice) { task(slice * grain, std::min(size, (slice + 1) * grain)); });
}

// Ends the workers, which start on first use and then wait for more work. The host calls it at the end of
// each call, and before it exits, which may be in the middle of a parallel_for.
void stop_threads() noexcept;

// 0 on the host's thread, then 1, 2, ... on the workers: an index for scratch space.
size_t thread_number();
inline bool on_host_thread() { return thread_number() == 0; }
bool in_parallel_task();

// Leaves a task whose parallel_for has already failed.
void throw_if_abandoned();

}  // namespace mmnl
