#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "base/folder.hpp"

// Each file in the work folder is locked, in the kernel, by the thread that made it. One that can
// be locked by anyone else is therefore what a dead process left behind.

namespace weft::cache {

/// The right to compile one key, released on destruction. Nothing but time depends on it: without
/// it, two processes compile the same program and one's entry replaces the other's.
struct Lock {
  std::shared_ptr<void> held{};
};

struct Patience {
  /// For a holder that shows no sign of life, such as one stopped in a debugger.
  std::chrono::milliseconds stopped = std::chrono::seconds{4};
  /// For a living holder, whose compiler may have hung.
  std::chrono::milliseconds alive = std::chrono::minutes{10};
};

/// Waits for the key's lock, and takes it from a holder that outlasts `patience`.
Lock lock_key(base::Folder work, const std::string& key, const Patience& patience);

/// Writes a file in `work`, then renames it to `name` in `target`.
void write_atomically(const base::Folder& work, std::string_view bytes, const base::Folder& target,
                      const std::string& name);

/// Removes the locks and unfinished files of dead processes.
void remove_abandoned(const base::Folder& work);

}  // namespace weft::cache
