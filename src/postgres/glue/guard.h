#pragma once

#include <type_traits>

#include "base/error.h"
#include "base/host.h"
#include "base/threads.h"
#include "postgres/glue/server.h"

// An ERROR longjmps past destructors, and an exception must not cross C frames. So there is one guard in each
// direction: MMNL_FUNCTION for calls from PostgreSQL, and call_server for calls into it.
namespace mmnl::pg {

// An ERROR on its way up through C++ frames. Nothing but the entry guard may catch it for good: the
// transaction is not fit for more work.
struct ServerError {
  ErrorData* data;
};

// Runs work(context), and turns an ERROR into a ServerError.
void call_server_raw(void (*work)(void*), void* context);

// Runs calls that can raise an ERROR. `work` must not throw, or hold anything with a destructor.
template <class Work>
auto call_server(Work work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    call_server_raw([](void* context) { (*static_cast<Work*>(context))(); }, &work);
  } else {
    decltype(work()) result{};
    call_server([&] { result = work(); });
    return result;
  }
}

// The exception in flight, in memory that PostgreSQL will free.
struct Failure {
  ErrorData* server_error;
  int sqlstate;
  const char* message;
  const char* hint;
};
Failure describe_exception() noexcept;
[[noreturn]] void raise(const Failure& failure);

// Sends a NOTICE or a WARNING.
void emit(const Remark& remark);

// One call from PostgreSQL, with its own count of memory. Calls nest when one runs a query or a type's input
// function, and then the threads and the progress report are the outermost's to end.
class Call {
 public:
  Call() {
    memory_held.store(0, std::memory_order_relaxed);
    ++depth;
  }
  ~Call() {
    if (--depth == 0) end_outermost();
    memory_held.store(held_outside_, std::memory_order_relaxed);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

 private:
  static void end_outermost() noexcept;

  static inline int depth = 0;
  ptrdiff_t held_outside_ = memory_held.load(std::memory_order_relaxed);
};

template <Datum (*Body)(FunctionCallInfo)>
Datum enter(FunctionCallInfo fcinfo) {
  Failure failure;  // NOLINT(*-member-init): set wherever it is read
  try {
    const Call call;
    return Body(fcinfo);
  } catch (...) {
    failure = describe_exception();
  }
  raise(failure);
}

}  // namespace mmnl::pg

// Defines the SQL-callable function `name`, with the body that follows. Use it in namespace mmnl::pg.
#define MMNL_FUNCTION(name)                                           \
  static Datum name##_body(FunctionCallInfo fcinfo);                  \
  extern "C" {                                                        \
  PG_FUNCTION_INFO_V1(name);                                          \
  Datum name(PG_FUNCTION_ARGS) { return enter<name##_body>(fcinfo); } \
  }                                                                   \
  static Datum name##_body(FunctionCallInfo fcinfo)
