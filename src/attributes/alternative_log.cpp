#include "attributes/alternative_log.h"

#include "base/limits.h"

namespace mmnl {

void AlternativeLog::declare(NamedValues values) {
  if (columns_.empty() && !values.empty()) {
    for (const NamedValue& value : values) {
      columns_.push_back({std::pmr::string(value.name, columns_.get_allocator()), value.is_text, 0});
      if (!value.is_text) columns_.back().place = features.code_of(value.name);
    }
    auto place = static_cast<uint32_t>(numbers_ = features.size());
    for (Column& column : columns_) column.place = column.is_text ? place++ : column.place;
    features.code_of(kNoneName);
  }
  for (size_t index = 0; index < values.size(); ++index) {
    const std::string_view name = columns_[index].name;
    if (values[index].name == name && values[index].is_text == columns_[index].is_text) continue;
    throw Error(
        Fault::invalid_value,
        concat("the attributes' names differ between rows: ", quoted_id(std::min(name, values[index].name)),
               " and ", quoted_id(std::max(name, values[index].name))),
        "Each name is a constant that comes before its value, as in 'price', price.");
  }
}

inline void AlternativeLog::continue_task(Code respondent, Code task) {
  const uint64_t key = uint64_t{respondent} << 32 | task;
  if (runs_.empty() || runs_.back().key != key) runs_.push_back({key, static_cast<uint32_t>(size_)});
}

inline double* AlternativeLog::append() {
  if (size_ == capacity_) [[unlikely]]
    make_room();
  return &blocks_.back()[size_++ % kBlockSize * width()];
}

// The first block grows as a vector does. Later ones are reserved whole, and cleared a little at a time, so
// that the rows find them in the cache.
void AlternativeLog::make_room() {
  poll();
  if (size_ >= UINT32_MAX / 8 || items.size() > kMaxItems) {
    throw Error(Fault::limit, "too many alternatives or items for one summary",
                "Keep a summary for each bucket of respondents, and fit them with mmnl_fit_table.");
  }
  if (size_ % kBlockSize == 0) blocks_.emplace_back().reserve(size_ == 0 ? 0 : kBlockSize * width());
  const size_t rows = std::clamp<size_t>(size_, 4, 256);
  blocks_.back().resize(blocks_.back().size() + rows * width());
  capacity_ += rows;
}

void AlternativeLog::add(Code respondent, Code task, Code item, double outcome, NamedValues values) {
  if (!std::isfinite(outcome)) {
    throw Error(Fault::out_of_range, concat("outcome must be a finite number, not ", number_text(outcome)),
                "Use NULL for a missing outcome.");
  }
  continue_task(respondent, task);
  double* row = append();
  row[kItem] = item;
  row[kOutcome] = outcome;
  has_null_items_ |= item == kNullCode;
  size_t nulls = 0;
  for (size_t index = 0; index < values.size(); ++index) {
    const NamedValue& value = values[index];
    double& own = row[kValues + columns_[index].place];
    if (value.is_null) [[unlikely]] {
      own = std::nan("");
      ++nulls;
    } else {
      own = value.is_text ? features.code_of(value.name, value.text) : value.number;
    }
  }
  if (nulls == 0) return;
  if (nulls == values.size()) {
    has_nones_ = true;
    return;
  }
  for (const NamedValue& value : values) {
    if (value.is_null) null_values.count(value.name, 1);
  }
}

void AlternativeLog::write(ByteWriter& out) const {
  out.put(tally);
  out.put(has_null_items_);
  out.put(has_nones_);
  null_values.write(out);
  out.put<uint64_t>(columns_.size());
  for (const Column& column : columns_) {
    out.put_array(column.name);
    out.put(column.is_text);
  }
  features.write(out);
  for (const IdTable* ids : {&items, &respondents, &tasks}) ids->write(out);
  out.put<uint64_t>(runs_.size());
  for (size_t run = 0; run < runs_.size(); ++run) {
    poll_at(run);
    out.put(runs_[run].key);
    out.put(static_cast<uint32_t>(end_of_run(run) - runs_[run].index));
  }
  for (size_t first = 0; first < size_; first += kBlockSize)
    out.put_bytes((*this)[first], std::min(kBlockSize, size_ - first) * width() * sizeof(double));
}

void AlternativeLog::absorb(Bytes state) {
  require_memory(2.0 * static_cast<double>(state.size()), "combining the workers' rows");
  ByteReader in(state, "aggregate state");
  tally += in.get<Tally>();
  has_null_items_ |= in.get<bool>();
  has_nones_ |= in.get<bool>();
  null_values.absorb(in);
  std::vector<NamedValue> columns(in.get<uint64_t>());
  for (NamedValue& column : columns) {
    const Bytes name = in.take(in.get<uint64_t>());
    column.name = {name.data(), name.size()};
    column.is_text = in.get<bool>();
  }
  declare(columns);
  const std::vector<Code> feature_codes = features.absorb(in);
  const std::vector<Code> item_codes = items.absorb(in);
  const std::vector<Code> respondent_codes = respondents.absorb(in);
  const std::vector<Code> task_codes = tasks.absorb(in);
  const auto recoded = [](const std::vector<Code>& codes, auto code) {
    return code == kNullCode ? kNullCode : codes[static_cast<size_t>(code)];
  };

  const auto count = in.get<uint64_t>();
  ByteReader runs(in.take(count, sizeof(uint64_t) + sizeof(uint32_t)), "aggregate state");
  for (size_t run = 0; run < count; ++run) {
    const auto key = runs.get<uint64_t>();
    continue_task(recoded(respondent_codes, key >> 32), task_codes[static_cast<Code>(key)]);
    for (auto left = runs.get<uint32_t>(); left > 0; --left) {
      const std::span row(append(), width());
      std::memcpy(row.data(), in.take(row.size_bytes()).data(), row.size_bytes());
      row[kItem] = recoded(item_codes, row[kItem]);
      for (double& level : row.last(levels()))
        level = std::isnan(level) ? level : recoded(feature_codes, level);
    }
  }
}

}  // namespace mmnl
