// The GIL, and what it means for the library's threads and for the interpreter's exit.
#pragma once

#include <memory>

#include "bindings.hpp"

namespace weftcl {

/// Whether this thread is running a function on symbols, to fuse it.
bool is_tracing();

/// Releases the GIL for its life. Python ends a thread that asks for the GIL during its shutdown by
/// unwinding it, which no C++ frame here would survive. So the exit first waits for all of these to
/// end, and from then on making one raises SystemExit in every other thread.
class Unlocked {
 public:
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  PyThreadState* state_;
};

/// For any call of the library that enqueues, since it may also compile. It must not touch a Python
/// object, nor copy an Array.
template <class Call>
auto unlocked(const Call& call) {
  const Unlocked released;
  return call();
}

/// Throws what a signal's handler raises, and SystemExit as above. It needs the GIL.
void check_interrupts();

/// A reference that any thread may drop, with or without the GIL and under any lock.
std::shared_ptr<const void> share(nb::object owner);

}  // namespace weftcl
