#include "plot/plot.h"

#include "inference/covariance.h"
#include "plot/interval_plot.h"
#include "postgres/functions/types.h"
#include "postgres/glue/arguments.h"
#include "postgres/glue/results.h"

extern "C" {
#include <utils/jsonb.h>
}

namespace mmnl::pg {
namespace {

Label letters_of(std::string_view utf8) {
  Label label;
  while (!utf8.empty() && label.size() < kLongestLabel) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(utf8.data());
    const std::string_view letter = utf8.substr(0, pg_utf_mblen(bytes));
    // Outside UTF-8 the picture is ASCII, which means the same in every encoding.
    const bool is_kept = letter.size() == 1 || GetDatabaseEncoding() == PG_UTF8;
    label.push_back({utf8_to_unicode(bytes), pg_encoding_dsplen(PG_UTF8, letter.data()),
                     std::string(is_kept ? letter : "")});
    utf8.remove_prefix(letter.size());
  }
  if (!utf8.empty()) label.push_back(ellipsis());
  return label;
}

Jsonb* labels_argument(Datum datum) {
  Jsonb* labels = call_server([&] { return DatumGetJsonbP(datum); });
  if (JB_ROOT_IS_OBJECT(labels)) return labels;
  throw Error(Fault::invalid_value, "labels must be a JSON object from ids to names",
              "Build it with jsonb_object_agg(id, name).");
}

// As labels ->> id, or else the id.
std::string_view label_text(Jsonb* labels, std::string_view id) {
  const std::string_view text = call_server([&]() -> std::string_view {
    const std::string_view key = from_utf8(id);
    JsonbValue* value =
        getKeyJsonValueFromContainer(&labels->root, key.data(), static_cast<int>(key.size()), nullptr);
    if (value == nullptr || value->type == jbvNull) return key;
    if (value->type == jbvString) return {value->val.string.val, static_cast<size_t>(value->val.string.len)};
    return JsonbToCString(nullptr, &JsonbValueToJsonb(value)->root, 0);
  });
  return to_utf8(text);
}

std::vector<Label> component_names(Datum datum, size_t components) {
  const ArrayEntries entries(datum, "names");
  if (entries.size() > components) {
    throw Error(
        Fault::invalid_value,
        concat("names has length ", entries.size(), " but the model has ", counted(components, "component")),
        "Give each component at most one name.");
  }
  std::vector<Label> names;
  entries.for_each(-1, TYPALIGN_INT, [&](size_t /*index*/, const char* name) {
    names.push_back(name == nullptr ? Label() : letters_of(text_argument(PointerGetDatum(name))));
  });
  return names;
}

// Reads top, labels and title, from argument `first` on.
void read_plot_options(FunctionCallInfo fcinfo, int first, PlotOptions& options) {
  if (!PG_ARGISNULL(first))
    options.top = checked_count(PG_GETARG_INT64(first), "top", "It is a number of items.");
  Jsonb* labels = PG_ARGISNULL(first + 1) ? nullptr : labels_argument(PG_GETARG_DATUM(first + 1));
  options.label_of = [labels](std::string_view id) {
    return letters_of(labels == nullptr ? id : label_text(labels, id));
  };
  if (!PG_ARGISNULL(first + 2)) options.title = letters_of(text_argument(PG_GETARG_DATUM(first + 2)));
}

}  // namespace

MMNL_FUNCTION(mmnl_plot) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const Model model = stored_model(PG_GETARG_DATUM(0));
  PlotOptions options;
  read_plot_options(fcinfo, 1, options);
  if (!PG_ARGISNULL(4)) options.names = component_names(PG_GETARG_DATUM(4), model.mixture.components());
  return make_text(plot_model(model, options));
}

MMNL_FUNCTION(mmnl_plot_intervals) {
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) PG_RETURN_NULL();
  const Model model = stored_model(PG_GETARG_DATUM(0));
  PlotOptions options;
  options.top = 15;
  read_plot_options(fcinfo, 2, options);
  const auto covariance = covariance_of(model, resolved_summary(PG_GETARG_DATUM(1)));
  const std::string picture = plot_intervals(model, *covariance, options);
  for (const Remark& remark : covariance->remarks) emit(remark);
  return make_text(picture);
}

}  // namespace mmnl::pg
