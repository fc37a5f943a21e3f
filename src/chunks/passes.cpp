#include "chunks/passes.h"

#include "base/host.h"
#include "chunks/chunk.h"

namespace mmnl {

void Passes::ask(std::string_view purpose, const Names& items, std::initializer_list<Question> questions) {
  std::string request;
  const auto write = [&](ByteWriter& out) {
    items.write(out);
    items.empty() ? Design().write(out) : design_.write(out);
    out.put(static_cast<uint8_t>(questions.size()));
    for (const Question& question : questions) {
      out.put(question.topic);
      question.write_terms(out);
    }
  };
  seal(kRequestFormat, write, allocate_in(request));

  const std::string phase = concat("table pass ", ++count_, " (", purpose, ")");
  report_progress(phase);
  Fingerprint seen;
  table_.pass(request, [&](Bytes answer, std::string_view bucket) {
    verify_seal(kAnswerFormat, answer);
    ByteReader in = unseal(kAnswerFormat, answer);
    seen.digests += in.get<Digest>()[0];
    for (const Question& question : questions) question.read_reply(in, bucket);
    in.require_end();
    report_progress(concat(phase, ", chunk ", ++seen.chunks, first_ ? concat(" of ", first_->chunks) : ""));
  });
  if (first_.value_or(seen) != seen) refuse_changed_table();
  first_ = seen;
}

}  // namespace mmnl
