#include <algorithm>

#include "fuzz/harness.h"
#include "model/model_format.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace mmnl;
  fuzz::attempt([&] {
    const Model model = verify_stored_model(fuzz::resealed({data, size}));
    // The server goes on to refuse text that is not UTF-8. This stands in for its check.
    const auto is_ascii = [](std::string_view text) {
      return std::all_of(text.begin(), text.end(), [](unsigned char c) { return c > 0 && c < 128; });
    };
    for (size_t item = 0; item < model.items.size(); ++item) {
      if (!is_ascii(model.items[item])) return;
    }
    for (const Features* features : {&model.design.features, &model.design.traits}) {
      for (const Feature& feature : *features) {
        if (!is_ascii(feature.name + feature.level.value_or(""))) return;
      }
    }
    if (!model.report || is_ascii(model.report->method + model.report->start)) fuzz::use_model(model);
  });
  return 0;
}
