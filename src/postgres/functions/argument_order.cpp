// For a function in FROM, PostgreSQL's parser takes a polymorphic column's type from an argument's position,
// even when the arguments are named. The executor goes by the names. Where they differ, the query would read
// the ids as another type, and could crash. So such a call is refused when it is planned.

#include "postgres/glue/guard.h"

extern "C" {
#include <nodes/pathnodes.h>
#include <nodes/supportnodes.h>
}

namespace mmnl::pg {
namespace {

// The polymorphic argument, if the call names it out of its place.
const NamedArgExpr* misplaced_id_argument(const FuncExpr* call) {
  Oid* formal = nullptr;
  int count = 0;
  call_server([&] { get_func_signature(call->funcid, &formal, &count); });
  for (int place = 0; place < list_length(call->args); ++place) {
    const auto* named = static_cast<const NamedArgExpr*>(list_nth(call->args, place));
    if (IsA(named, NamedArgExpr) && named->argnumber != place && IsPolymorphicType(formal[named->argnumber]))
      return named;
  }
  return nullptr;
}

void check_calls_in_from(const Query* query, Oid function) {
  for (int table = 0; table < list_length(query->rtable); ++table) {
    const List* functions = list_nth_node(RangeTblEntry, query->rtable, table)->functions;
    for (int index = 0; index < list_length(functions); ++index) {
      const auto* call =
          reinterpret_cast<const FuncExpr*>(list_nth_node(RangeTblFunction, functions, index)->funcexpr);
      if (!IsA(call, FuncExpr) || call->funcid != function) continue;
      if (const NamedArgExpr* named = misplaced_id_argument(call)) {
        throw Error(
            Fault::invalid_value,
            concat(named->name, " must be argument ", named->argnumber + 1, ", even when it is named"),
            "PostgreSQL takes the type of the ids from that position. Put the arguments in their "
            "declared order.");
      }
    }
  }
}

}  // namespace

// A planner support function. Its request has the arguments in order already, but the query has them as
// written.
MMNL_FUNCTION(mmnl_check_argument_order) {
  const auto* request = reinterpret_cast<const SupportRequestSimplify*>(PG_GETARG_POINTER(0));
  if (IsA(request, SupportRequestSimplify) && request->root != nullptr && request->root->parse != nullptr)
    check_calls_in_from(request->root->parse, request->fcall->funcid);
  PG_RETURN_POINTER(nullptr);
}

}  // namespace mmnl::pg
