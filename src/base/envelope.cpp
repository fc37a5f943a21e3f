#include "base/envelope.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/limits.h"

static_assert(XXH_VERSION_NUMBER >= 800, "stored digests need xxHash 0.8, where XXH3 became final");

namespace mmnl {
namespace {

Digest digest_body(Bytes value) {
  const Bytes body = value.subspan(kEnvelopeBytes);
  const XXH128_hash_t hash = XXH3_128bits(body.data(), body.size());
  return {hash.low64, hash.high64};
}

ByteReader read_up_to_digest(const Format& format, Bytes value) {
  ByteReader in(value, format.type);
  in.require(in.get<std::array<char, 4>>() == format.tag, "it does not start like one");
  const auto version = in.get<uint32_t>();
  if (version < format.oldest || version > format.version) {
    throw Error(Fault::bad_binary, concat(format.type, " has ", unreadable_version(format, version)),
                "Upgrade the mmnl extension to the release that stored the value.");
  }
  return in;
}

}  // namespace

void seal(const Format& format, const std::function<void(ByteWriter&)>& write, const Allocate& allocate) {
  ByteWriter measured;
  write(measured);
  const size_t bytes = kEnvelopeBytes + measured.size();
  if (bytes > kMaxValueBytes) {
    throw Error(Fault::limit,
                concat("this ", format.type, " would take ", bytes >> 20, " MB, more than the limit of ",
                       kMaxValueBytes >> 20, " MB"),
                "Use fewer rows, items or components. mmnl_fit_table fits rows that are past one summary.");
  }
  char* value = allocate(bytes);
  ByteWriter body(value + kEnvelopeBytes);
  write(body);
  ByteWriter head(value);
  head.put(format.tag);
  head.put(format.version);
  head.put(digest_body({value, bytes}));
}

ByteReader unseal(const Format& format, Bytes value) {
  ByteReader in = read_up_to_digest(format, value);
  in.take(sizeof(Digest));
  return in;
}

uint32_t version_of(const Format& format, Bytes value) {
  read_up_to_digest(format, value);
  return ByteReader(value.subspan(format.tag.size()), format.type).get<uint32_t>();
}

std::string unreadable_version(const Format& format, uint64_t version) {
  return concat("format version ", version, ", but this release reads ",
                format.oldest == format.version ? "version " : concat("versions ", format.oldest, " to "),
                format.version);
}

void verify_seal(const Format& format, Bytes value) {
  ByteReader in = read_up_to_digest(format, value);
  in.require(value.size() <= kMaxValueBytes, "it is too large");
  const auto claimed = in.get<Digest>();
  in.require(claimed == digest_body(value), "its checksum does not match");
}

Digest digest_of(const Format& format, Bytes value) { return read_up_to_digest(format, value).get<Digest>(); }

}  // namespace mmnl
