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
      : predictor_(cached_predictor(model)), membership_(predictor_->population()) {
    if (membership.isnull) return;
    const ArrayEntries entries(membership.value, "membership");
    require_membership_length(entries.size(), predictor_->components());
    entries.for_each(sizeof(double), TYPALIGN_DOUBLE, [&](size_t index, const char* entry) {
      if (entry == nullptr) {
        throw Error(Fault::null_value, concat("membership holds NULL for component ", index + 1),
                    "Give each component a probability, which may be 0.");
      }
      memcpy(&given_[index], entry, sizeof(double));
    });
    normalise_membership({given_.data(), entries.size()});
    membership_ = {given_.data(), entries.size()};
  }
  Asker(const Asker&) = delete;
  Asker& operator=(const Asker&) = delete;

  [[nodiscard]] const Predictor& predictor() const { return *predictor_; }
  [[nodiscard]] Membership membership() const { return membership_; }

  template <class... Datums>
  [[nodiscard]] auto find(const IdReader& reader, Datums... ids) const {
    return find_items(*predictor_, reader, ids...);
  }

 private:
  std::shared_ptr<const Predictor> predictor_;
  Membership membership_;
  std::array<double, kMaxComponents> given_;
};

}  // namespace mmnl::pg
