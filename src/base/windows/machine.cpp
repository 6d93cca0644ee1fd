#include "base/machine.hpp"

#include <algorithm>
#include <thread>

#include "base/windows/win32.hpp"

namespace weft::base {

std::size_t usable_cores() {
  return std::max(std::thread::hardware_concurrency(), 1U);
}

std::uint64_t available_memory_bytes() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  ::GlobalMemoryStatusEx(&status);
  return status.ullAvailPhys;
}

}  // namespace weft::base
