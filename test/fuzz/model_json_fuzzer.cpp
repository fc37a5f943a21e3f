#include "fuzz/harness.h"
#include "model/model_json.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace mmnl;
  fuzz::attempt([&] { fuzz::use_model(model_from_json({data, size})); });
  return 0;
}
