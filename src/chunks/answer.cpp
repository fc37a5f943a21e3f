#include "chunks/answer.h"

#include "base/limits.h"
#include "chunks/inventory.h"
#include "chunks/split_respondents.h"
#include "chunks/table_counts.h"
#include "chunks/table_likelihood.h"
#include "chunks/table_sample.h"

namespace mmnl {
namespace {

Reply reply_to_question(const Chunk& chunk, ByteReader& in) {
  switch (in.get<Topic>()) {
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
  }
  in.reject("it has an unknown question");
}

}  // namespace

void answer_request(Bytes stored_summary, Bytes request, Buffer<Word>& spare, const Allocate& allocate) {
  verify_seal(kRequestFormat, request);
  ByteReader in = unseal(kRequestFormat, request);
  const Names items = Names::read(in);
  in.require(items.size() <= kMaxItems, "it has too many items");
  Chunk chunk(stored_summary, items, std::move(spare));
  std::vector<Reply> replies(in.get<uint8_t>());
  for (Reply& reply : replies) reply = reply_to_question(chunk, in);
  in.require_end();
  const auto write = [&](ByteWriter& out) {
    out.put(chunk.digest);
    for (const Reply& reply : replies) reply(out);
  };
  seal(kAnswerFormat, write, allocate);
  spare = std::move(chunk.summary.panel.words);
}

}  // namespace mmnl
