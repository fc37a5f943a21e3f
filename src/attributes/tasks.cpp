#include "attributes/tasks.h"

#include <atomic>

#include "base/threads.h"
#include "summary/canonical.h"
#include "summary/row_sorter.h"
#include "summary/stored_attributes.h"

namespace mmnl {
namespace {

// The numbers of the items and the features in a summary that holds those marked as used.
struct TaskNumbering {
  SortedIds items;  // a NULL item has the last code
  SortedFeatures features;
};

// Marks that any thread may set.
struct UsedInTasks {
  std::vector<char> items;
  std::vector<char> features;

  static void mark(std::vector<char>& marks, size_t code) {
    const std::atomic_ref own(marks[code]);
    if (own.load(std::memory_order_relaxed) == 0) own.store(1, std::memory_order_relaxed);
  }
  bool operator==(const UsedInTasks&) const = default;
};

// Turns the alternatives of one task after another into rows.
class TaskBuilder {
 public:
  TaskBuilder(const AlternativeLog& log, const TaskNumbering& numbering, UsedInTasks& used)
      : log_(log), numbering_(numbering), used_(used), values_(log.numbers() + log.levels()) {
    if (values_ == 0) return;
    const std::vector<Word>& features = numbering.features.numbers;
    layout_ = {std::span(features).first(log.numbers()), log.levels(), features.data(),
               features[log.numbers()]};
  }

  Tally tally;
  std::vector<Item> repeated;  // an item for each row that named it again

  // Appends the row of the task that these runs make up, unless it is skipped.
  void build(std::span<const Keyed> runs, Buffer<Word>& words) {
    if (!gather(runs)) return;
    const size_t given = alternatives_.size();
    const size_t earlier_repeats = repeated.size();
    put_in_order();
    places_.resize(alternatives_.size());
    outcomes_.resize(alternatives_.size());
    for (size_t place = 0; place < places_.size(); ++place) {
      places_[place] = static_cast<Code>(place);
      outcomes_[place] = alternatives_[place].row[AlternativeLog::kOutcome];
    }
    builder_.rated_list(places_, outcomes_);
    if (Tally unused; !builder_.count(unused)) {
      tally.skipped_nothing_to_compare += given;
      repeated.resize(earlier_repeats);
      return;
    }
    tally.used += given;
    tally.mended = tally.mended_repeated_items = repeated.size();
    write(builder_.row(), words);
  }

 private:
  struct Alternative {
    const double* row;
    const double* values;  // null for (none)
    Code item;
  };

  bool gather(std::span<const Keyed> runs) {
    size_t size = 0;
    for (const Keyed& run : runs) size += log_.end_of_run(run.index) - log_.runs()[run.index].index;
    check_row_size(size);
    pacer_.advance(size * (1 + values_));
    alternatives_.clear();
    for (const Keyed& run : runs) {
      for (size_t index = log_.runs()[run.index].index; index < log_.end_of_run(run.index); ++index) {
        const double* row = log_[index];
        const double* values = row + AlternativeLog::kValues;
        size_t nulls = 0;
        for (const double value : std::span(values, values_)) nulls += std::isnan(value) ? 1 : 0;
        if (nulls > 0 && nulls < values_) {
          tally.skipped_null += size;
          return false;
        }
        const auto item = static_cast<Code>(
            std::min<double>(row[AlternativeLog::kItem], static_cast<double>(log_.items.size())));
        alternatives_.push_back({row, nulls > 0 ? nullptr : values, item});
      }
    }
    return true;
  }

  [[nodiscard]] Item number_of(const Alternative& alternative) const {
    return numbering_.items.numbers[alternative.item];
  }

  // By what they are, so that their order of arrival leaves no trace.
  [[nodiscard]] bool precedes(const Alternative& a, const Alternative& b) const {
    if (a.item != b.item) return number_of(a) < number_of(b);
    if (a.values == nullptr || b.values == nullptr) return a.values != nullptr;
    for (size_t index = 0; index < values_; ++index) {
      if (a.values[index] == b.values[index]) continue;
      if (index < log_.numbers()) return a.values[index] < b.values[index];
      return layout_.level_features[static_cast<size_t>(a.values[index])] <
             layout_.level_features[static_cast<size_t>(b.values[index])];
    }
    return a.row[AlternativeLog::kOutcome] > b.row[AlternativeLog::kOutcome];
  }

  // Without attributes, an item that stands twice keeps its better outcome.
  void put_in_order() {
    sort_polling(alternatives_.begin(), alternatives_.end(),
                 [this](const Alternative& a, const Alternative& b) { return precedes(a, b); });
    if (values_ > 0) return;
    size_t kept = 0;
    for (const Alternative& alternative : alternatives_) {
      if (kept > 0 && alternatives_[kept - 1].item == alternative.item) {
        repeated.push_back(number_of(alternative));
      } else {
        alternatives_[kept++] = alternative;
      }
    }
    alternatives_.resize(kept);
  }

  // `answer` lists places among the alternatives.
  void write(Row answer, Buffer<Word>& words) {
    const size_t start = words.size();
    words.resize(start + answer.length() + layout_.most_words(answer.size()));
    Word* row = &words[start];
    write_row(answer, 1, row);
    sort_unordered_items(row);
    placed_.clear();
    for (Word& place : std::span(row + 1, answer.size())) {
      const Alternative& alternative = alternatives_[place];
      placed_.push_back(alternative.values);
      place = number_of(alternative);
      mark(alternative);
    }
    if (values_ > 0) append_attributes(row, layout_, placed_);
    words.resize(start + Row(row).length());
  }

  void mark(const Alternative& alternative) {
    UsedInTasks::mark(used_.items, alternative.item);
    if (alternative.values == nullptr) return UsedInTasks::mark(used_.features, log_.numbers());
    for (size_t index = log_.numbers(); index < values_; ++index)
      UsedInTasks::mark(used_.features, static_cast<size_t>(alternative.values[index]));
  }

  const AlternativeLog& log_;
  const TaskNumbering& numbering_;
  UsedInTasks& used_;
  size_t values_;
  ValueLayout layout_;
  RowBuilder builder_;
  Pacer pacer_;
  std::vector<Alternative> alternatives_;
  std::vector<Code> places_;
  std::vector<double> outcomes_;
  std::vector<const double*> placed_;
};

Code respondent_of(const Keyed& run) { return static_cast<Code>(run.key >> 32); }

// The runs by the number of their respondent, anonymous ones last, and then by task.
Buffer<Keyed> sorted_runs(const AlternativeLog& log, const SortedIds& respondents) {
  Buffer<Keyed> runs(log.runs().size());
  for (uint32_t index = 0; index < runs.size(); ++index) {
    poll_at(index);
    const Keyed& run = log.runs()[index];
    const Code code = respondent_of(run);
    const uint64_t number = code == kNullCode ? respondents.names.size() : respondents.numbers[code];
    runs[index] = {number << 32 | static_cast<Code>(run.key), index};
  }
  sort_by_key(runs);
  return runs;
}

// The rows of some whole respondents, or of some whole anonymous tasks.
struct TaskPiece {
  std::span<Keyed> runs;
  Buffer<Word> words;
  std::vector<std::pair<Code, size_t>> persons;  // each one's number, and where their rows end
  Tally tally;
  std::vector<Item> repeated;
};

void build_piece(TaskPiece& piece, TaskBuilder builder, size_t items, size_t named) {
  RowSorter sorter(items);
  piece.words.clear();
  piece.persons.clear();
  size_t start = 0;
  for_each_run(piece.runs, [&](std::span<Keyed> task) {
    builder.build(task, piece.words);
    const Code person = respondent_of(task[0]);
    const Keyed* next = task.data() + task.size();
    const bool goes_on = next != piece.runs.data() + piece.runs.size() && respondent_of(*next) == person;
    if (goes_on || person == named || piece.words.size() == start) return;
    start = sorter.sort(std::span(piece.words).subspan(start), &piece.words[start]) - piece.words.data();
    piece.words.resize(start);
    piece.persons.emplace_back(person, start);
  });
  piece.tally = builder.tally;
  piece.repeated = std::move(builder.repeated);
}

// Takes about kRuns from the front.
std::span<Keyed> take_piece(std::span<Keyed>& runs, size_t named) {
  constexpr size_t kRuns = 1024;
  size_t size = std::min(kRuns, runs.size());
  const auto unit = [&](const Keyed& run) {
    return respondent_of(run) == named ? run.key : run.key >> 32 << 32;
  };
  while (size < runs.size() && unit(runs[size]) == unit(runs[size - 1])) ++size;
  return std::exchange(runs, runs.subspan(size)).first(size);
}

void add_piece(const TaskPiece& piece, const Names& respondents, Summary& summary) {
  Panel& panel = summary.panel;
  const size_t offset = panel.words.size();
  panel.words.resize(offset + piece.words.size());
  copy_polling(reinterpret_cast<char*>(panel.words.data() + offset),
               reinterpret_cast<const char*>(piece.words.data()), piece.words.size() * sizeof(Word));
  for (const auto& [person, end] : piece.persons) {
    summary.respondents.push_back(respondents[person]);
    panel.starts.push_back(static_cast<uint32_t>(offset + end));
    panel.weights.push_back(1);
    ++panel.named;
  }
  summary.tally += piece.tally;
  if (!piece.repeated.empty()) summary.repeats.resize(panel.items);
  for (const Item item : piece.repeated) ++summary.repeats[item];
}

// The rows after the named respondents' become one person for each pattern.
void add_anonymous_tasks(Panel& panel) {
  Word* place = panel.words.data() + panel.starts.back();
  const Word* end = RowSorter(panel.items).sort({place, panel.words.data() + panel.words.size()}, place);
  for (const Word* next = place; next != end;) {
    poll_at(panel.persons());
    const Row row(next);
    next += row.length();
    panel.weights.push_back(row.times());
    place = write_row(row, 1, place);
    panel.starts.push_back(static_cast<uint32_t>(place - panel.words.data()));
  }
  panel.words.resize(panel.starts.back());
}

size_t most_task_words(const AlternativeLog& log, std::span<Keyed> runs) {
  size_t tasks = 0;
  for_each_run(runs, [&](std::span<Keyed> /*task*/) { ++tasks; });
  const size_t words = tasks * (4 + 3 * log.numbers()) + log.size() * (3 + log.numbers() + log.levels());
  check_summary_words(words);
  return words;
}

Summary build_tasks(const AlternativeLog& log, std::span<Keyed> runs, const Names& respondents,
                    const TaskNumbering& numbering, UsedInTasks& used) {
  Summary summary;
  summary.items = numbering.items.names;
  summary.design.features = numbering.features.features;
  summary.tally = log.tally;
  summary.null_values += log.null_values;
  summary.panel.items = summary.items.size();
  const size_t words = most_task_words(log, runs);
  require_memory(static_cast<double>(words * sizeof(Word)), "sorting the alternatives into tasks");
  summary.panel.words.reserve(words);

  // A batch of pieces is built while the one before is added, and their memory serves again.
  constexpr size_t kBatch = 16;
  std::vector<TaskPiece> building(kBatch);
  std::vector<TaskPiece> adding(kBatch);
  for (size_t built = 0; !runs.empty() || built > 0; building.swap(adding)) {
    const size_t to_add = std::exchange(built, 0);
    for (; built < kBatch && !runs.empty(); ++built)
      building[built].runs = take_piece(runs, respondents.size());
    parallel_for(1 + built, [&](size_t job) {
      if (job > 0)
        return build_piece(building[job - 1], {log, numbering, used}, summary.items.size(),
                           respondents.size());
      for (const TaskPiece& piece : std::span(adding).first(to_add)) add_piece(piece, respondents, summary);
    });
  }
  add_anonymous_tasks(summary.panel);
  if (summary.panel.persons() > 0) std::fill_n(used.features.begin(), log.numbers(), 1);
  return summary;
}

// All that the log names, whether or not its task will be skipped.
UsedInTasks named_in_log(const AlternativeLog& log) {
  UsedInTasks named{std::vector<char>(log.items.size() + 1, 1), std::vector<char>(log.features.size(), 1)};
  named.items.back() = log.has_null_items() ? 1 : 0;
  if (!named.features.empty()) named.features[log.numbers()] = log.has_nones() ? 1 : 0;
  return named;
}

}  // namespace

Summary summarise_tasks(const AlternativeLog& log) {
  require_memory(
      static_cast<double>(2 * log.runs().size_bytes() + 50 * (log.items.size() + log.respondents.size())),
      "sorting the alternatives into tasks");
  const SortedIds respondents = sort_ids(log.respondents.texts(), {});
  Buffer<Keyed> runs = sorted_runs(log, respondents);
  Names items = log.items.texts();
  items.push_back(kNullItem);
  // It takes a second round if skipped tasks alone named some item or level.
  for (UsedInTasks kept = named_in_log(log);;) {
    const TaskNumbering numbering{sort_ids(items, kept.items), log.features.sorted(kept.features)};
    UsedInTasks used{std::vector<char>(kept.items.size()), std::vector<char>(kept.features.size())};
    Summary summary = build_tasks(log, runs, respondents.names, numbering, used);
    if (used == kept) return summary;
    kept = std::move(used);
  }
}

}  // namespace mmnl
