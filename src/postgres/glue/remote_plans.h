#pragma once

namespace mmnl::pg {

// While one of these lives, the planner charges heavily for fetching a foreign table's rows. It takes a
// summary for a few bytes, and with one row to a bucket it would as soon fetch them all as aggregate on the
// shard.
class RemotePlans {
 public:
  RemotePlans();
  ~RemotePlans();
  RemotePlans(const RemotePlans&) = delete;
  RemotePlans& operator=(const RemotePlans&) = delete;

  // Whether a plan made since had to pay that charge.
  [[nodiscard]] bool fetches_rows() const { return fetches_rows_; }

 private:
  friend struct RemotePlanHooks;

  RemotePlans* outer_;
  bool fetches_rows_ = false;
};

}  // namespace mmnl::pg
