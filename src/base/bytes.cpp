#include "base/bytes.h"

namespace mmnl {

void ByteReader::reject(std::string_view problem) const {
  throw Error(
      Fault::bad_binary, concat("invalid ", type_, ": ", problem),
      "The value was damaged or is of another type. Copy it again, whole, or rebuild it from the rows.");
}

}  // namespace mmnl
