#include "base/cores.h"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace mmnl {
namespace {

// Version 2 of control groups has one file, with "max" for no quota. Version 1 has two, and -1.
size_t quota_of_group(const std::filesystem::path& group) {
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  return quota > 0 && period > 0 ? (quota + period - 1) / period : SIZE_MAX;
}

}  // namespace

size_t cpu_quota(const std::filesystem::path& root) {
  size_t cores = SIZE_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (getline(groups, number, ':') && getline(groups, controllers, ':') && getline(groups, path)) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
    // A container may see its own group as the top, under a path that is the host's.
    std::filesystem::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    cores = std::min(cores, quota_of_group(group));
    for (const auto& name : std::filesystem::path(path).relative_path())
      cores = std::min(cores, quota_of_group(group /= name));
  }
  return cores;
}

size_t usable_cores() {
  cpu_set_t cores;
  const size_t allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return std::min(allowed, cpu_quota("/"));
}

}  // namespace mmnl
