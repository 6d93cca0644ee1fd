#include "base/machine.hpp"

#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/checked.hpp"

namespace weft::base {
namespace {

/// The number at the start of a file, or after a word in it.
std::optional<std::uint64_t> number_in(const std::filesystem::path& path,
                                       const std::string& label = {}) {
  std::ifstream file{path};
  file.imbue(std::locale::classic());
  for (std::string word; word != label && file >> word;) continue;
  std::uint64_t number = 0;
  return file >> number ? std::optional{number} : std::nullopt;
}

/// This process's control group of version 2, and those above it.
std::vector<std::filesystem::path> control_groups() {
  std::vector<std::filesystem::path> groups{"/sys/fs/cgroup"};
  std::ifstream list{"/proc/self/cgroup"};
  for (std::string line; std::getline(list, line);) {
    if (!line.starts_with("0::/")) continue;
    for (const auto& name : std::filesystem::path{line.substr(4)})
      groups.push_back(groups.back() / name);
  }
  return groups;
}

}  // namespace

std::size_t usable_cores() {
  cpu_set_t allowed;
  std::size_t cores = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? static_cast<std::size_t>(CPU_COUNT(&allowed))
                          : std::thread::hardware_concurrency();
  for (const std::filesystem::path& group : control_groups()) {
    const auto quota = number_in(group / "cpu.max");
    const auto period = quota ? number_in(group / "cpu.max", std::to_string(*quota)) : std::nullopt;
    if (quota && period && *period > 0) cores = std::min(cores, ceil_div(*quota, *period));
  }
  return std::max<std::size_t>(cores, 1);
}

std::uint64_t available_memory_bytes() {
  const auto kibibytes = number_in("/proc/meminfo", "MemAvailable:");
  std::uint64_t bytes = kibibytes ? *kibibytes << 10 : std::numeric_limits<std::uint64_t>::max();
  for (const std::filesystem::path& group : control_groups()) {
    // The rest of what a group holds is mostly files, which make way.
    const std::uint64_t used = number_in(group / "memory.stat", "anon").value_or(0);
    if (const auto limit = number_in(group / "memory.max"))
      bytes = std::min(bytes, *limit - std::min(*limit, used));
  }
  return bytes;
}

}  // namespace weft::base
