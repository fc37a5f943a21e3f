// Facts about people: on a summary, and of somebody new.

#include "attributes/traits.h"

#include <list>

#include "postgres/functions/model_cache.h"
#include "postgres/functions/types.h"
#include "postgres/glue/named_values.h"
#include "postgres/glue/results.h"
#include "predict/described.h"

namespace mmnl::pg {
namespace {

constexpr const char* kTrait = "trait";

// One name and its array.
class TraitArgument {
 public:
  TraitArgument(FunctionCallInfo fcinfo, int argument, const ArrayEntries& respondents)
      : name_(name_in(fcinfo, argument)),
        type_(element_type(fcinfo, argument + 1)),
        label_(concat("trait ", quoted_id(name_))),
        entries_(required_argument(fcinfo, argument + 1, label_.c_str()), label_.c_str()),
        reader_(type_),
        datums_(entries_.size(), {0, true}) {
    require_same_length(respondents, "respondents", entries_, label_.c_str());
    IdReader(type_).for_each(entries_, [&](size_t index, Datum value) { datums_[index] = {value, false}; });
  }

  [[nodiscard]] std::string_view name() const { return name_; }

  NamedValue at(size_t index) {
    NamedValue value{.name = name_, .is_text = reader_.is_text()};
    reader_.read(datums_[index], value, kTrait);
    return value;
  }

 private:
  static std::string name_in(FunctionCallInfo fcinfo, int argument) {
    ValueReader names(argument_type(fcinfo, argument));
    return std::string(read_attribute_name(names, fcinfo->args[argument], kTrait));
  }

  Oid element_type(FunctionCallInfo fcinfo, int argument) const {
    const Oid declared = argument_type(fcinfo, argument);
    const Oid element = call_server([&] { return get_base_element_type(declared); });
    if (element != InvalidOid) return element;
    throw Error(Fault::wrong_type,
                concat("trait ", quoted_id(name_), " must be an array, not of type ",
                       ValueReader(declared).type_name()),
                "Pass array_agg(value) beside array_agg(respondent). A literal needs a cast, as in "
                "'{1,2}'::float8[].");
  }

  std::string name_;
  Oid type_;
  std::string label_;
  ArrayEntries entries_;
  ValueReader reader_;
  std::vector<NullableDatum> datums_;
};

}  // namespace

MMNL_FUNCTION(mmnl_traits) {
  require_name_value_pairs(fcinfo, 2, kTrait);
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const ArrayEntries listed(required_argument(fcinfo, 1, "respondents"), "respondents");
  Names respondents;
  std::vector<size_t> indexes;  // in the arrays, of each that is not NULL
  const IdReader reader(fcinfo, 1);
  reader.for_each(listed, [&](size_t index, Datum id) {
    poll_at(index);
    respondents.push_back(reader.text(id));
    indexes.push_back(index);
  });

  std::list<TraitArgument> arguments;
  std::vector<TraitColumn> columns;
  for (int argument = 2; argument < PG_NARGS(); argument += 2) {
    TraitArgument& trait = arguments.emplace_back(fcinfo, argument, listed);
    if (std::ranges::count(columns, trait.name(), &TraitColumn::name) > 0)
      refuse_repeated_name(trait.name(), kTrait);
    columns.push_back({trait.name(), [&](size_t place) { return trait.at(indexes[place]); }});
  }
  Summary summary = stored_summary(PG_GETARG_DATUM(0));
  apply_traits(summary, respondents, columns);
  return summary_datum(summary);
}

MMNL_FUNCTION(mmnl_membership) {
  auto& traits =
      call_site_object<NamedValueReader>(fcinfo, [&] { return NamedValueReader(fcinfo, 1, kTrait); });
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  return make_doubles(
      membership_with(cached_predictor(PG_GETARG_DATUM(0))->model(), traits.read(fcinfo->args)));
}

}  // namespace mmnl::pg
