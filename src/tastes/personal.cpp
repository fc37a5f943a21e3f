#include "tastes/personal.h"

#include "base/error.h"

namespace mmnl {

void Personal::refuse() {
  throw Error(Fault::invalid_value, "the personal part of the membership is damaged",
              "Pass the whole array from mmnl_memberships, or only its first entry for each component.");
}

}  // namespace mmnl
