#include "postgres/glue/stored_digest.h"

#include <unordered_map>

#include "postgres/glue/arguments.h"

extern "C" {
#include <access/detoast.h>
#include <access/xact.h>
}

namespace mmnl::pg {
namespace {

Digest fetch_digest(const Format& format, varlena* value) {
  varlena* start = call_server([&] { return detoast_attr_slice(value, 0, kEnvelopeBytes); });
  const Digest digest = digest_of(format, Detoasted(PointerGetDatum(start)).bytes());
  pfree(start);
  return digest;
}

// Saves a read of the TOAST table on every row. A value there never changes, but its id can be used again
// once the value is vacuumed away, so ids are trusted only within one statement and one transaction.
class ToastDigests {
 public:
  Digest of(const Format& format, varlena* value) {
    varatt_external pointer;  // NOLINT(*-member-init)
    memcpy(&pointer, VARDATA_EXTERNAL(value), sizeof pointer);
    const uint64_t id = uint64_t{pointer.va_toastrelid} << 32 | pointer.va_valueid;
    const TimestampTz statement = GetCurrentStatementStartTimestamp();
    if (statement != statement_ || digests_.size() > kMostDigests) {
      forget_with_each_transaction();
      digests_.clear();
      statement_ = statement;
    }
    const auto found = digests_.find(id);
    return (found != digests_.end() ? found : digests_.emplace(id, fetch_digest(format, value)).first)
        ->second;
  }

 private:
  static constexpr size_t kMostDigests = 16384;

  void forget_with_each_transaction() {
    if (is_registered_) return;
    const auto forget = [](XactEvent /*event*/, void* self) {
      auto& digests = static_cast<ToastDigests*>(self)->digests_;
      if (!digests.empty()) digests.clear();
    };
    call_server([&] { RegisterXactCallback(forget, this); });
    is_registered_ = true;
  }

  bool is_registered_ = false;
  TimestampTz statement_ = 0;
  std::unordered_map<uint64_t, Digest> digests_;
};

ToastDigests toast_digests;

}  // namespace

Digest stored_digest(const Format& format, Datum datum) {
  auto* value = reinterpret_cast<varlena*>(DatumGetPointer(datum));
  if (VARATT_IS_EXTERNAL_ONDISK(value)) return toast_digests.of(format, value);
  if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value)) return fetch_digest(format, value);
  return digest_of(format, Detoasted(datum).bytes());
}

}  // namespace mmnl::pg
