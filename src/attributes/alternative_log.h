#pragma once

#include "attributes/named_value.h"
#include "base/sort.h"
#include "summary/feature_table.h"
#include "summary/null_values.h"

namespace mmnl {

// The working state of mmnl_alternatives: its rows in order of arrival. Any task may get another row until
// the end, so the values wait as doubles. All memory comes from one resource.
class AlternativeLog {
 public:
  // An alternative is this many doubles, and then its values as a ValueLayout has them. NaN stands for NULL.
  enum Field : size_t { kItem, kOutcome, kValues };

  explicit AlternativeLog(std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : items(memory),
        respondents(memory),
        tasks(memory),
        features("attribute", memory),
        null_values(memory),
        columns_(memory),
        runs_(memory),
        blocks_(memory) {}

  IdTable items;
  IdTable respondents;
  IdTable tasks;
  FeatureTable features;  // the numbers, then (none), then the levels
  NullValues null_values;
  Tally tally;  // of the rows that were not added

  // Says what the values of every row are. Throws if it was told otherwise before.
  void declare(NamedValues values);
  // The respondent and the item may be kNullCode.
  void add(Code respondent, Code task, Code item, double outcome, NamedValues values);

  // The state as it passes between parallel workers.
  void write(ByteWriter& out) const;
  void absorb(Bytes state);

  [[nodiscard]] size_t numbers() const { return numbers_; }
  [[nodiscard]] size_t levels() const { return columns_.size() - numbers_; }
  [[nodiscard]] bool has_null_items() const { return has_null_items_; }
  [[nodiscard]] bool has_nones() const { return has_nones_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] const double* operator[](size_t index) const {
    return &blocks_[index / kBlockSize][index % kBlockSize * width()];
  }

  // Each stretch of rows of one task: the respondent's code above the task's, and the first row.
  [[nodiscard]] std::span<const Keyed> runs() const { return runs_; }
  [[nodiscard]] size_t end_of_run(size_t run) const {
    return run + 1 < runs_.size() ? runs_[run + 1].index : size_;
  }

 private:
  static constexpr size_t kBlockSize = size_t{1} << 17;

  struct Column {
    std::pmr::string name;
    bool is_text;
    uint32_t place;  // among the values
  };

  [[nodiscard]] size_t width() const { return kValues + columns_.size(); }
  void continue_task(Code respondent, Code task);
  double* append();
  void make_room();

  std::pmr::vector<Column> columns_;
  size_t numbers_ = 0;
  std::pmr::vector<Keyed> runs_;
  std::pmr::vector<std::pmr::vector<double>> blocks_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  bool has_null_items_ = false;
  bool has_nones_ = false;
};

}  // namespace mmnl
