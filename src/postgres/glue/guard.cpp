#include "postgres/glue/guard.h"

#include "postgres/glue/progress.h"

namespace mmnl::pg {
namespace {

int sqlstate_of(Fault fault) {
  switch (fault) {
    case Fault::invalid_value:
      return ERRCODE_INVALID_PARAMETER_VALUE;
    case Fault::null_value:
      return ERRCODE_NULL_VALUE_NOT_ALLOWED;
    case Fault::out_of_range:
      return ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE;
    case Fault::array_shape:
      return ERRCODE_ARRAY_SUBSCRIPT_ERROR;
    case Fault::unanswerable:
      return ERRCODE_DATA_EXCEPTION;
    case Fault::bad_text:
      return ERRCODE_INVALID_TEXT_REPRESENTATION;
    case Fault::bad_binary:
      return ERRCODE_INVALID_BINARY_REPRESENTATION;
    case Fault::wrong_type:
      return ERRCODE_DATATYPE_MISMATCH;
    case Fault::limit:
      return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    case Fault::memory:
      return ERRCODE_CONFIGURATION_LIMIT_EXCEEDED;
  }
  return ERRCODE_INTERNAL_ERROR;
}

// Cannot raise an ERROR, so it is safe in a catch block. A message that quotes a huge id is cut short.
const char* copy_for_server(const char* text) {
  constexpr int kLongest = 8192;
  const int length =
      pg_encoding_mbcliplen(PG_UTF8, text, static_cast<int>(strnlen(text, kLongest + 4)), kLongest);
  auto* copy = static_cast<char*>(palloc_extended(length + 1, MCXT_ALLOC_NO_OOM | MCXT_ALLOC_ZERO));
  return copy == nullptr ? "out of memory" : static_cast<char*>(memcpy(copy, text, length));
}

const char* in_server_encoding(const char* text) {
  return pg_any_to_server(text, static_cast<int>(strlen(text)), PG_UTF8);
}

void report(int level, int sqlstate, const char* message, const char* detail, const char* hint) {
  message = in_server_encoding(message);
  detail = in_server_encoding(detail);
  hint = in_server_encoding(hint);
  ereport(level, (errcode(sqlstate), errmsg_internal("%s", message),
                  *detail == 0 ? 0 : errdetail_internal("%s", detail), *hint == 0 ? 0 : errhint("%s", hint)));
}

}  // namespace

void call_server_raw(void (*work)(void*), void* context) {
  MemoryContext caller = CurrentMemoryContext;
  ErrorData* volatile error = nullptr;
  PG_TRY();
  { work(context); }
  PG_CATCH();
  {
    // Destructors may delete the caller's context before the error is raised again.
    MemoryContextSwitchTo(CurTransactionContext);
    error = CopyErrorData();
    FlushErrorState();
    MemoryContextSwitchTo(caller);
  }
  PG_END_TRY();
  if (error != nullptr) throw ServerError{error};
}

void Call::end_outermost() noexcept {
  stop_threads();
  end_progress();
}

Failure describe_exception() noexcept {
  try {
    throw;
  } catch (const ServerError& error) {
    return {error.data, 0, nullptr, nullptr};
  } catch (const Error& error) {
    return {nullptr, sqlstate_of(error.fault()), copy_for_server(error.what()),
            copy_for_server(error.hint().c_str())};
  } catch (const std::bad_alloc&) {
    return {nullptr, ERRCODE_OUT_OF_MEMORY, "out of memory", "Use fewer rows, items or components."};
  } catch (const std::exception& error) {
    return {nullptr, ERRCODE_INTERNAL_ERROR, copy_for_server(error.what()), ""};
  } catch (...) {
    return {nullptr, ERRCODE_INTERNAL_ERROR, "unknown exception in mmnl", ""};
  }
}

void raise(const Failure& failure) {
  if (failure.server_error != nullptr) ReThrowError(failure.server_error);
  report(ERROR, failure.sqlstate, failure.message, "", failure.hint);
  pg_unreachable();
}

void emit(const Remark& remark) {
  const bool warns = remark.level == Remark::Level::warning;
  call_server([&] {
    report(warns ? WARNING : NOTICE, warns ? ERRCODE_WARNING : ERRCODE_SUCCESSFUL_COMPLETION,
           remark.message.c_str(), remark.detail.c_str(), remark.hint.c_str());
  });
}

}  // namespace mmnl::pg
