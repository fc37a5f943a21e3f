#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>
#include <numeric>
#include <thread>

#include "base/interner.h"
#include "base/random.h"
#include "base/sort.h"
#include "summary/exact_sum.h"
#include "support/scoped_host.h"

namespace mmnl::test {
namespace {

std::vector<uint32_t> indices_of(const std::vector<Keyed>& records) {
  std::vector<uint32_t> indices(records.size());
  std::transform(records.begin(), records.end(), indices.begin(), [](Keyed record) { return record.index; });
  return indices;
}

// Keys that are even, few, all equal, or of every magnitude, which makes the buckets nest deeply.
std::vector<Keyed> random_records(size_t count, int pattern, Random& random) {
  std::vector<Keyed> records(count);
  for (uint32_t index = 0; index < count; ++index) {
    const uint64_t bits = random();
    const std::array<uint64_t, 4> keys{bits, bits % 7, UINT64_MAX, bits >> random() % 64};
    records[index] = {keys[pattern], index};
  }
  return records;
}

TEST(Sort, AgreesWithAStableSort) {
  Random random(1);
  for (const size_t count : {0, 1, 2, 32, 33, 1000, 60'000}) {
    for (int pattern = 0; pattern < 4; ++pattern) {
      const ScopedHost scope(1 + pattern);
      std::vector<Keyed> records = random_records(count, pattern, random);
      std::vector<Keyed> wanted = records;
      std::stable_sort(wanted.begin(), wanted.end(), [](Keyed a, Keyed b) { return a.key < b.key; });
      sort_by_key(records);
      EXPECT_EQ(indices_of(records), indices_of(wanted)) << count << " keys of pattern " << pattern;
    }
  }
}

TEST(Sort, OfAFewKeepsEqualValues) {
  Random random(9);
  for (size_t round = 0; round < 200; ++round) {
    std::vector<uint32_t> values(round % 17);
    for (uint32_t& value : values) value = static_cast<uint32_t>(draw_index(random, 1 + round));
    std::vector<uint32_t> wanted = values;
    std::ranges::sort(wanted);
    sort_few<16>(values.data(), values.size());
    EXPECT_EQ(values, wanted);
  }
}

TEST(Sort, BreaksTiesAsAsked) {
  Random random(2);
  std::vector<Keyed> records = random_records(500, 1, random);
  sort_keyed(records, std::greater<>());
  EXPECT_TRUE(std::is_sorted(records.begin(), records.end(), [](Keyed a, Keyed b) {
    return a.key != b.key ? a.key < b.key : a.index > b.index;
  }));
}

TEST(Interner, NumbersKeysInOrderOfArrival) {
  Random random(3);
  Interner interner;
  EXPECT_EQ(interner.find(""), Interner::kAbsent);
  std::map<std::string, uint32_t> wanted;
  const auto intern = [&](const std::string& key) {
    EXPECT_EQ(interner.intern(key), wanted.emplace(key, wanted.size()).first->second);
  };
  intern("first");
  const std::string_view first = interner[0];
  for (int round = 0; round < 50'000; ++round) {
    intern(std::string(draw_index(random, 4), '\0') + std::to_string(draw_index(random, 10'000)));
    if (round % 10'000 == 0)
      intern(std::string(size_t{60} * round, 'x'));  // from empty to several blocks long
  }
  ASSERT_EQ(interner.size(), wanted.size());
  for (const auto& [key, number] : wanted)
    EXPECT_TRUE(interner.find(key) == number && interner[number] == key);
  EXPECT_EQ(interner.find("absent"), Interner::kAbsent);
  EXPECT_EQ(first.data(), interner[0].data());
}

TEST(Interner, TellsApartKeysWithOneHash) {
  Interner interner;
  for (uint32_t round = 0; round < 200; ++round) {
    EXPECT_EQ(interner.intern(std::to_string(round % 100), UINT32_MAX), round % 100);
  }
}

TEST(ExactSum, KeepsEveryPositiveDouble) {
  for (int exponent = -1074; exponent < 1023; ++exponent) {
    for (const double mantissa : {1.0, 1.1, std::nextafter(2.0, 0.0)}) {
      const double value = std::ldexp(mantissa, exponent);
      ASSERT_EQ(ExactSum(value).value(ExactSum::band_of(value)), value);
    }
  }
}

TEST(ExactSum, RoundsOnlyOnceInAnyOrder) {
  constexpr int kUnit = -40;
  Random random(4);
  std::vector<uint64_t> units(1000);
  for (uint64_t& count : units) count = (uint64_t{1} << 25) + (random() >> (11 + draw_index(random, 28)));
  const double wanted =
      std::ldexp(static_cast<double>(std::accumulate(units.begin(), units.end(), uint64_t{0})), kUnit);
  for (int round = 0; round < 5; ++round) {
    std::shuffle(units.begin(), units.end(), random);
    ExactSum sum;
    for (const uint64_t count : units) sum += ExactSum(std::ldexp(static_cast<double>(count), kUnit));
    EXPECT_EQ(sum.value(ExactSum::band_of(1)), wanted);
  }
}

TEST(Threads, RunEachTaskOnce) {
  for (size_t threads = 1; threads <= 4; ++threads) {
    const ScopedHost scope(threads);
    for (const size_t count : {0, 1, 2, 3, 1000}) {
      std::vector<int> runs(count * 3);
      parallel_for(count, [&](size_t outer) {
        const size_t thread = thread_number();
        EXPECT_LT(thread, threads);
        parallel_slices(3, 2, [&](size_t first, size_t last) {
          // A lone task leaves the workers free for its own loops.
          EXPECT_TRUE(count == 1 || thread_number() == thread);
          for (size_t inner = first; inner < last; ++inner) ++runs[outer * 3 + inner];
        });
      });
      EXPECT_EQ(runs, std::vector<int>(count * 3, 1));
    }
  }
}

[[noreturn]] void poll_until_stopped() {
  while (true) {
    poll();
    std::this_thread::yield();
  }
}

// Gives each of four threads one task.
void run_on_four_threads(const std::function<void()>& task) {
  std::atomic<int> arrived = 0;
  parallel_for(4, [&](size_t /*index*/) {
    for (++arrived; arrived < 4;) std::this_thread::yield();
    task();
  });
}

TEST(Threads, AFailureOnAnyThreadStopsTheOthers) {
  const ScopedHost scope(4);
  for (size_t failing = 0; failing < 4; ++failing) {
    const auto task = [&] {
      if (thread_number() == failing) throw Error(Fault::limit, "failed");
      poll_until_stopped();
    };
    EXPECT_EQ(fault_of([&] { run_on_four_threads(task); }), Fault::limit);
    EXPECT_FALSE(in_parallel_task());
    EXPECT_NO_THROW(poll());
  }
}

TEST(Threads, ACancelReachesWorkersWhetherTheHostWorksOrWaits) {
  static std::atomic<bool> cancelled;
  const ScopedHost scope(4);
  host().check_interrupts = [] {
    EXPECT_TRUE(on_host_thread());
    if (cancelled.exchange(false)) throw Error(Fault::unanswerable, "cancelled");
  };
  for (const bool host_works : {true, false}) {
    const auto task = [&] {
      if (on_host_thread()) cancelled = true;
      if (host_works || !on_host_thread()) poll_until_stopped();
    };
    EXPECT_EQ(fault_of([&] { run_on_four_threads(task); }), Fault::unanswerable);
  }
}

TEST(Threads, OnlyTheHostTakesSignals) {
  const ScopedHost scope(4);
  run_on_four_threads([] {
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGUSR1), on_host_thread() ? 0 : 1);
  });
}

TEST(Host, RefusesWorkPastItsMemory) {
  const ScopedHost scope;
  host().max_memory = [] { return size_t{1000}; };
  EXPECT_EQ(fault_of([] { require_memory(1000, "it"); }), std::nullopt);
  EXPECT_EQ(fault_of([] { require_memory(1001, "it"); }), Fault::memory);
}

TEST(Messages, ShowTheVeryNumber) {
  EXPECT_EQ(number_text(std::nextafter(1.0, 2.0)), "1.0000000000000002");
  EXPECT_EQ(number_text(-0.1), "-0.1");
  EXPECT_EQ(number_text(100'000), "100000");
  EXPECT_EQ(number_text(1e31), "1e+31");
  EXPECT_EQ(number_text(-INFINITY), "-Infinity");
}

}  // namespace
}  // namespace mmnl::test
