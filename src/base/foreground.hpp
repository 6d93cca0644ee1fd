#pragma once

#include <string>
#include <vector>

#include "base/child.hpp"

namespace weft::base {

/// Runs a program in this one's stead, and waits: it has the same streams, and gets the signals
/// that are sent to this process. The arguments and settings are as in ChildCommand. One thread at
/// a time may call it. Throws FileError if the program cannot be started.
Child::Exit run_in_foreground(const std::vector<std::string>& arguments,
                              const std::vector<std::string>& environment);

}  // namespace weft::base
