#include <gtest/gtest.h>

#include "fit/fit.h"
#include "support/answers.h"
#include "support/scoped_host.h"

namespace mmnl::test {
namespace {

Model summarise_and_fit() {
  Random random = random_stream(1, 0);
  FitOptions options;
  options.components = 2;
  return fit_model(summarise(random_answers({.items = 6, .rows = 120, .respondents = 20}, random)), options)
      .model;
}

// The host's thread polls for as long as the others work, so the counts land in other places on every run.
TEST(Cancelling, StopsAThreadedFitAtAnyPollAndLeavesNoTrace) {
  static size_t polls_left;
  const ScopedHost scope(3);
  const Model undisturbed = summarise_and_fit();
  host().check_interrupts = [] {
    if (polls_left-- == 0) throw Cancelled{};
  };
  size_t cancels = 0;
  for (size_t polls = 0;; polls += 1 + polls / 4) {
    polls_left = polls;
    try {
      EXPECT_EQ(summarise_and_fit(), undisturbed);
      EXPECT_LE(polls_left, polls) << "a cancel was swallowed";
      break;
    } catch (const Cancelled&) {
      ++cancels;
    }
  }
  EXPECT_GE(cancels, 5U);
}

TEST(Cancelling, APollOnAnyThreadEndsWorkThatHoldsTooMuch) {
  const ScopedHost scope(3);
  host().max_memory = [] { return size_t{1000}; };
  count_memory(600);
  EXPECT_EQ(fault_of([] { require_memory(400, "it"); }), std::nullopt);
  EXPECT_EQ(fault_of([] { require_memory(401, "it"); }), Fault::memory);
  EXPECT_EQ(fault_of([] { parallel_for(100, [](size_t) { count_memory(100); }); }), Fault::memory);
  memory_held = 0;
}

}  // namespace
}  // namespace mmnl::test
