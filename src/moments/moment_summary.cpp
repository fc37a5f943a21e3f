#include "moments/moment_summary.h"

namespace mmnl {

void write_moment_parts(const Names& items, const MomentSums& sums, const Tally& tally,
                        const Repeats& repeats, ByteWriter& out) {
  out.put(tally);
  items.write(out);
  sums.write(out);
  out.put_array(repeats);
}

MomentSummary read_moment_parts(ByteReader& in, uint32_t version) {
  const auto tally = in.get<Tally>();
  in.require(tally.is_in_range(), "a count of its rows is out of range");
  MomentSummary moments{Names::read(in), MomentSums::read(in), tally, {}};
  in.require(moments.items.size() == moments.sums.items(), "its sums do not fit its items");
  if (version >= 2) moments.repeats = read_repeats(in, moments.items.size());
  in.require_end();
  return moments;
}

void write_moments(const MomentSummary& moments, const Allocate& allocate) {
  seal(
      kMomentsFormat,
      [&](ByteWriter& out) {
        write_moment_parts(moments.items, moments.sums, moments.tally, moments.repeats, out);
      },
      allocate);
}

MomentSummary read_moments(Bytes value) {
  ByteReader in = unseal(kMomentsFormat, value);
  return read_moment_parts(in, version_of(kMomentsFormat, value));
}

MomentSummary verify_moments(Bytes value) {
  verify_seal(kMomentsFormat, value);
  MomentSummary moments = read_moments(value);
  moments.items.require_distinct(Fault::bad_binary);
  return moments;
}

}  // namespace mmnl
