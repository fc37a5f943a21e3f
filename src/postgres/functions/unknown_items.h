#pragma once

#include <string_view>

namespace mmnl::pg {

// Whether this statement has yet to name an item that its model has not seen.
bool unknown_item_is_news();

// Names it in a NOTICE: a misspelt id gives a plausible probability, and would otherwise pass.
void name_unknown_item(std::string_view id);

}  // namespace mmnl::pg
