#include "chunks/answer.h"

#include "attributes/standardise.h"
#include "base/limits.h"
#include "chunks/inventory.h"
#include "chunks/split_respondents.h"
#include "chunks/table_counts.h"
#include "chunks/table_design.h"
#include "chunks/table_likelihood.h"
#include "chunks/table_sample.h"

namespace mmnl {
namespace {

void standardise_chunk(Chunk& chunk, Design design) {
  for (ItemAttribute& own : design.item_attributes) own.values = chunk.to_panel_order(own.values);
  standardise_by(std::move(design), chunk.summary);
}

Reply reply_to_question(Topic topic, const Chunk& chunk, ByteReader& in) {
  switch (topic) {
    case Topic::inventory:
      return reply_with_inventory(chunk, in);
    case Topic::counts:
      return reply_with_counts(chunk);
    case Topic::sample:
      return reply_with_sample(chunk, in);
    case Topic::statistics:
      return reply_with_statistics(chunk, in);
    case Topic::respondent_hashes:
      return reply_with_respondent_hashes(chunk, in);
    case Topic::suspects:
      return reply_with_suspects(chunk, in);
    case Topic::measures:
      return reply_with_measures(chunk);
  }
  in.reject("it has an unknown question");
}

}  // namespace

void answer_request(Bytes stored_summary, Bytes request, Buffer<Word>& spare, const Allocate& allocate) {
  verify_seal(kRequestFormat, request);
  ByteReader in = unseal(kRequestFormat, request);
  const Names items = Names::read(in);
  in.require(items.size() <= kMaxItems, "it has too many items");
  const Design design = Design::read(in);
  if (const char* flaw = design.flaw(items.size())) in.reject(flaw);
  Chunk chunk(stored_summary, items, std::move(spare));
  if (!design.empty() && !adopt_names(design, chunk.summary)) refuse_changed_table();
  std::vector<Reply> replies(in.get<uint8_t>());
  for (Reply& reply : replies) {
    const auto topic = in.get<Topic>();
    // The other questions are of the rows as they are stored.
    if (topic == Topic::statistics && !chunk.summary.design.empty()) {
      in.require(replies.size() == 1 && !design.empty(),
                 "it asks for statistics with too much or too little");
      standardise_chunk(chunk, design);
    }
    reply = reply_to_question(topic, chunk, in);
  }
  in.require_end();
  const auto write = [&](ByteWriter& out) {
    out.put(chunk.digest);
    for (const Reply& reply : replies) reply(out);
  };
  seal(kAnswerFormat, write, allocate);
  spare = std::move(chunk.summary.panel.words);
}

}  // namespace mmnl
