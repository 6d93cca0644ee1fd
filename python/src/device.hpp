#pragma once

#include "bindings.hpp"

namespace weftcl {

/// A context with the one in-order queue that all its arrays use.
struct Device {
  /// Waits for the commands so far, without the GIL and with an ear for signals.
  void wait();
  /// Whether this thread's calls go to `Queue::record` or `Queue::prepare`.
  bool is_recording() const;

  weft::Queue queue;
  /// Whether the last wait was given up, so that the exit is not to wait either.
  bool was_interrupted = false;
};

}  // namespace weftcl
