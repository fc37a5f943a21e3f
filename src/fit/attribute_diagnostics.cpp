#include "fit/attribute_diagnostics.h"

#include "attributes/unmeasurable.h"

namespace mmnl {
namespace {

// Such as `attributes "a", "b" are`.
std::string subject_of(const Features& features, const std::vector<Word>& chosen, std::string_view noun,
                       std::string_view singular, std::string_view plural) {
  std::string list;
  for (const Word feature : chosen)
    list += concat(list.empty() ? "" : ", ", quoted_id(features[feature].name));
  return chosen.size() == 1 ? concat(noun, ' ', list, ' ', singular) : concat(noun, "s ", list, ' ', plural);
}

void mark_unmeasurable(Features& features, const Unmeasurable& found, std::string_view noun,
                       std::string_view where, std::vector<Remark>& remarks) {
  if (!found.constant.empty()) {
    remarks.push_back({Remark::Level::notice,
                       concat(subject_of(features, found.constant, noun, "is", "are"), " the same ", where,
                              ", and cannot be measured"),
                       {},
                       noun == "trait"
                           ? ""
                           : "Only differences between alternatives count. Pass a fact about people to "
                             "mmnl_traits, or multiply it by an attribute that does vary."});
  }
  if (!found.combined.empty()) {
    remarks.push_back(
        {Remark::Level::notice,
         concat(subject_of(features, found.combined, noun, "is a combination", "are combinations"),
                " of other ", noun, noun == "trait" ? "s" : "s or of the items",
                ", and cannot be measured apart"),
         "Predictions for rows like these hold, but only the prior divides the effect between them.",
         "Leave one out."});
  }
  for (const std::vector<Word>* list : {&found.constant, &found.combined}) {
    for (const Word first : *list) {
      const Attribute attribute = attribute_with(features, first);
      for (Word own = first; own < attribute.end(); ++own) features[own].is_measurable = false;
    }
  }
}

}  // namespace

std::string list_null_values(const NullValues& null_values) {
  std::string list;
  for (const auto& [name, rows] : null_values)
    list += concat(list.empty() ? "" : ", ", quoted_id(name), " in ", counted(rows, "row"));
  return list;
}

void remark_on_design(const Summary& summary, Design& design, std::vector<Remark>& remarks) {
  if (const std::string nulls = list_null_values(summary.null_values); !nulls.empty()) {
    remarks.push_back({Remark::Level::notice,
                       "skipped each task or match with a NULL attribute: " + nulls,
                       {},
                       "A NULL is never read as 0. Use coalesce where it has a meaning."});
  }
  std::vector<Word> of_items;
  for (const ItemAttribute& own : design.item_attributes) of_items.push_back(own.feature);
  if (!of_items.empty()) {
    remarks.push_back(
        {Remark::Level::notice,
         concat(subject_of(design.features, of_items, "attribute", "never varies", "never vary"),
                " within an item, so the items' utilities include the effect"),
         {},
         {}});
  }
  mark_unmeasurable(design.features, find_unmeasurable_attributes(summary), "attribute", "within every task",
                    remarks);
  mark_unmeasurable(design.traits, find_unmeasurable_traits(summary), "trait", "for everyone", remarks);
}

}  // namespace mmnl
