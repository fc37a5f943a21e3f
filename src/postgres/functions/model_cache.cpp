// A model reaches a function anew on every row, and decoding a large one takes as long as scoring 100,000
// rows. So each backend keeps its latest predictors, under the digest that starts every stored model. A
// replaced model has another digest, so nothing ever needs invalidating.

#include "postgres/functions/model_cache.h"

#include <list>
#include <unordered_map>

#include "base/host.h"
#include "model/model_format.h"
#include "postgres/functions/types.h"
#include "postgres/glue/stored_digest.h"

extern "C" {
#include <access/xact.h>
}

namespace mmnl::pg {
namespace {

// A transaction may fill mmnl.max_memory, so that a join over several large models decodes each once. Only
// kBytesKeptIdle outlasts it.
constexpr size_t kMostCachedModels = 16384;
constexpr size_t kBytesKeptIdle = size_t{128} << 20;

class PredictorCache {
 public:
  std::shared_ptr<const Predictor> find(const Digest& digest) {
    if (entries_.empty()) return nullptr;
    const Digest& latest = entries_.front().digest;
    if (latest[0] != digest[0] || latest[1] != digest[1]) {  // != on the arrays would call memcmp
      const auto found = places_.find(digest);
      if (found == places_.end()) return nullptr;
      entries_.splice(entries_.begin(), entries_, found->second);
    }
    return entries_.front().predictor;
  }

  void add(const Digest& digest, const std::shared_ptr<const Predictor>& predictor) {
    // Whatever can throw comes before the cache changes.
    std::list<Entry> entry{{digest, predictor}};
    places_.emplace(digest, entry.begin());
    entries_.splice(entries_.begin(), entry);
    bytes_ += predictor->bytes();
  }

  // Drops the least recently used, but never the latest.
  void trim(size_t most_bytes) noexcept {
    while (entries_.size() > 1 && (bytes_ > most_bytes || entries_.size() > kMostCachedModels)) {
      bytes_ -= entries_.back().predictor->bytes();
      places_.erase(entries_.back().digest);
      entries_.pop_back();
    }
  }

 private:
  struct Entry {
    Digest digest;
    std::shared_ptr<const Predictor> predictor;
  };
  struct FirstWord {
    size_t operator()(const Digest& digest) const noexcept { return digest[0]; }
  };

  std::list<Entry> entries_;  // the latest first
  std::unordered_map<Digest, std::list<Entry>::iterator, FirstWord> places_;
  size_t bytes_ = 0;
};

PredictorCache predictor_cache;

void release_at_transaction_end() {
  static bool registered = false;
  if (registered) return;
  const auto release = [](XactEvent /*event*/, void* /*unused*/) { predictor_cache.trim(kBytesKeptIdle); };
  call_server([&] { RegisterXactCallback(release, nullptr); });
  registered = true;
}

}  // namespace

std::shared_ptr<const Predictor> cached_predictor(Datum model) {
  const Digest digest = stored_digest(kModelFormat, model);
  std::shared_ptr<const Predictor> predictor = predictor_cache.find(digest);
  if (predictor) return predictor;
  release_at_transaction_end();
  predictor = std::make_shared<const Predictor>(stored_model(model));
  predictor_cache.add(digest, predictor);
  predictor_cache.trim(host().max_memory());
  return predictor;
}

}  // namespace mmnl::pg
