#include "chunks/table_sample.h"

#include <limits>
#include <numeric>

#include "base/host.h"
#include "base/limits.h"
#include "base/random.h"
#include "summary/sampling.h"
#include "summary/summary_format.h"

namespace mmnl {
namespace {

// Builds a summary of some of another's rows.
class Excerpt {
 public:
  explicit Excerpt(const Summary& source) : source_(source), codes_(source.items.size(), kNullCode) {}

  // Past `longest` words, it keeps rows at even steps.
  void add_person(size_t person, double weight, size_t longest) {
    const Panel& panel = source_.panel;
    const bool named = person < panel.named;
    const Code respondent = importer_.add_person(person, weight);
    const double share = static_cast<double>(longest) / static_cast<double>(panel.words_of(person).size());
    double due = 0;
    size_t seen = 0;
    for (const Row row : panel.rows_of(person)) {
      poll_at(seen++);
      if ((due -= std::min(1.0, share)) >= 0) continue;
      due += 1;
      for (const Item item : row.items()) {
        if (codes_[item] == kNullCode) codes_[item] = rows_.items.code_of(source_.items[item]);
      }
      importer_.add_row(respondent, row, codes_.data(), named ? row.times() : weight);
    }
  }

  [[nodiscard]] Summary finish() { return rows_.finish(); }

 private:
  const Summary& source_;
  std::vector<Code> codes_;
  Accumulator rows_;
  Importer importer_{source_, rows_};
};

Summary draw_from_chunk(const Chunk& chunk, const SamplePlan& plan) {
  Random random = random_stream(plan.seed, chunk.digest[0]);
  const std::vector<double> weights = draw_sample(chunk.summary.panel.weights, plan.fraction, random);
  Excerpt excerpt(chunk.summary);
  for (size_t person = 0; person < weights.size(); ++person) {
    if (weights[person] > 0) excerpt.add_person(person, std::min(weights[person], kMaxTimes), plan.longest);
  }
  return excerpt.finish();
}

}  // namespace

size_t longest_sampled_history() { return 4096; }

SamplePlan plan_sample(const Inventory& inventory, size_t components, double scale, uint64_t seed,
                       size_t most_words) {
  // About what the search would draw for itself, from rows in memory.
  constexpr double kFewestWords = 150'000;
  constexpr double kWordsPerUtility = 150;
  constexpr double kPersonsPerComponent = 500;
  const Inventory::Sizes& sizes = inventory.sizes;
  const auto words = static_cast<double>(std::max<uint64_t>(1, sizes.thinned_words));
  const double wanted =
      scale * std::max({kFewestWords / words,
                        kWordsPerUtility * static_cast<double>(inventory.items.size() * components) / words,
                        kPersonsPerComponent * static_cast<double>(components) /
                            static_cast<double>(std::max<uint64_t>(1, sizes.persons))});
  // On thin data a fit stops furthest from the top. From all the rows it takes the path that mmnl_fit takes.
  constexpr size_t kThinWordsPerUtility = 1500;
  const bool is_thin = sizes.words < kThinWordsPerUtility * inventory.items.size() * components;
  if ((wanted > 0.5 || is_thin) && sizes.words <= most_words) return {};
  const double fraction = std::min({wanted, static_cast<double>(most_words) / words, 1.0});
  return {fraction, inventory.longest, seed};
}

TableSample::TableSample(const Inventory& inventory, const SamplePlan& plan)
    : inventory_(inventory), plan_(plan) {
  for (size_t item = 0; item < inventory.items.size(); ++item) {
    poll_at(item);
    rows_.items.code_of(inventory.items[item]);
  }
}

Question TableSample::question() {
  const auto read = [this](ByteReader& in, std::string_view /*bucket*/) {
    Summary part = verify_summary(in.take(in.get<uint64_t>()));
    part.tally = {};  // with none skipped, the accumulator keeps the items that no row has
    rows_.merge(part, 1);
    in.require(!part.has_ratings && rows_.items.size() == inventory_.items.size(),
               "its sample is not of this table");
  };
  return {Topic::sample, [this](ByteWriter& out) { out.put(plan_); }, read};
}

Summary TableSample::finish() {
  Summary summary = rows_.finish();
  summary.null_values = inventory_.null_values;
  inventory_.measured.standardise(summary);
  return summary;
}

Reply reply_with_sample(const Chunk& chunk, ByteReader& terms) {
  const auto plan = terms.get<SamplePlan>();
  terms.require(plan.fraction > 0 && plan.fraction <= 1 && plan.longest > 0,
                "its sample's size is out of range");
  std::string bytes;
  plan.is_whole() ? write_summary(chunk.summary, allocate_in(bytes))
                  : write_summary(draw_from_chunk(chunk, plan), allocate_in(bytes));
  return [bytes = std::move(bytes)](ByteWriter& out) { out.put_array(bytes); };
}

}  // namespace mmnl
