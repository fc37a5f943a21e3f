#pragma once

#include <string_view>

// What a long call is doing: in NOTICEs for its client, and after its query's text in pg_stat_activity.
namespace mmnl::pg {

// mmnl.progress_delay. A negative one sends no NOTICE.
inline constexpr int kDefaultProgressDelayMs = 2000;
extern int progress_delay_ms;

// The first phase of a call starts its clock.
void show_progress(std::string_view phase);

// Sends a NOTICE if one is due. Every poll calls it, so a long phase is not silent.
void send_due_progress();

// Puts pg_stat_activity back as it was.
void end_progress() noexcept;

}  // namespace mmnl::pg
