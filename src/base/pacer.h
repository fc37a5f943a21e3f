#pragma once

#include <cstddef>

#include "base/host.h"

namespace mmnl {

// Polls in a loop whose steps differ widely in cost, as rows of 2 items and of a million do.
class Pacer {
 public:
  void advance(size_t work) {
    done_ += work;
    if (done_ < kWorkBetweenPolls) return;
    done_ = 0;
    poll();
  }

 private:
  static constexpr size_t kWorkBetweenPolls = 1 << 15;
  size_t done_ = 0;
};

}  // namespace mmnl
