#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace mmnl {

// Every stored value starts with a tag of 4 bytes, a format version of 4 and a digest of 16 over the rest.
struct Format {
  std::string_view type;  // the SQL name
  std::array<char, 4> tag;
  uint32_t version;           // the one that is written
  uint32_t oldest = version;  // the first that is still read
};

using Digest = std::array<uint64_t, 2>;
inline constexpr size_t kEnvelopeBytes = 24;

// Calls `write` twice: to measure the body, and to fill it.
void seal(const Format& format, const std::function<void(ByteWriter&)>& write, const Allocate& allocate);

// Checks the tag and the version, and returns a reader of the body.
ByteReader unseal(const Format& format, Bytes value);

// The version that a value was written in, from format.oldest to format.version.
uint32_t version_of(const Format& format, Bytes value);

// Completes "... has", for a version that this release does not read.
std::string unreadable_version(const Format& format, uint64_t version);

// Checks the digest too, for a value from outside.
void verify_seal(const Format& format, Bytes value);

// The digest that the value claims, from its first kEnvelopeBytes bytes.
Digest digest_of(const Format& format, Bytes value);

}  // namespace mmnl
