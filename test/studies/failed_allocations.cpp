// Makes each allocation of the numeric code fail once, and checks that nothing is then freed twice or leaked.
// A cancel unwinds along the same paths. GCC 12 destroys a member twice if it is a struct with default member
// values, is written as {}, and a later member's initialiser throws; this finds such places.

#include <execinfo.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <unordered_set>

#include "attributes/standardise.h"
#include "chunks/fit_table.h"
#include "fit/comparison.h"
#include "fit/fit_moments.h"
#include "inference/intervals.h"
#include "model/model_format.h"
#include "plot/plot.h"
#include "predict/recommend.h"
#include "summary/summary_format.h"
#include "summary/wins.h"
#include "support/answers.h"
#include "support/offers.h"
#include "support/shuffled_table.h"
#include "support/spectral_settings.h"
#include "support/summaries.h"
#include "tastes/evaluation.h"

namespace {

struct Watch {
  std::unordered_set<size_t> places;  // hashes of the stacks that have failed
  std::unordered_set<void*> live;
  bool has_failed = false;
};
Watch* watch = nullptr;

void* allocate(size_t bytes, size_t alignment) {
  // The watch's own allocations go unwatched.
  Watch* const own = std::exchange(watch, nullptr);
  bool fails = false;
  if (own != nullptr && !own->has_failed) {
    std::array<void*, 7> stack{};
    backtrace(stack.data(), stack.size());
    const std::string_view place(reinterpret_cast<const char*>(stack.data()), sizeof stack);
    fails = own->has_failed = own->places.insert(std::hash<std::string_view>()(place)).second;
  }
  void* block = fails ? nullptr : std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
  if (own != nullptr && !fails) own->live.insert(block);
  watch = own;
  if (fails) throw std::bad_alloc();
  return block;
}

void release(void* block) {
  Watch* const own = std::exchange(watch, nullptr);
  if (own != nullptr && block != nullptr && own->live.erase(block) == 0) {
    std::puts("freed twice: run this in a debugger");
    std::fflush(stdout);
    std::abort();
  }
  std::free(block);
  watch = own;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new(size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, static_cast<size_t>(alignment));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { release(block); }
void operator delete(void* block, size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  release(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace mmnl::test {
namespace {

bool survives(const char* name, const std::function<void()>& work) {
  work();  // for whatever is allocated once and kept
  Watch own;
  do {
    own.has_failed = false;
    watch = &own;
    try {
      work();
    } catch (const std::exception&) {
      if (!own.has_failed) throw;
    }
    watch = nullptr;
  } while (own.has_failed);
  std::printf("%-28s %5zu places, %zu blocks leaked\n", name, own.places.size(), own.live.size());
  return own.live.empty();
}

bool all_survive() {
  Random random(1);
  const std::vector<Answer> answers = random_answers({.items = 6, .rows = 60}, random);
  const Summary mixed = summarise(answers);
  const Mixture truth = random_mixture(8, 2, random, 2);
  const Summary pairs = numbered_summary(simulate_panel(truth, {400, 8, 2}, random));
  const Summary rankings = numbered_summary(simulate_panel(truth, {600, 1, 8}, random));
  const Summary wide = numbered_summary(simulate_panel(random_mixture(2600, 1, random), {300, 5, 8}, random));
  const std::vector<Offer> offers = random_offers(8, random);
  const MomentSummary moments{rankings.items, sums_of(rankings.panel), {}, {}};
  const auto options = [](size_t components, Method method = Method::likelihood) {
    return FitOptions{components, method, kDefaultPrior, std::nullopt, 0};
  };
  const Model model = fit_model(mixed, options(3)).model;
  const Model wide_model = fit_model(wide, options(1)).model;
  FitOptions warm = options(2);
  warm.previous = model;
  const auto round_trip = [](const auto& value, const auto& write, const auto& verify) {
    std::string bytes;
    write(value, allocate_in(bytes));
    verify(bytes);
  };

  const std::vector<std::pair<const char*, std::function<void()>>> works{
      {"summarise", [&] { round_trip(summarise(answers), write_summary, verify_summary); }},
      {"attributes", [&] { fit_model(standardise(summarise_offers(offers)), options(2)); }},
      {"wins", [&] { count_wins(mixed.panel); }},
      {"fit", [&] { fit_model(mixed, options(0)); }},
      {"warm fit", [&] { fit_model(mixed, warm); }},
      {"compare", [&] { compare_components(mixed, options(2)); }},
      {"spectral fit of pairs", [&] { fit_model(pairs, options(2, Method::spectral)); }},
      {"spectral fit of rankings", [&] { fit_model(rankings, options(2, Method::spectral)); }},
      {"moments", [&] { round_trip(moments, write_moments, verify_moments); }},
      {"fit of moments", [&] { fit_model(moments, options(0, Method::spectral)); }},
      {"fit of a table",
       [&] {
         ShuffledTable table;
         deal_answers(answers, 2, table);
         fit_table(table, options(2));
       }},
      {"stored model", [&] { round_trip(model, write_model, verify_stored_model); }},
      {"dense intervals", [&] { find_intervals(model, mixed, 0.9); }},
      {"sampled intervals", [&] { find_intervals(wide_model, wide, 0.9); }},
      {"hierarchical",
       [&] {
         FitOptions varying = options(1);
         varying.method = Method::hierarchical;
         evaluate_model(Predictor(fit_model(mixed, varying).model), mixed, &mixed);
       }},
      {"plot", [&] { plot_model(model, {}); }},
      {"predict", [&] {
         const Predictor predictor(model);
         recommend(predictor, 3, predictor.population(), std::vector<bool>(model.items.size()));
         predictor.place(mixed, [](size_t, std::span<const double>) {});
       }}};
  bool all = true;
  for (const auto& [name, work] : works) all &= survives(name, work);
  return all;
}

}  // namespace
}  // namespace mmnl::test

int main() try { return mmnl::test::all_survive() ? 0 : 1; } catch (const std::exception& error) {
  watch = nullptr;
  std::printf("FAILED: %s\n", error.what());
  return 1;
}
