#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <fstream>
#include <map>

#include "base/cores.h"
#include "support/scoped_host.h"

namespace mmnl::test {
namespace {

TEST(Threads, HaveRoomOnTheirStacksWhateverTheDefault) {
  pthread_attr_t usual;
  pthread_attr_t as_in_musl;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&as_in_musl);
  pthread_attr_setstacksize(&as_in_musl, size_t{128} << 10);
  pthread_setattr_default_np(&as_in_musl);

  const ScopedHost scope(2);
  std::atomic<size_t> stack_bytes = 0;
  parallel_for(2, [&](size_t /*task*/) {
    if (on_host_thread()) return stack_bytes.wait(0);
    pthread_attr_t own;
    size_t bytes = 0;
    pthread_getattr_np(pthread_self(), &own);
    pthread_attr_getstacksize(&own, &bytes);
    pthread_attr_destroy(&own);
    stack_bytes = bytes;
    stack_bytes.notify_one();
  });
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
  EXPECT_GE(stack_bytes, size_t{2} << 20);
}

size_t quota_under(const std::string& groups, std::map<std::string, std::string> files) {
  std::string root = testing::TempDir() + "mmnl.XXXXXX";
  if (mkdtemp(root.data()) == nullptr) throw std::runtime_error("no temporary folder");
  files["../../../proc/self/cgroup"] = groups;
  for (const auto& [name, text] : files) {
    const auto path = (std::filesystem::path(root) / "sys/fs/cgroup" / name).lexically_normal();
    create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }
  const size_t quota = cpu_quota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(Cores, FollowTheTightestQuota) {
  EXPECT_EQ(quota_under("", {}), SIZE_MAX);
  EXPECT_EQ(quota_under("0::/", {{"cpu.max", "max 100000"}}), SIZE_MAX);
  EXPECT_EQ(quota_under("0::/", {{"cpu.max", "50000 100000"}}), 1);
  EXPECT_EQ(
      quota_under("0::/pod/db", {{"pod/cpu.max", "250000 100000"}, {"pod/db/cpu.max", "800000 100000"}}), 3);
  for (const auto& [quota, cores] : std::map<std::string, size_t>{{"200000", 2}, {"-1", SIZE_MAX}}) {
    EXPECT_EQ(quota_under("5:cpuset:/other\n4:cpu,cpuacct:/docker/1f",
                          {{"cpu/cpu.cfs_quota_us", quota}, {"cpu/cpu.cfs_period_us", "100000"}}),
              cores);
  }
}

}  // namespace
}  // namespace mmnl::test
