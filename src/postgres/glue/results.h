#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/host.h"
#include "postgres/glue/guard.h"

namespace mmnl::pg {

// A new variable-length value of whatever write(allocate) puts in it.
Datum make_varlena(const std::function<void(const Allocate&)>& write);

// A text value from UTF-8.
Datum make_text(std::string_view text);

// A float8[].
Datum make_doubles(std::span<const double> values);

// Cells that need more than their C++ type to say what they are.
struct Id {
  std::string_view text;  // converted to the type of its column
};
struct TextList {
  std::span<const std::string_view> texts;
};
struct Ready {
  Datum datum;
};

// Fills a function's result columns from C++ values. Integers fit any integer column, and text is UTF-8.
class RowWriter {
 public:
  explicit RowWriter(TupleDesc columns) : columns_(columns) {}

  // Call it inside call_server.
  template <class... Cells>
  void fill(const Cells&... cells) {
    static_assert(sizeof...(Cells) <= kMostColumns);
    if (static_cast<int>(sizeof...(Cells)) < columns_->natts) refuse_stale_library();
    column_ = 0;
    // Until ALTER EXTENSION UPDATE, a function is declared without the columns that it has since gained.
    ((column_ < columns_->natts ? put(cells) : void()), ...);
  }

  Datum* values() { return values_.data(); }
  bool* nulls() { return nulls_.data(); }

 private:
  static constexpr size_t kMostColumns = 24;

  [[noreturn]] static void refuse_stale_library();

  void put(Ready cell) {
    nulls_[column_] = false;
    values_[column_++] = cell.datum;
  }
  void put(std::nullopt_t /*null*/) { nulls_[column_++] = true; }
  template <class T>
  void put(const std::optional<T>& cell) {
    cell ? put(*cell) : put(std::nullopt);
  }
  template <std::integral Integer>
  void put(Integer cell) {
    put(Ready{Int64GetDatum(static_cast<int64>(cell))});
  }
  void put(double cell) { put(Ready{Float8GetDatum(cell)}); }
  void put(std::string_view cell);
  void put(Id cell);
  void put(TextList cell);
  void put(std::span<const double> cell);

  TupleDesc columns_;
  std::array<Datum, kMostColumns> values_{};
  std::array<bool, kMostColumns> nulls_{};
  int column_ = 0;
  // The input function of the id columns, which all have one type.
  MemoryContext lasting_ = CurrentMemoryContext;
  FmgrInfo id_input_{};
  Oid id_parameter_ = InvalidOid;
  bool id_is_json_ = false;
};

TupleDesc result_columns(FunctionCallInfo fcinfo);

// The result of a function with OUT parameters.
template <class... Cells>
Datum make_record(FunctionCallInfo fcinfo, const Cells&... cells) {
  TupleDesc columns = result_columns(fcinfo);
  RowWriter row(columns);
  return call_server([&] {
    row.fill(cells...);
    return HeapTupleGetDatum(heap_form_tuple(columns, row.values(), row.nulls()));
  });
}

// The result of a set-returning function. Rows go to a tuplestore, which spills past work_mem. Return done().
class TableResult {
 public:
  explicit TableResult(FunctionCallInfo fcinfo);
  ~TableResult() { MemoryContextDelete(row_memory_); }
  TableResult(const TableResult&) = delete;
  TableResult& operator=(const TableResult&) = delete;

  template <class... Cells>
  void add(const Cells&... cells) {
    call_server([&] {
      CHECK_FOR_INTERRUPTS();
      MemoryContext caller = MemoryContextSwitchTo(row_memory_);
      row_.fill(cells...);
      tuplestore_putvalues(set_->setResult, set_->setDesc, row_.values(), row_.nulls());
      MemoryContextSwitchTo(caller);
      MemoryContextReset(row_memory_);
    });
  }

  static Datum done() { return 0; }

 private:
  ReturnSetInfo* set_;
  RowWriter row_;
  MemoryContext row_memory_;
};

}  // namespace mmnl::pg
