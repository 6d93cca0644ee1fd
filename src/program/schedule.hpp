// From a request for work-items to the launches that meet it. Callers hold the kernel's mutex.
#pragma once

#include <cstddef>
#include <span>

#include "program/program.hpp"

namespace weft::program {

/// Plans a launch whose arguments take `argument_bytes` of local memory. Throws InvalidArgument.
/// It allocates only the first time that it needs the kernel's traits or a rebuilt kernel, and
/// for new sizes of `Local` arguments.
const Schedule& schedule(KernelState& kernel, std::size_t device_index, const Geometry& geometry,
                         std::span<const Argument> arguments, std::size_t argument_bytes);

}  // namespace weft::program
