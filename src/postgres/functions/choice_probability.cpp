// A window function. A partition's first row works out every row's chance in each component, and each row
// then weighs its own by its membership. Under a hierarchical model, they are worked out for one person, and
// again whenever a row has another.

#include "model/model_format.h"
#include "model/parameters.h"
#include "postgres/functions/asker.h"
#include "postgres/functions/unknown_items.h"
#include "postgres/glue/named_values.h"
#include "postgres/glue/stored_digest.h"
#include "predict/described.h"
#include "tastes/tastes.h"

extern "C" {
#include <utils/datum.h>
#include <windowapi.h>
}

namespace mmnl::pg {
namespace {

enum ChoiceArgument { kChoiceModel, kChoiceMembership, kChoiceItem, kChoiceFirstName };

// Reads the alternatives of partitions, at one call site.
class PartitionReader {
 public:
  explicit PartitionReader(FunctionCallInfo fcinfo)
      : items_(fcinfo, kChoiceItem), values_(fcinfo, kChoiceFirstName), arguments_(PG_NARGS()) {
    for (int argument = kChoiceItem; argument < PG_NARGS(); ++argument) {
      Source source{argument, is_constant_argument(fcinfo, argument), 0, false};
      call_server([&] {
        get_typlenbyval(get_fn_expr_argtype(fcinfo->flinfo, argument), &source.length, &source.by_value);
      });
      sources_.push_back(source);
    }
    call_server([&] {
      row_memory_ =
          AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "mmnl alternative", ALLOCSET_DEFAULT_SIZES);
    });
  }

  // Row by row, the chance of being picked in each component.
  void find_chances(WindowObject window, const Predictor& predictor, std::span<double> chances) {
    const size_t components = predictor.components();
    const size_t rows = chances.size() / components;
    for (size_t row = 0; row < rows; ++row) {
      fetch(window, static_cast<int>(row));
      utilities_with(predictor.model(), item_in(predictor), values_.read(arguments_.data()),
                     chances.subspan(row * components, components));
    }
    std::vector<double> column(rows);
    for (size_t k = 0; k < components; ++k) {
      poll();
      for (size_t row = 0; row < rows; ++row) column[row] = chances[row * components + k];
      softmax(column);
      for (size_t row = 0; row < rows; ++row) chances[row * components + k] = column[row];
    }
  }

  // Row by row, the chance of being picked by this person.
  void find_personal_chances(WindowObject window, const Asker& asker, std::span<double> chances) {
    const Predictor& predictor = asker.predictor();
    Offer offer(predictor.model());
    offer.reserve(chances.size());
    for (size_t row = 0; row < chances.size(); ++row) {
      fetch(window, static_cast<int>(row));
      const Item item = item_in(predictor);
      const NamedValues values = values_.read(arguments_.data());
      offer.add_blank();
      utilities_with(predictor.model(), item, values, offer.last_means());
      predictor.tastes()->add_variation(item, values, offer);
    }
    std::ranges::copy(Belief(offer, asker.person()).picks(&predictor.tastes()->draws(offer.is_small())),
                      chances.begin());
    last_person_.assign(asker.person().membership.begin(), asker.person().membership.end());
    last_person_.insert(last_person_.end(), asker.person().personal.begin(), asker.person().personal.end());
  }

  [[nodiscard]] bool was_last(const Person& person) const {
    const Person last = Person::split(last_person_, person.membership.size());
    return std::ranges::equal(last.membership, person.membership) &&
           std::ranges::equal(last.personal, person.personal);
  }

 private:
  struct Source {
    int argument;
    bool is_constant;
    int16 length;
    bool by_value;
  };

  // Each argument fetches the row anew, which frees what the one before pointed to.
  void fetch(WindowObject window, int row) {
    call_server([&] {
      CHECK_FOR_INTERRUPTS();
      MemoryContextReset(row_memory_);
      MemoryContext caller = MemoryContextSwitchTo(row_memory_);
      for (const Source& source : sources_) {
        NullableDatum& own = arguments_[source.argument];
        if (source.is_constant && has_constants_) continue;
        own.value = WinGetFuncArgInPartition(window, source.argument, row, WINDOW_SEEK_HEAD, false,
                                             &own.isnull, nullptr);
        if (!own.isnull && !source.is_constant)
          own.value = datumCopy(own.value, source.by_value, source.length);
      }
      has_constants_ = true;
      MemoryContextSwitchTo(caller);
    });
  }

  [[nodiscard]] Item item_in(const Predictor& predictor) const {
    const NullableDatum id = arguments_[kChoiceItem];
    if (id.isnull) return kUnseenItem;
    const Item item = find_items(predictor, items_, id.value);
    // Where attributes place them, unseen items are expected.
    const Model& model = predictor.model();
    if (item == kUnseenItem && model.design.item_attributes.empty() && !model.items.empty() &&
        unknown_item_is_news())
      name_unknown_item(items_.text(id.value));
    return item;
  }

  IdReader items_;
  NamedValueReader values_;
  std::vector<NullableDatum> arguments_;
  std::vector<Source> sources_;
  std::vector<double> last_person_;
  bool has_constants_ = false;
  MemoryContext row_memory_ = nullptr;
};

// What a partition keeps. Its chances follow.
struct PartitionChances {
  bool is_ready;
  Digest model;
};

NullableDatum current_argument(WindowObject window, int argument) {
  NullableDatum own{};
  call_server([&] { own.value = WinGetFuncArgCurrent(window, argument, &own.isnull); });
  return own;
}

}  // namespace

MMNL_FUNCTION(mmnl_choice_probability) {
  WindowObject window = PG_WINDOW_OBJECT();
  auto& reader = call_site_object<PartitionReader>(fcinfo, [&] { return PartitionReader(fcinfo); });
  const NullableDatum model = current_argument(window, kChoiceModel);
  if (model.isnull) PG_RETURN_NULL();
  const Digest digest = stored_digest(kModelFormat, model.value);
  const Asker asker(model.value, current_argument(window, kChoiceMembership));
  const bool is_personal = asker.predictor().tastes() != nullptr;
  const size_t components = is_personal ? 1 : asker.predictor().components();

  const size_t cells = components * call_server([&] { return WinGetPartitionRowCount(window); });
  const size_t bytes = sizeof(PartitionChances) + cells * sizeof(double);
  require_memory(2.0 * static_cast<double>(bytes), "the chances in this partition");
  auto* partition =
      static_cast<PartitionChances*>(call_server([&] { return WinGetPartitionLocalMemory(window, bytes); }));
  auto* chances = reinterpret_cast<double*>(partition + 1);
  if (partition->is_ready && partition->model != digest) {
    throw Error(Fault::invalid_value, "the rows of one partition have different models",
                "Add whatever tells the models apart to PARTITION BY.");
  }
  if (!partition->is_ready || (is_personal && !reader.was_last(asker.person()))) {
    is_personal ? reader.find_personal_chances(window, asker, {chances, cells})
                : reader.find_chances(window, asker.predictor(), {chances, cells});
    *partition = {true, digest};
  }
  const double* own = chances + WinGetCurrentPosition(window) * components;
  return Float8GetDatum(is_personal ? *own : mean_over_components(own, asker.person().membership));
}

}  // namespace mmnl::pg
