#include "fuzz/harness.h"
#include "summary/summary_format.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace mmnl;
  fuzz::attempt([&] { fuzz::use_summary(verify_summary(fuzz::resealed({data, size}))); });
  return 0;
}
