#pragma once

#include <memory_resource>

#include "summary/canonical.h"
#include "summary/exact_sum.h"
#include "summary/id_table.h"
#include "summary/pair_counts.h"
#include "summary/row_log.h"
#include "summary/summary.h"

namespace mmnl {

// An aggregate's working state. Named respondents' rows are logged as they come, and grouped only at the end.
// Anonymous duplicates collapse on arrival. All memory comes from one resource.
class Accumulator {
 public:
  explicit Accumulator(std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : items(memory),
        respondents(memory),
        features("attribute", memory),
        traits(memory),
        null_values(memory),
        named_rows_(memory),
        survey_weights_(memory),
        patterns_(memory),
        pattern_counts_(memory),
        pattern_queue_(memory),
        pair_counts_(memory),
        scratch_(memory) {}

  IdTable items;
  IdTable respondents;
  FeatureTable features;  // only those of rows that were added
  TraitLog traits;
  NullValues null_values;
  Tally tally;
  // Rows were left out that the tally does not count as skipped. finish() drops the items that only they
  // named.
  bool has_left_out_rows = false;

  // Takes a row over codes of `items`, with positive `times`. A respondent of kNullCode is anonymous.
  void add(Code respondent, Row row, double times) {
    if (respondent == kNullCode) return add_anonymous(row, times);
    *add_named(row, times) = respondent;
  }

  // Returns the place for the respondent's code, which `respondents` may fill in later.
  Code* add_named(Row row, double times) {
    pace(row.size());
    if (row.header() == Row::kPairHeader && times == 1) {  // the commonest row
      Word* place = room_in_log(4);
      place[1] = Row::kPairHeader;
      place[2] = row.items()[0];
      place[3] = row.items()[1];
      named_rows_.commit(place + 4);
      return place;
    }
    has_ratings_ |= row.form() == Form::rating;
    Word* place = room_in_log(3 + row.pattern_length());
    named_rows_.commit(write_row(row, times, place + 1));
    return place;
  }

  // Takes all the rows behind a summary, each `times` as often.
  void merge(const Summary& summary, double times);

  // Throws if the respondent already has another one.
  void set_survey_weight(Code respondent, double weight);

  // The state as it passes between parallel workers. It is never stored.
  void write(ByteWriter& out);
  void absorb(Bytes state);

  // Puts everything in canonical order. More rows may be added afterwards.
  [[nodiscard]] Summary finish();

 private:
  // Now and then, polls and refuses what finish() would, so that the refusal does not wait for the last row.
  void pace(size_t entries) {
    if ((unchecked_entries_ += entries) > 1 << 15) [[unlikely]]
      check_so_far();
  }
  void check_so_far();

  Word* room_in_log(size_t words) {
    if (!named_rows_.has_room(words)) [[unlikely]] {
      respondents.settle();
      named_rows_.make_room(words);
    }
    return named_rows_.end();
  }
  [[nodiscard]] Arrivals arrivals() const;

  void add_anonymous(Row row, double times) {
    pace(row.size());
    if (times != 1 || !pair_counts_.add(row)) add_pattern(row, times, 1);
  }
  void add_pattern(Row row, double times, uint32_t copies);
  void count_pattern(size_t length, const ExactSum& count);
  void add_count(size_t number, std::string_view pattern, const ExactSum& count);
  void settle();

  RowLog named_rows_;                        // a respondent's code, then a row
  std::pmr::vector<double> survey_weights_;  // by code, and only in merges
  Interner patterns_;                        // a row, then the band of its count
  std::pmr::vector<ExactSum> pattern_counts_;
  InternQueue<ExactSum> pattern_queue_;
  PairCounts pair_counts_;
  std::pmr::vector<Word> scratch_;
  size_t pattern_words_ = 0;
  size_t unchecked_entries_ = 0;
  bool has_ratings_ = false;
};

// Brings rows of a stored summary into an accumulator, with their features and their respondents' traits.
class Importer {
 public:
  Importer(const Summary& source, Accumulator& rows)
      : source_(source),
        rows_(rows),
        features_(source.design.features.size(), kNullCode),
        traits_(attributes_of(source.design.traits)) {}

  // Returns their code, which is kNullCode for an anonymous person.
  Code add_person(size_t person, double weight);
  // `items` are the codes of the source's, or null if they are its numbers.
  void add_row(Code respondent, Row row, const Code* items, double times);

 private:
  const Summary& source_;
  Accumulator& rows_;
  std::vector<Code> features_;
  std::vector<Attribute> traits_;
  std::vector<Word> words_;
};

}  // namespace mmnl
