#include "postgres/glue/sql_chunk_table.h"

#include "postgres/glue/arguments.h"
#include "postgres/glue/remote_plans.h"
#include "postgres/glue/results.h"

extern "C" {
#include <executor/spi.h>
#include <storage/buffile.h>
#include <storage/lmgr.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
}

namespace mmnl::pg {
namespace {

// Hands each row on as it comes. SPI's own receiver would keep them all, and a cursor has no parallel plan.
struct AnswerReceiver : DestReceiver {
  explicit AnswerReceiver(const ChunkTable::Visit& visit_answer)
      : DestReceiver{receive, [](DestReceiver*, int, TupleDesc) {}, [](DestReceiver*) {},
                     [](DestReceiver*) {}, DestNone},
        visit(visit_answer) {}

  static bool receive(TupleTableSlot* row, DestReceiver* self) {
    slot_getallattrs(row);
    // A bucket of NULL summaries has no rows.
    if (row->tts_isnull[0]) return true;
    Failure failure;  // NOLINT(*-member-init): set wherever it is read
    try {
      static_cast<AnswerReceiver*>(self)->visit(
          Detoasted(row->tts_values[0]).bytes(),
          row->tts_isnull[1] ? "NULL" : text_argument(row->tts_values[1]));
      return true;
    } catch (...) {
      failure = describe_exception();
    }
    raise(failure);
  }

  const ChunkTable::Visit& visit;
};

// Call it inside call_server.
void run_pass_query(const char* query, Bytes request, DestReceiver* receiver) {
  SPI_connect();
  ParamListInfo parameters = makeParamList(1);
  parameters->params[0] = {
      PointerGetDatum(cstring_to_text_with_len(request.data(), static_cast<int>(request.size()))), false,
      PARAM_FLAG_CONST, BYTEAOID};
  SPIExecuteOptions options{};
  options.params = parameters;
  options.read_only = true;
  options.dest = receiver;
  if (const int status = SPI_execute_extended(query, &options); status < 0)
    elog(ERROR, "could not read the chunks: %s", SPI_result_code_string(status));
  SPI_finish();
}

// TRUNCATE and rewrites leave no rows for an older snapshot to see. So, as for any query, the locks come
// first and then the snapshot. Planning locks every partition and every table under a view. Call it inside
// call_server.
void lock_and_push_snapshot(const char* query) {
  SPI_connect();
  Oid request_type = BYTEAOID;
  ReleaseCachedPlan(SPI_plan_get_cached_plan(SPI_prepare(query, 1, &request_type)), nullptr);
  SPI_finish();
  PushActiveSnapshot(GetTransactionSnapshot());
}

// A shard's own words, such as "terminating connection", would seem to be about the caller's session.
void explain_lost_shard(ErrorData* error, const char* table, bool has_answered) {
  const int state = error->sqlerrcode;
  if (ERRCODE_TO_CATEGORY(state) != ERRCODE_CONNECTION_EXCEPTION && state != ERRCODE_ADMIN_SHUTDOWN &&
      state != ERRCODE_CRASH_SHUTDOWN) {
    return;
  }
  // One that never answered may as well be misnamed as down.
  const bool was_up = has_answered || ERRCODE_TO_CATEGORY(state) != ERRCODE_CONNECTION_EXCEPTION;
  call_server([&] {
    error->message = was_up ? psprintf("a shard of %s stopped answering: %s", table, error->message)
                            : psprintf("could not read a shard of %s: %s", table, error->message);
    error->hint =
        pstrdup(was_up ? "The fit has changed nothing. Run it again when the shard is back."
                       : "Check the shard's host, port, database and user, and that it is running.");
    error->context = nullptr;  // it quotes the whole request
  });
}

void require_chunk_columns(Oid relation, Oid schema, std::string_view name) {
  const auto type_of = [&](const char* column) {
    return call_server([&] {
      const AttrNumber number = get_attnum(relation, column);
      return number == InvalidAttrNumber ? InvalidOid : getBaseType(get_atttype(relation, number));
    });
  };
  const Oid summary_type = call_server([&] {
    return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("mmnl_summary"),
                           ObjectIdGetDatum(schema));
  });
  const char* missing = type_of("bucket") == InvalidOid      ? "bucket"
                        : type_of("summary") != summary_type ? "summary of type mmnl_summary"
                                                             : nullptr;
  if (missing == nullptr) return;
  throw Error(
      Fault::wrong_type, concat(to_utf8(name), " has no column ", missing),
      "Make the table as in: SELECT respondent % 64 AS bucket, mmnl_pairs(respondent, winner, loser) AS "
      "summary FROM votes GROUP BY 1. A view can rename another table's columns.");
}

}  // namespace

SqlChunkTable::SqlChunkTable(Oid relation, Oid sibling) {
  const char* name = call_server([&]() -> const char* {
    // The lock keeps the name to this relation.
    LockRelationOid(relation, AccessShareLock);
    const char* own = get_rel_name(relation);
    if (own == nullptr) return nullptr;
    return quote_qualified_identifier(get_namespace_name_or_temp(get_rel_namespace(relation)), own);
  });
  if (name == nullptr) {
    throw Error(Fault::invalid_value, concat("there is no table with OID ", relation),
                "Pass the name of the table of chunks.");
  }
  name_ = name;
  const Oid schema = call_server([&] { return get_func_namespace(sibling); });
  require_chunk_columns(relation, schema, name_);
  const char* prefix = call_server([&] { return quote_identifier(get_namespace_name(schema)); });
  query_ = concat("SELECT ", prefix, ".mmnl_pass(", prefix, ".mmnl_chunk(summary::", prefix,
                  ".mmnl_summary), $1), bucket::pg_catalog.text AS label FROM ", name_, " GROUP BY bucket");
  call_server([&] { lock_and_push_snapshot(query_.c_str()); });
}

void SqlChunkTable::pass(Bytes request, const Visit& visit) {
  AnswerReceiver receiver(visit);
  const RemotePlans plans;
  try {
    call_server([&] { run_pass_query(query_.c_str(), request, &receiver); });
  } catch (const ServerError& error) {
    explain_lost_shard(error.data, name_.c_str(), has_answered_);
    throw;
  }
  has_answered_ = true;
  if (!plans.fetches_rows() || std::exchange(has_warned_, true)) return;
  emit({Remark::Level::warning,
        concat("every pass fetches chunks of ", to_utf8(name_), " from another server"),
        {},
        "To run it where they lie, give the foreign server the option extensions 'mmnl', and partition the "
        "table by "
        "bucket."});
}

void SqlChunkTable::append_to_file(Bytes bytes) {
  call_server([&] {
    if (file_ == nullptr) {
      // It must outlive the query that is running now.
      MemoryContext query = MemoryContextSwitchTo(CurTransactionContext);
      file_ = BufFileCreateTemp(false);
      MemoryContextSwitchTo(query);
    }
    BufFileWrite(file_, const_cast<char*>(bytes.data()), bytes.size());
  });
}

void SqlChunkTable::read_from_file(size_t offset, std::span<char> bytes) {
  call_server([&] {
    if (BufFileSeek(file_, 0, static_cast<off_t>(offset), SEEK_SET) != 0 ||
        BufFileRead(file_, bytes.data(), bytes.size()) != bytes.size()) {
      ereport(ERROR, (errcode_for_file_access(), errmsg("could not read mmnl's temporary file")));
    }
  });
}

void SqlChunkTable::close() {
  call_server([&] {
    PopActiveSnapshot();
    if (file_ != nullptr) BufFileClose(std::exchange(file_, nullptr));
  });
}

}  // namespace mmnl::pg
