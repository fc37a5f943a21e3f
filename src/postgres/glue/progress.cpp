#include "postgres/glue/progress.h"

#include <algorithm>
#include <chrono>
#include <optional>

#include "postgres/glue/guard.h"

extern "C" {
#include <port/atomics.h>
#include <utils/backend_status.h>
}

namespace mmnl::pg {

int progress_delay_ms = kDefaultProgressDelayMs;

namespace {

using ProgressClock = std::chrono::steady_clock;

struct Progress {
  std::string query;  // as pg_stat_activity had it
  std::string phase;
  ProgressClock::time_point start;
  ProgressClock::duration next_notice;  // after the start
};
std::optional<Progress> progress;

// Only the query's text changes. pgstat_report_activity would also reset query_id and state_change, and
// application_name is what operators find a session by.
void write_activity(std::string_view query, std::string_view remark) {
  if (MyBEEntry == nullptr || !pgstat_track_activities) return;
  const size_t room = pgstat_track_activity_query_size - 1;
  remark = remark.substr(0, room);
  if (!remark.empty()) {
    query = query.substr(0, pg_mbcliplen(query.data(), static_cast<int>(query.size()),
                                         static_cast<int>(room - remark.size())));
  }
  volatile PgBackendStatus* entry = MyBEEntry;
  PGSTAT_BEGIN_WRITE_ACTIVITY(entry);
  char* end = std::copy(query.begin(), query.end(), entry->st_activity_raw);
  *std::copy(remark.begin(), remark.end(), end) = '\0';
  PGSTAT_END_WRITE_ACTIVITY(entry);
}

}  // namespace

void show_progress(std::string_view phase) {
  if (!progress) {
    progress = Progress{MyBEEntry == nullptr ? "" : MyBEEntry->st_activity_raw,
                        {},
                        ProgressClock::now(),
                        std::chrono::milliseconds(progress_delay_ms)};
  }
  progress->phase = phase;
  write_activity(progress->query, " /* mmnl: " + progress->phase + " */");
  send_due_progress();
}

void send_due_progress() {
  using std::chrono::seconds;
  if (!progress || progress_delay_ms < 0) return;
  const ProgressClock::duration elapsed = ProgressClock::now() - progress->start;
  if (elapsed < progress->next_notice) return;
  progress->next_notice = elapsed + std::clamp<ProgressClock::duration>(elapsed, seconds(1), seconds(30));
  emit({Remark::Level::notice,
        concat("mmnl: ", progress->phase, " (", duration_cast<seconds>(elapsed).count(), " s)"),
        {},
        {}});
}

void end_progress() noexcept {
  if (!progress) return;
  write_activity(progress->query, {});
  progress.reset();
}

}  // namespace mmnl::pg
