#include "base/host.h"

#include <cmath>

#include "base/error.h"
#include "base/threads.h"

namespace mmnl {

Host& host() {
  static Host instance;
  return instance;
}

void poll() {
  throw_if_abandoned();
  require_memory(0, "the next step");
  if (on_host_thread()) host().check_interrupts();
}

void report_progress(std::string_view phase) {
  if (!in_parallel_task()) host().show_progress(phase);
}

void require_memory(double bytes, std::string_view job) {
  const auto allowed = static_cast<double>(host().max_memory());
  bytes += static_cast<double>(memory_held.load(std::memory_order_relaxed));
  if (bytes <= allowed) return;
  constexpr double kMegabyte = 1 << 20;
  throw Error(Fault::memory,
              concat(job, " needs ", std::ceil(bytes / kMegabyte), " MB, more than mmnl.max_memory (",
                     std::floor(allowed / kMegabyte), " MB)"),
              "Use fewer rows, items or components, or ask a superuser to raise mmnl.max_memory. "
              "mmnl_fit_table holds only one bucket of rows at a time.");
}

}  // namespace mmnl
