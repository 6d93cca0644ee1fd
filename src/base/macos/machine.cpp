#include "base/machine.hpp"

#include <sys/sysctl.h>

#include <algorithm>
#include <thread>

namespace weft::base {

std::size_t usable_cores() {
  return std::max(std::thread::hardware_concurrency(), 1U);
}

// The system keeps little free, and compresses what is idle, so half of all counts as available.
std::uint64_t available_memory_bytes() {
  std::uint64_t bytes = 0;
  std::size_t size = sizeof bytes;
  ::sysctlbyname("hw.memsize", &bytes, &size, nullptr, 0);
  return bytes / 2;
}

}  // namespace weft::base
