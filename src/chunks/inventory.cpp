#include "chunks/inventory.h"

#include "base/host.h"
#include "summary/accumulator.h"
#include "summary/lookalikes.h"

namespace mmnl {

Inventory take_inventory(Passes& passes, size_t longest) {
  Inventory inventory;
  inventory.longest = longest;
  Accumulator items;
  FeatureTable traits("trait", std::pmr::new_delete_resource());
  std::vector<Residue> residues;
  const auto read = [&](ByteReader& in, std::string_view /*bucket*/) {
    const Names own = Names::read(in);
    items.items.merge(own, read_repeats(in, own.size()));
    const Design names = Design::read(in);
    for (const Feature& feature : names.features) items.features.code_of(feature);
    for (const Feature& trait : names.traits) traits.code_of(trait);
    inventory.null_values.absorb(in);
    inventory.tally += in.get<Tally>();
    inventory.has_blank_respondent |= in.get<uint8_t>() != 0;
    const auto sizes = in.get<Inventory::Sizes>();
    inventory.sizes.respondents += sizes.respondents;
    inventory.sizes.persons += sizes.persons;
    inventory.sizes.words += sizes.words;
    inventory.sizes.thinned_words += sizes.thinned_words;
    if (const auto residue = in.get<Residue>(); sizes.respondents > 0) residues.push_back(residue);
  };
  passes.ask("listing the items", {},
             {{Topic::inventory, [&](ByteWriter& out) { out.put<uint64_t>(longest); }, read}});
  Summary all = items.finish();
  inventory.items = std::move(all.items);
  inventory.measured =
      measure_table(passes, inventory.items, {all.design.features, traits.sorted().features, {}});
  inventory.repeats = std::move(all.repeats);
  inventory.respondents_are_apart = residues_differ(residues);
  return inventory;
}

Reply reply_with_inventory(const Chunk& chunk, ByteReader& terms) {
  const auto longest = terms.get<uint64_t>();
  const Summary& summary = chunk.summary;
  const Panel& panel = summary.panel;
  Inventory::Sizes sizes{.respondents = panel.named, .words = panel.words.size()};
  for (size_t person = 0; person < panel.persons(); ++person) {
    poll_at(person);
    if (panel.weights[person] == 0) continue;
    ++sizes.persons;
    const std::span<const Word> words = panel.words_of(person);
    // Thinning keeps at least one row.
    sizes.thinned_words +=
        words.size() <= longest ? words.size() : std::max<size_t>(longest, Row(words.data()).length());
  }
  return [&summary, sizes, blank = has_blank(summary.respondents),
          residue = residue_of(summary.respondents)](ByteWriter& out) {
    summary.items.write(out);
    out.put_array(summary.repeats);
    summary.design.write(out);
    summary.null_values.write(out);
    out.put(summary.tally);
    out.put<uint8_t>(blank ? 1 : 0);
    out.put(sizes);
    out.put(residue);
  };
}

}  // namespace mmnl
