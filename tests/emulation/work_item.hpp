#pragma once

#include <csignal>

#include "emulation/compiler.hpp"
#include "emulation/fiber.hpp"
#include "emulation/warp.hpp"

namespace weft::test::emulation {

/// As in device/runtime.cl.
struct Position {
  std::array<std::size_t, 3> local_id, local_size, group_id, groups;
  std::size_t lane, warp, warp_width;
};

/// Why and where a work-item has stopped. All else happens on the scheduler's stack, which is free
/// to throw.
struct Stop {
  /// An instruction's name, or "barrier", "return", "misaligned" or "out of bounds".
  const char* reason = nullptr;
  const void* address = nullptr;
  void* d = nullptr;
  const void* a = nullptr;
  const void* b = nullptr;

  bool is(std::string_view name) const { return reason == name; }
};

struct WorkItem {
  Position position{};
  Stop stop{};
  Fiber fiber{};
  const HostKernel* kernel = nullptr;
  const std::uint64_t* arguments = nullptr;

  void restart();
  void run_to_next_stop();
};

/// While it lives, a work-item that touches a guard stops, where it would have ended the process.
class GuardHandler {
 public:
  GuardHandler();
  GuardHandler(const GuardHandler&) = delete;
  GuardHandler& operator=(const GuardHandler&) = delete;
  ~GuardHandler();

 private:
  struct sigaction previous_ {};
};

}  // namespace weft::test::emulation
