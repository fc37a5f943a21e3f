#include "attributes/traits.h"

#include <numeric>

#include "base/host.h"
#include "summary/trait_log.h"

namespace mmnl {
namespace {

[[noreturn]] void refuse_lacking_trait(std::string_view respondent, std::string_view trait) {
  throw Error(
      Fault::null_value,
      concat("respondent ", quoted_id(respondent), " has no value of trait ", quoted_id(trait)),
      "mmnl_traits must list every respondent of the summary. For a missing value, pass a level such as "
      "'unknown', or the average.");
}

void keep_other_traits(const Summary& summary, std::span<const TraitColumn> replaced, TraitLog& log) {
  const Features& traits = summary.design.traits;
  const std::vector<Attribute> own = attributes_of(traits);
  for (size_t index = 0; index < own.size(); ++index) {
    const auto replaces = [&](const TraitColumn& column) {
      return column.name == traits[own[index].first].name;
    };
    if (std::any_of(replaced.begin(), replaced.end(), replaces)) continue;
    for (Code person = 0; person < summary.panel.named; ++person) {
      poll_at(person);
      log.add_stored(person, traits, own[index], summary.trait_values[person * own.size() + index]);
    }
  }
}

}  // namespace

void apply_traits(Summary& summary, const Names& respondents, std::span<const TraitColumn> columns) {
  const size_t named = summary.panel.named;
  if (named == 0 && summary.panel.persons() > 0) {
    throw Error(Fault::invalid_value,
                "the summary has only rows with a NULL respondent, which can have no traits",
                "Give each such row a respondent of its own, such as its key or row_number() OVER ().");
  }
  Interner persons;
  for (size_t person = 0; person < named; ++person) {
    poll_at(person);
    persons.intern(summary.respondents[person]);
  }
  std::vector<Code> listed(respondents.size());
  for (size_t place = 0; place < listed.size(); ++place) {
    poll_at(place);
    listed[place] = persons.find(respondents[place]);
  }

  TraitLog log;
  keep_other_traits(summary, columns, log);
  for (const TraitColumn& column : columns) {
    std::vector<bool> is_given(named);
    for (size_t place = 0; place < listed.size(); ++place) {
      poll_at(place);
      if (listed[place] == kNullCode) continue;
      const NamedValue value = column.value_at(place);
      if (value.is_null) continue;
      log.add(listed[place], column.name, value.level(), value.number);
      is_given[listed[place]] = true;
    }
    for (size_t person = 0; person < named; ++person) {
      if (!is_given[person] && summary.panel.weights[person] > 0)
        refuse_lacking_trait(summary.respondents[person], column.name);
    }
  }
  std::vector<Item> same(named);
  std::iota(same.begin(), same.end(), 0);
  log.attach(summary, same);
}

void require_every_trait(const Summary& summary) {
  const auto lacking = std::find(summary.trait_values.begin(), summary.trait_values.end(), kUnknown);
  if (lacking == summary.trait_values.end()) return;
  const std::vector<Attribute> columns = attributes_of(summary.design.traits);
  const size_t cell = lacking - summary.trait_values.begin();
  refuse_lacking_trait(summary.respondents[cell / columns.size()],
                       summary.design.traits[columns[cell % columns.size()].first].name);
}

}  // namespace mmnl
