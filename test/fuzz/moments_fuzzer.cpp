#include "fuzz/harness.h"
#include "moments/moment_summary.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace mmnl;
  fuzz::attempt([&] { fuzz::use_moments(verify_moments(fuzz::resealed({data, size}))); });
  return 0;
}
