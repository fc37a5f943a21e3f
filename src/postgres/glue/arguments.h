#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "postgres/glue/guard.h"

namespace mmnl::pg {

// A variable-length value, fetched and decompressed if it was not at hand.
class Detoasted {
 public:
  explicit Detoasted(Datum datum) : value_(reinterpret_cast<varlena*>(DatumGetPointer(datum))) {
    if (VARATT_IS_EXTERNAL(value_) || VARATT_IS_COMPRESSED(value_)) [[unlikely]]
      fetch();
  }
  ~Detoasted() {
    if (copied_bytes_ == 0) return;
    pfree(value_);
    count_memory(-copied_bytes_);
  }
  Detoasted(const Detoasted&) = delete;
  Detoasted& operator=(const Detoasted&) = delete;

  [[nodiscard]] std::string_view bytes() const { return {VARDATA_ANY(value_), VARSIZE_ANY_EXHDR(value_)}; }

 private:
  void fetch();

  varlena* value_;
  ptrdiff_t copied_bytes_ = 0;
};

// Stored ids are UTF-8 whatever the database's encoding, so that values move between databases. The result
// may lie in the current memory context. Neither needs a terminating NUL.
std::string_view to_utf8(std::string_view server_text);
// Call it inside call_server.
std::string_view from_utf8(std::string_view text);

// A text argument in UTF-8.
std::string text_argument(Datum datum);

// Throws if the argument is NULL.
Datum required_argument(FunctionCallInfo fcinfo, int index, const char* name);

// Throws if the count is negative.
int64_t checked_count(int64_t count, const char* name, const char* hint);

// The entries of an array of one dimension, whatever its lower bound. It reads them where they lie: the
// server's own functions would copy every short array.
class ArrayEntries {
 public:
  // `name` is the argument's, for errors.
  ArrayEntries(Datum datum, const char* name);

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool has_nulls() const { return present_ != nullptr; }
  [[nodiscard]] const char* data() const { return data_; }

  // Calls visit(index, value), with a null pointer for NULL. `length` and `alignment` are the element type's.
  template <class Visit>
  void for_each(int length, char alignment, const Visit& visit) const {
    size_t offset = 0;
    for (size_t index = 0; index < size_; ++index) {
      if (has_nulls() && (present_[index / 8] >> index % 8 & 1) == 0) {
        visit(index, nullptr);
        continue;
      }
      visit(index, data_ + offset);
      offset = att_addlength_pointer(offset, length, data_ + offset);
      offset = att_align_nominal(offset, alignment);
    }
  }

  // For a float8[]. NULL entries are passed to on_null(index), and read as 0.
  template <class OnNull>
  void read_doubles(std::vector<double>& values, const OnNull& on_null) const {
    values.assign(size_, 0);
    for_each(sizeof(double), TYPALIGN_DOUBLE, [&](size_t index, const char* value) {
      if (value == nullptr) return on_null(index);
      memcpy(&values[index], value, sizeof(double));
    });
  }

 private:
  Detoasted stored_;
  alignas(8) std::array<char, 136> aligned_;  // for an array with a header of one byte
  size_t size_ = 0;
  const char* data_ = nullptr;
  const unsigned char* present_ = nullptr;
};

// Throws unless two arrays have an entry for each other's.
void require_same_length(const ArrayEntries& first, const char* first_name, const ArrayEntries& second,
                         const char* second_name);

// State that lasts as long as this call site of the function. It must need no destructor.
template <class State, class Make>
State& call_site_state(FunctionCallInfo fcinfo, const Make& make) {
  static_assert(std::is_trivially_destructible_v<State>);
  FmgrInfo* site = fcinfo->flinfo;
  if (site->fn_extra == nullptr) [[unlikely]] {
    site->fn_extra =
        new (call_server([&] { return MemoryContextAlloc(site->fn_mcxt, sizeof(State)); })) State(make());
  }
  return *static_cast<State*>(site->fn_extra);
}

// The same for state that has a destructor, which runs when the query ends.
template <class State, class Make>
State& call_site_object(FunctionCallInfo fcinfo, const Make& make) {
  auto& release = call_site_state<MemoryContextCallback>(fcinfo, [] { return MemoryContextCallback{}; });
  if (release.arg == nullptr) [[unlikely]] {
    release.arg = new State(make());
    release.func = [](void* state) {
      const Call apart;  // from the count of any call that is running, which never held it
      delete static_cast<State*>(state);
    };
    MemoryContextRegisterResetCallback(fcinfo->flinfo->fn_mcxt, &release);
  }
  return *static_cast<State*>(release.arg);
}

}  // namespace mmnl::pg
