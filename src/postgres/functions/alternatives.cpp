// The aggregate that takes a row for each alternative.

#include "attributes/tasks.h"
#include "postgres/functions/types.h"
#include "postgres/glue/aggregate_state.h"
#include "postgres/glue/named_values.h"

namespace mmnl::pg {
namespace {

enum AlternativeArgument {
  kRespondentArgument = 1,
  kTaskArgument,
  kItemArgument,
  kOutcomeArgument,
  kFirstNameArgument
};

// A task's id is never stored, so a date or a time can stand as the integer that it is.
Oid task_type(FunctionCallInfo fcinfo) {
  const Oid declared = argument_type(fcinfo, kTaskArgument);
  const Oid type = call_server([&] { return getBaseType(declared); });
  if (type == DATEOID) return INT4OID;
  return type == TIMESTAMPOID || type == TIMESTAMPTZOID || type == TIMEOID ? INT8OID : type;
}

class AlternativeReader {
 public:
  explicit AlternativeReader(FunctionCallInfo fcinfo)
      : respondents_(fcinfo, kRespondentArgument),
        tasks_(task_type(fcinfo)),
        items_(fcinfo, kItemArgument),
        outcomes_(argument_type(fcinfo, kOutcomeArgument)),
        values_(fcinfo, kFirstNameArgument) {}

  void add_row(FunctionCallInfo fcinfo, AlternativeLog& log) {
    if (PG_ARGISNULL(0)) [[unlikely]] {
      log.respondents.set_kind(respondents_.kind());
      log.tasks.set_kind(tasks_.kind());
      log.items.set_kind(items_.kind());
    }
    const auto code = [&](const IdReader& reader, int argument, IdTable& table) {
      return PG_ARGISNULL(argument) ? kNullCode : reader.code(PG_GETARG_DATUM(argument), table);
    };
    const Code task = code(tasks_, kTaskArgument, log.tasks);
    const Code item = code(items_, kItemArgument, log.items);
    // Without attributes, nothing is known of a NULL item.
    if (task == kNullCode || PG_ARGISNULL(kOutcomeArgument) ||
        (item == kNullCode && PG_NARGS() == kFirstNameArgument)) {
      ++log.tally.skipped_null;
      return;
    }
    const Code respondent =
        PG_ARGISNULL(kRespondentArgument)
            ? kNullCode
            : respondents_.respondent_code(PG_GETARG_DATUM(kRespondentArgument), log.respondents);
    naming_respondent(
        [&] {
          const NamedValues values = values_.read(fcinfo->args);
          if (log.size() == 0 || !values_.has_constant_names()) log.declare(values);
          log.add(respondent, task, item, outcome(PG_GETARG_DATUM(kOutcomeArgument)), values);
        },
        [&] {
          return respondent == kNullCode ? std::nullopt : std::optional(log.respondents.text(respondent));
        });
  }

 private:
  [[nodiscard]] double outcome(Datum value) const {
    if (outcomes_.is_number()) [[likely]]
      return outcomes_.number(value);
    throw Error(Fault::wrong_type,
                concat("outcome must be a boolean or a number, not of type ", outcomes_.type_name()),
                "The arguments are respondent, task, item and outcome, and then the attributes.");
  }

  IdReader respondents_;
  IdReader tasks_;
  IdReader items_;
  ValueReader outcomes_;
  NamedValueReader values_;
};

}  // namespace

MMNL_FUNCTION(mmnl_alternatives_step) {
  auto& log = aggregate_state<AlternativeLog>(fcinfo);
  call_site_object<AlternativeReader>(fcinfo, [&] { return AlternativeReader(fcinfo); }).add_row(fcinfo, log);
  return PointerGetDatum(&log);
}

MMNL_FUNCTION(mmnl_alternatives_serialize) { return serialize_state<AlternativeLog>(fcinfo); }

MMNL_FUNCTION(mmnl_alternatives_combine) { return combine_states<AlternativeLog>(fcinfo); }

MMNL_FUNCTION(mmnl_alternatives_finish) {
  return summary_datum(summarise_tasks(aggregate_state<AlternativeLog>(fcinfo)));
}

}  // namespace mmnl::pg
