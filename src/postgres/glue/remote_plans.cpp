#include "postgres/glue/remote_plans.h"

#include <utility>

#include "postgres/glue/server.h"

extern "C" {
#include <optimizer/paths.h>
#include <optimizer/planner.h>
}

namespace mmnl::pg {

struct RemotePlanHooks {
  static constexpr Cost kFetchCharge = 1e15;
  static inline RemotePlans* active = nullptr;
  static inline set_rel_pathlist_hook_type next_scan_hook = nullptr;
  static inline create_upper_paths_hook_type next_upper_hook = nullptr;

  // A remote aggregate is costed from the wrapper's own notes, not from these paths.
  static void charge_scans(PlannerInfo* root, RelOptInfo* table, Index index, RangeTblEntry* entry) {
    if (next_scan_hook != nullptr) next_scan_hook(root, table, index, entry);
    if (active == nullptr || table->fdwroutine == nullptr || IS_DUMMY_REL(table)) return;
    for (int place = 0; place < list_length(table->pathlist); ++place) {
      auto* path = static_cast<Path*>(list_nth(table->pathlist, place));
      path->startup_cost += kFetchCharge;
      path->total_cost += kFetchCharge;
    }
  }

  static void inspect_plan(PlannerInfo* root, UpperRelationKind stage, RelOptInfo* input, RelOptInfo* output,
                           void* extra) {
    if (next_upper_hook != nullptr) next_upper_hook(root, stage, input, output, extra);
    if (active == nullptr || stage != UPPERREL_FINAL || output->pathlist == NIL) return;
    active->fetches_rows_ |= static_cast<Path*>(linitial(output->pathlist))->total_cost >= kFetchCharge;
  }

  // On first use, so that a session that fits no table plans as it always did.
  static void install() {
    static bool installed = false;
    if (std::exchange(installed, true)) return;
    next_scan_hook = std::exchange(set_rel_pathlist_hook, charge_scans);
    next_upper_hook = std::exchange(create_upper_paths_hook, inspect_plan);
  }
};

RemotePlans::RemotePlans() : outer_(std::exchange(RemotePlanHooks::active, this)) {
  RemotePlanHooks::install();
}

RemotePlans::~RemotePlans() { RemotePlanHooks::active = outer_; }

}  // namespace mmnl::pg
