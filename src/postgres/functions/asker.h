#pragma once

#include "base/limits.h"
#include "postgres/functions/model_cache.h"
#include "postgres/glue/ids.h"

namespace mmnl::pg {

// The items of one or two ids.
template <class... Datums>
auto find_items(const Predictor& predictor, const IdReader& reader, Datums... ids) {
  const ItemIndex& index = predictor.index();
  return reader.kind() == IdKind::integer ? index.find(reader.integer(ids)...)
                                          : index.find(reader.text(ids)...);
}

// A model, and who is asking it: a membership, or for NULL the whole population.
class Asker {
 public:
  Asker(Datum model, NullableDatum membership)  // NOLINT(*-member-init): too large to clear on every row
      : predictor_(cached_predictor(model)), person_(predictor_->population()) {
    if (membership.isnull) return;
    const ArrayEntries& entries = entries_.emplace(membership.value, "membership");
    if (entries.has_nulls()) [[unlikely]]
      refuse_nulls(entries);
    const std::span whole(reinterpret_cast<const double*>(entries.data()), entries.size());
    const auto components = static_cast<size_t>(std::ranges::find_if(whole, is_model_mark) - whole.begin());
    require_membership_length(components, predictor_->components());
    std::copy_n(whole.begin(), components, given_.begin());
    normalise_membership({given_.data(), components});
    person_.membership = {given_.data(), components};
    if (whole.size() > components && predictor_->has_mark(whole[components]))
      person_.personal = whole.subspan(components);
  }
  Asker(const Asker&) = delete;
  Asker& operator=(const Asker&) = delete;

  [[nodiscard]] const Predictor& predictor() const { return *predictor_; }
  [[nodiscard]] const Person& person() const { return person_; }

  template <class... Datums>
  [[nodiscard]] auto find(const IdReader& reader, Datums... ids) const {
    return find_items(*predictor_, reader, ids...);
  }

 private:
  static void refuse_nulls(const ArrayEntries& entries) {
    entries.for_each(sizeof(double), TYPALIGN_DOUBLE, [](size_t index, const char* entry) {
      if (entry != nullptr) return;
      throw Error(Fault::null_value, concat("membership holds NULL for component ", index + 1),
                  "Give each component a probability, which may be 0.");
    });
  }

  std::shared_ptr<const Predictor> predictor_;
  std::optional<ArrayEntries> entries_;
  Person person_;
  std::array<double, kMaxComponents> given_;
};

}  // namespace mmnl::pg
