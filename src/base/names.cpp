#include "base/names.h"

#include <algorithm>

#include "base/host.h"
#include "base/interner.h"
#include "base/limits.h"

namespace mmnl {

void Names::push_back(std::string_view name) {
  if (text_.size() + name.size() > kMaxValueBytes) {
    throw Error(Fault::limit, concat("the ids take more than ", kMaxValueBytes >> 20, " MB"),
                "Use shorter ids, such as integer keys.");
  }
  text_ += name;
  ends_.push_back(static_cast<uint32_t>(text_.size()));
}

void Names::write(ByteWriter& out) const {
  out.put_array(ends_);
  out.put_array(text_);
}

Names Names::read(ByteReader& in) {
  Names names;
  in.get_array(names.ends_);
  in.get_array(names.text_);
  in.require(std::is_sorted(names.ends_.begin(), names.ends_.end()) &&
                 (names.empty() ? 0 : names.ends_.back()) == names.text_.size(),
             "its ids overlap");
  return names;
}

void Names::require_distinct(Fault fault) const {
  Interner seen;
  for (size_t index = 0; index < size(); ++index) {
    poll_at(index);
    if (seen.intern((*this)[index]) != index) {
      throw Error(fault, concat("id ", quoted_id((*this)[index]), " is listed twice"), "List each id once.");
    }
  }
}

}  // namespace mmnl
