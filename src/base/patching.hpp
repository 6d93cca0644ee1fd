// What it takes to stand between a library and its caller.
#pragma once

#include <filesystem>

namespace weft::base {

/// The nearest program or library on this thread's stack, other than the one that holds this code.
/// Empty if it is not known.
std::filesystem::path calling_library();

/// Overwrites a pointer in a table, even one that is read-only. False if the system refuses.
bool patch_pointer(void* const& place, void* value);

}  // namespace weft::base
