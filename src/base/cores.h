#pragma once

#include <cstddef>
#include <filesystem>

namespace mmnl {

// The cores that this process can keep busy: those it may run on, within the CPU quota of its container.
size_t usable_cores();

// The tightest quota of the process's control groups and their ancestors, in cores rounded up, or SIZE_MAX.
// `root` holds proc and sys.
size_t cpu_quota(const std::filesystem::path& root);

}  // namespace mmnl
