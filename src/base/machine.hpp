// What this process may use of its machine, within a container's limits where it has any.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::base {

/// At least 1.
std::size_t usable_cores();

/// What could be allocated now without swapping.
std::uint64_t available_memory_bytes();

}  // namespace weft::base
