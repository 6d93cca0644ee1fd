#pragma once

#include "emulation/memory.hpp"

namespace weft::test::emulation {

#ifdef __x86_64__
inline constexpr bool has_fibers = true;
#else
inline constexpr bool has_fibers = false;
#endif

/// A stack, and a place in the code. Unlike swapcontext, a switch makes no system call.
class Fiber {
 public:
  /// Forgets what it was doing, without unwinding. `body` must neither return nor throw.
  void restart(void (*body)());
  /// Runs it until it suspends itself.
  void resume();
  void suspend();

 private:
  /// Unoptimised kernels have large frames.
  GuardedPages stack_{1 << 20};
  void* own_top_ = nullptr;
  void* resumers_top_ = nullptr;
};

}  // namespace weft::test::emulation
