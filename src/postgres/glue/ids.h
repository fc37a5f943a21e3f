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
  explicit IdReader(Oid type);

  [[nodiscard]] IdKind kind() const;

  [[nodiscard]] bool is_json_null(Datum id) const { return is_json() && holds_json_null(id); }

  // An item's code. A blank item, and JSON's null, have kNullCode.
  Code code(Datum id, IdTable& table) const {
    if (spelling_ == Spelling::int4) return table.code_of(DatumGetInt32(id));
    if (spelling_ == Spelling::int8) return table.code_of(DatumGetInt64(id));
    return other_code(id, table);
  }

  // A blank respondent has a code like any other.
  Code respondent_code(Datum id, IdTable& table) const {
    return spelling_ <= Spelling::int8 ? table.code_of(integer(id)) : other_respondent_code(id, table);
  }

  // Leaves a respondent's code in `place` by the time that the table settles.
  void fill_in(Datum id, IdTable& table, Code* place) const {
    spelling_ <= Spelling::int8 ? table.fill_in(integer(id), place) : fill_in_other(id, table, place);
  }

  // kNullCode stands for a NULL or blank entry.
  void codes(const ArrayEntries& ids, IdTable& table, std::vector<Code>& result) const;

  // For IdKind::integer.
  [[nodiscard]] int64_t integer(Datum id) const {
    if (spelling_ == Spelling::int8) return DatumGetInt64(id);
    return spelling_ == Spelling::int4 ? DatumGetInt32(id) : other_integer(id);
  }

  // The id's ::text in UTF-8, but a number has no decimals and a JSON string no quotes.
  [[nodiscard]] std::string text(Datum id) const;

  // Calls visit(index, id) for each entry that is not NULL, in SQL or in JSON.
  template <class Visit>
  void for_each(const ArrayEntries& ids, const Visit& visit) const {
    ids.for_each(length_, alignment_, [&](size_t index, const char* value) {
      if (value == nullptr) return;
      const Datum id = fetch_att(value, by_value_, length_);
      if (!is_json_null(id)) visit(index, id);
    });
  }

 private:
  enum class Spelling : uint8_t {
    int2,
    int4,
    int8,
    float4,
    float8,
    numeric,
    text,
    padded_text,
    c_string,
    uuid,
    by_output,
    json,
    jsonb,
    refused
  };

  static Spelling spelling_of(Oid type);
  template <class Use>
  auto with_key(Datum id, const Use& use) const;
  [[nodiscard]] bool is_json() const { return spelling_ == Spelling::json || spelling_ == Spelling::jsonb; }
  [[nodiscard]] bool holds_json_null(Datum id) const;
  [[nodiscard]] int64_t other_integer(Datum id) const;
  Code other_code(Datum id, IdTable& table) const;
  Code other_respondent_code(Datum id, IdTable& table) const;
  void fill_in_other(Datum id, IdTable& table, Code* place) const;
  [[noreturn]] void refuse() const;

  Oid type_ = InvalidOid;
  Spelling spelling_ = Spelling::refused;
  int16 length_ = 0;
  bool by_value_ = false;
  bool is_utf8_ = GetDatabaseEncoding() == PG_UTF8;
  char alignment_ = 0;
  Oid output_ = InvalidOid;
};

}  // namespace mmnl::pg
