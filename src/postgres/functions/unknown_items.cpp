#include "postgres/functions/unknown_items.h"

#include "postgres/glue/guard.h"

extern "C" {
#include <access/xact.h>
}

namespace mmnl::pg {
namespace {

TimestampTz statement_told = 0;

}  // namespace

bool unknown_item_is_news() { return statement_told != GetCurrentStatementStartTimestamp(); }

void name_unknown_item(std::string_view id) {
  statement_told = GetCurrentStatementStartTimestamp();
  emit({Remark::Level::notice,
        concat("the model has not seen item ", quoted_id(id), ", so it counts as an average item"),
        "Only the first such item of a statement is named.",
        "Check its spelling, or refit the model. mmnl_scores lists the items that it knows."});
}

}  // namespace mmnl::pg
