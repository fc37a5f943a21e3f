#include "base/bytes.h"

#include "base/host.h"

namespace mmnl {

void copy_polling(char* destination, const char* source, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kBytesPerCopy) {
    poll();
    std::memcpy(destination + done, source + done, std::min(kBytesPerCopy, bytes - done));
  }
}

void ByteReader::reject(std::string_view problem) const {
  throw Error(
      Fault::bad_binary, concat("invalid ", type_, ": ", problem),
      "The value was damaged or is of another type. Copy it again, whole, or rebuild it from the rows.");
}

}  // namespace mmnl
