// From a request for work-items to the launches that meet it. Callers hold the kernel's mutex.
#pragma once

#include <cstddef>

#include "program/program.hpp"

namespace weft::program {

/// Adds what the kernel's text shows to its limits, unless that has been done.
void learn_habits(KernelState& kernel, std::size_t device_index);

/// Plans a launch whose arguments take `argument_bytes` of local memory. Throws InvalidArgument.
/// It allocates only the first time that it needs the kernel's habits, or its twin.
const Schedule& schedule(KernelState& kernel, std::size_t device_index, const Geometry& geometry,
                         std::size_t argument_bytes);

}  // namespace weft::program
