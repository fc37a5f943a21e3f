#include "chunks/table_design.h"

#include <map>

#include "attributes/measures.h"
#include "attributes/standardise.h"
#include "attributes/traits.h"

namespace mmnl {
namespace {

ItemMeasures read_item_measures(ByteReader& in, size_t items, const Features& features) {
  ItemMeasures measures{get_sized<std::vector<ItemRoles>>(in, features.empty() ? 0 : items), {}};
  measures.ranges.resize(attributes_of(features).size());
  for (std::vector<ValueRange>& ranges : measures.ranges) {
    in.get_array(ranges);
    in.require(ranges.empty() || ranges.size() == items, "an array has the wrong length");
  }
  return measures;
}

template <class Sums>
std::vector<Sums> read_sums(ByteReader& in, size_t count) {
  std::vector<Sums> sums(count);
  for (Sums& own : sums) own = in.get<Sums>();
  return sums;
}

}  // namespace

void TableDesign::standardise(Summary& summary) const {
  if (design.empty()) return;
  if (!adopt_names(design, summary)) refuse_changed_table();
  standardise_by(design, summary);
  summary.item_roles = item_roles;
}

TableDesign measure_table(Passes& passes, const Names& items, const Design& names) {
  if (names.empty()) return {};
  passes.set_design(names);
  std::optional<ItemMeasures> of_items;
  std::multimap<std::string, FeatureSums> by_bucket;  // added up in an order that no plan changes
  const auto read = [&](ByteReader& in, std::string_view bucket) {
    by_bucket.emplace(bucket, FeatureSums{read_sums<NumberSums>(in, names.features.size()),
                                          read_sums<MeanAndSquares>(in, names.traits.size())});
    ItemMeasures own = read_item_measures(in, items.size(), names.features);
    of_items ? * of_items += own : void(of_items = std::move(own));
  };
  passes.ask("measuring the attributes", items, {{Topic::measures, [](ByteWriter&) {}, read}});
  if (!of_items) refuse_changed_table();

  Measures measures{by_bucket.extract(by_bucket.begin()).mapped(), std::move(*of_items)};
  for (const auto& [bucket, sums] : by_bucket) measures.sums += sums;
  TableDesign table{measured_design(names, measures), std::move(measures.items.roles)};
  if (const char* flaw = table.design.flaw(items.size())) ByteReader({}, kAnswerFormat.type).reject(flaw);
  passes.set_design(table.design);
  return table;
}

Reply reply_with_measures(const Chunk& chunk) {
  require_every_trait(chunk.summary);
  Measures measures = measure_attributes(chunk.summary);
  if (!measures.items.roles.empty()) measures.items.roles = chunk.to_table_order(measures.items.roles);
  for (std::vector<ValueRange>& ranges : measures.items.ranges) {
    if (!ranges.empty()) ranges = chunk.to_table_order(ranges);
  }
  return [measures = std::move(measures)](ByteWriter& out) {
    for (const NumberSums& sums : measures.sums.features) out.put(sums);
    for (const MeanAndSquares& sums : measures.sums.traits) out.put(sums);
    out.put_array(measures.items.roles);
    for (const std::vector<ValueRange>& ranges : measures.items.ranges) out.put_array(ranges);
  };
}

}  // namespace mmnl
