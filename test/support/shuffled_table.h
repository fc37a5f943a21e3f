#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>

#include "chunks/answer.h"
#include "chunks/passes.h"
#include "summary/summary_format.h"
#include "support/answers.h"

namespace mmnl::test {

// Chunks in memory, which answer in another order every time.
class ShuffledTable final : public ChunkTable {
 public:
  explicit ShuffledTable(uint64_t seed = 0) : random_(seed) {}

  void add(const Summary& chunk) {
    chunks_.emplace_back(std::to_string(chunks_.size()), "");
    write_summary(chunk, allocate_in(chunks_.back().second));
  }

  void pass(Bytes request, const Visit& visit) override {
    requests.emplace_back(request.begin(), request.end());
    std::shuffle(chunks_.begin(), chunks_.end(), random_);
    for (const auto& [bucket, chunk] : chunks_) {
      std::string answer;
      answer_request(chunk, request, spare, allocate_in(answer));
      tamper(answer);
      visit(answer, bucket);
    }
  }
  void append_to_file(Bytes bytes) override { file_.append(bytes.begin(), bytes.end()); }
  void read_from_file(size_t offset, std::span<char> bytes) override {
    if (file_.copy(bytes.data(), bytes.size(), offset) != bytes.size())
      throw std::out_of_range("past the file's end");
  }

  [[nodiscard]] const std::string& some_chunk() const { return chunks_[0].second; }

  Buffer<Word> spare;
  std::vector<std::string> requests;
  std::function<void(std::string&)> tamper = [](std::string&) {};

 private:
  Random random_;
  std::vector<std::pair<std::string, std::string>> chunks_;
  std::string file_;
};

inline void deal_answers(const std::vector<Answer>& answers, int64_t buckets, ShuffledTable& table) {
  std::map<int64_t, std::vector<Answer>> dealt;
  int64_t anonymous = 0;
  for (const Answer& answer : answers)
    dealt[answer.respondent.value_or(anonymous++) % buckets].push_back(answer);
  for (const auto& [bucket, own] : dealt) table.add(summarise(own));
}

}  // namespace mmnl::test
