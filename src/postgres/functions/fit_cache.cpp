#include "postgres/functions/fit_cache.h"

#include <map>
#include <memory>
#include <unordered_map>

#include "fit/refusals.h"
#include "model/model_format.h"
#include "postgres/functions/fit.h"
#include "postgres/glue/arguments.h"
#include "postgres/glue/stored_digest.h"

namespace mmnl::pg {
namespace {

struct FitArguments {
  Digest rows;
  std::optional<int32_t> components;
  std::optional<Method> method;
  std::optional<double> prior;
  std::optional<Digest> previous;
  std::optional<int32_t> seed;

  auto operator<=>(const FitArguments&) const = default;  // NOLINT(modernize-use-nullptr)
};

FitArguments identify_arguments(FunctionCallInfo fcinfo, const Format& rows) {
  FitArguments arguments{stored_digest(rows, PG_GETARG_DATUM(0)), {}, {}, {}, {}, {}};
  if (!PG_ARGISNULL(1)) arguments.components = PG_GETARG_INT32(1);
  if (!PG_ARGISNULL(2)) arguments.method = checked_method(text_argument(PG_GETARG_DATUM(2)));
  if (!PG_ARGISNULL(3)) arguments.prior = checked_prior(PG_GETARG_FLOAT8(3));
  if (!PG_ARGISNULL(4)) arguments.previous = stored_digest(kModelFormat, PG_GETARG_DATUM(4));
  if (!PG_ARGISNULL(5)) arguments.seed = PG_GETARG_INT32(5);
  return arguments;
}

// One query's models: the latest, and others as far as work_mem holds them.
class QueryFits {
 public:
  // The result lasts until this call site's next call, as the executor expects.
  std::optional<Datum> lend(const FitArguments& arguments, const FmgrInfo* site) {
    const auto found = models_.find(arguments);
    if (found == models_.end()) return std::nullopt;
    return PointerGetDatum((lent_[site] = found->second)->data());
  }

  void keep(const FitArguments& arguments, Datum model) {
    constexpr size_t kBytesPerEntry = 256;
    const auto* bytes = static_cast<const char*>(DatumGetPointer(model));
    const size_t size = VARSIZE(bytes);
    if ((bytes_ += size + kBytesPerEntry) > work_mem * size_t{1024}) {
      models_.clear();
      bytes_ = size + kBytesPerEntry;
    }
    models_.emplace(arguments, std::make_shared<const std::vector<char>>(bytes, bytes + size));
  }

 private:
  using StoredModel = std::shared_ptr<const std::vector<char>>;

  std::map<FitArguments, StoredModel> models_;
  std::unordered_map<const FmgrInfo*, StoredModel> lent_;
  size_t bytes_ = 0;
};

// A query's call sites share one memory context, which goes when the query ends.
std::unordered_map<MemoryContext, QueryFits> fits_by_query;

QueryFits& fits_of_query(MemoryContext query) {
  if (!fits_by_query.contains(query)) {
    call_server([&] {
      auto* release =
          static_cast<MemoryContextCallback*>(MemoryContextAlloc(query, sizeof(MemoryContextCallback)));
      release->arg = query;
      release->func = [](void* ended) {
        const Call apart;  // from the count of any fit that is running
        fits_by_query.erase(static_cast<MemoryContext>(ended));
      };
      MemoryContextRegisterResetCallback(query, release);
    });
  }
  return fits_by_query[query];
}

}  // namespace

Datum fit_unless_repeated(FunctionCallInfo fcinfo, const Format& rows, const std::function<Fit()>& fit) {
  if (PG_ARGISNULL(0)) refuse_null_summary();
  // PL/pgSQL's assignments count as one query, and would keep their models until the transaction ends.
  if (get_fn_expr_arg_stable(fcinfo->flinfo, 0)) return fit_result(fit());
  const FitArguments arguments = identify_arguments(fcinfo, rows);
  QueryFits& fits = fits_of_query(fcinfo->flinfo->fn_mcxt);
  if (const std::optional<Datum> known = fits.lend(arguments, fcinfo->flinfo)) return *known;
  const Datum model = fit_result(fit());
  fits.keep(arguments, model);
  return model;
}

}  // namespace mmnl::pg
