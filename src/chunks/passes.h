#pragma once

#include <optional>
#include <string>

#include "base/envelope.h"
#include "base/names.h"
#include "chunks/chunk_table.h"
#include "summary/design.h"

namespace mmnl {

// A request is the table's items and design, then questions: each a topic and its terms. An answer is the
// chunk's digest, then a reply to each. Neither is ever stored, and neither is trusted.
inline constexpr Format kRequestFormat{"mmnl_pass request", {'M', 'N', 'L', 'Q'}, 1};
inline constexpr Format kAnswerFormat{"mmnl_pass answer", {'M', 'N', 'L', 'A'}, 1};

enum class Topic : uint8_t { inventory, counts, sample, statistics, respondent_hashes, suspects, measures };

struct Question {
  Topic topic;
  std::function<void(ByteWriter&)> write_terms;
  std::function<void(ByteReader&, std::string_view bucket)> read_reply;
};

// Puts questions to every chunk of a table, and sees that the chunks stay the same from pass to pass.
class Passes {
 public:
  explicit Passes(ChunkTable& table) : table_(table) {}

  // One pass. `purpose` is for the progress report.
  void ask(std::string_view purpose, const Names& items, std::initializer_list<Question> questions);

  // For every later request that has items.
  void set_design(Design design) { design_ = std::move(design); }

  [[nodiscard]] size_t chunks() const { return first_ ? first_->chunks : 0; }

 private:
  struct Fingerprint {
    size_t chunks = 0;
    uint64_t digests = 0;  // summed
    bool operator==(const Fingerprint&) const = default;
  };

  ChunkTable& table_;
  Design design_;
  std::optional<Fingerprint> first_;
  size_t count_ = 0;
};

inline Allocate allocate_in(std::string& bytes) {
  return [&bytes](size_t size) {
    bytes.resize(size);
    return bytes.data();
  };
}

// An array that must have this length.
template <class Values>
Values get_sized(ByteReader& in, size_t size) {
  Values values;
  in.get_array(values);
  in.require(values.size() == size, "an array has the wrong length");
  return values;
}

}  // namespace mmnl
