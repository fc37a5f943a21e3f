#pragma once

#include <string>
#include <vector>

#include "base/host.h"
#include "postgres/glue/arguments.h"
#include "summary/id_table.h"

namespace mmnl::pg {

// Reads values of one SQL type as ids.
class IdReader {
 public:
  // For an argument that is an id, or an array of ids. A type that cannot be an id is refused only when a
  // value of it arrives, so that any NULL can stand for "anonymous".
  IdReader(FunctionCallInfo fcinfo, int argument);

  [[nodiscard]] IdKind kind() const;

  Code code(Datum id, IdTable& table) const {
    if (spelling_ == Spelling::int4) return table.code_of(DatumGetInt32(id));
    if (spelling_ == Spelling::int8) return table.code_of(DatumGetInt64(id));
    return other_code(id, table);
  }

  // Leaves the code in `place` by the time that the table settles.
  void fill_in(Datum id, IdTable& table, Code* place) const;

  // kNullCode stands for a NULL entry.
  void codes(const ArrayEntries& ids, IdTable& table, std::vector<Code>& result) const;

  // For IdKind::integer.
  [[nodiscard]] int64_t integer(Datum id) const {
    if (spelling_ == Spelling::int8) return DatumGetInt64(id);
    return spelling_ == Spelling::int4 ? DatumGetInt32(id) : DatumGetInt16(id);
  }

  // The id's ::text, in UTF-8.
  [[nodiscard]] std::string text(Datum id) const;

  // Calls visit(index, id) for each entry that is not NULL.
  template <class Visit>
  void for_each(const ArrayEntries& ids, const Visit& visit) const {
    ids.for_each(length_, alignment_, [&](size_t index, const char* value) {
      if (value != nullptr) visit(index, fetch_att(value, by_value_, length_));
    });
  }

 private:
  enum class Spelling : uint8_t { int2, int4, int8, text, padded_text, c_string, uuid, by_output, refused };

  static Spelling spelling_of(Oid type);
  template <class Use>
  auto with_key(Datum id, const Use& use) const;
  Code other_code(Datum id, IdTable& table) const;
  [[noreturn]] void refuse() const;

  Oid type_ = InvalidOid;
  Spelling spelling_ = Spelling::refused;
  int16 length_ = 0;
  bool by_value_ = false;
  char alignment_ = 0;
  Oid output_ = InvalidOid;
};

}  // namespace mmnl::pg
