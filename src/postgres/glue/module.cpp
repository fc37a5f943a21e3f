// Loads the extension: its settings, and what the numeric code needs from the server.

#include <algorithm>

#include "base/cores.h"
#include "base/host.h"
#include "postgres/glue/guard.h"
#include "postgres/glue/progress.h"

extern "C" {
#include <access/parallel.h>
#include <optimizer/cost.h>
#include <storage/ipc.h>
#include <utils/guc.h>

PG_MODULE_MAGIC;
PGDLLEXPORT void _PG_init();  // NOLINT(*-reserved-identifier,readability-identifier-naming)
}

static_assert(PG_VERSION_NUM >= 150001, "mmnl needs PostgreSQL 15.1 or later");

namespace mmnl::pg {
namespace {

// The library can load in the middle of a parallel query, as when that prints a stored model. Without this
// flag, which minor releases before August 2024 lack, the session would then lose the values set earlier.
#ifdef GUC_ALLOW_IN_PARALLEL
constexpr int kSettingFlags = GUC_ALLOW_IN_PARALLEL;
#else
constexpr int kSettingFlags = 0;
#endif

constexpr int kDefaultMemoryKb = 2 << 20;
int max_threads_setting = 0;
int max_memory_kb = kDefaultMemoryKb;

size_t max_threads() {
  if (IsParallelWorker()) return 1;
  // pg_terminate_backend exits from inside a poll, with no unwinding. This is registered on first use because
  // a backend forgets the exit callbacks of a library that the postmaster loaded.
  static bool stops_on_exit = false;
  if (!stops_on_exit) {
    call_server([] { before_shmem_exit([](int, Datum) { stop_threads(); }, 0); });
    stops_on_exit = true;
  }
  static const size_t cores = usable_cores();
  const int like_a_query = 1 + std::min(max_parallel_workers_per_gather, max_parallel_workers);
  return std::min<size_t>(cores, max_threads_setting > 0 ? max_threads_setting : like_a_query);
}

void check_interrupts() {
  if (INTERRUPTS_PENDING_CONDITION()) call_server([] { CHECK_FOR_INTERRUPTS(); });
  send_due_progress();
}

}  // namespace
}  // namespace mmnl::pg

void _PG_init() {  // NOLINT(*-reserved-identifier,readability-identifier-naming)
  namespace pg = mmnl::pg;
  DefineCustomIntVariable(
      "mmnl.max_threads", "Sets the most threads that one mmnl call may use.",
      "0 uses as many as a parallel query would use processes. It never exceeds the cores.",
      &pg::max_threads_setting, 0, 0, 1024, PGC_USERSET, pg::kSettingFlags, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("mmnl.max_memory", "Sets the most memory that one mmnl aggregate or call may use.",
                          nullptr, &pg::max_memory_kb, pg::kDefaultMemoryKb, 1024, MAX_KILOBYTES, PGC_SUSET,
                          GUC_UNIT_KB | pg::kSettingFlags, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("mmnl.progress_delay",
                          "Sets how long a fit runs before NOTICEs report its progress.",
                          "-1 turns them off.", &pg::progress_delay_ms, pg::kDefaultProgressDelayMs, -1,
                          INT_MAX, PGC_USERSET, GUC_UNIT_MS | pg::kSettingFlags, nullptr, nullptr, nullptr);
  MarkGUCPrefixReserved("mmnl");

  mmnl::Host& host = mmnl::host();
  host.check_interrupts = pg::check_interrupts;
  host.show_progress = pg::show_progress;
  host.max_threads = pg::max_threads;
  host.max_memory = [] { return static_cast<size_t>(pg::max_memory_kb) * 1024; };
}
