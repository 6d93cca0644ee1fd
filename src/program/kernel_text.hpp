// What a built kernel's text tells a planner. Callers hold the kernel's mutex.
#pragma once

#include <cstddef>

#include "program/program.hpp"
#include "program/traits.hpp"

namespace weft::program {

KernelTraits traits_of(const KernelState& kernel, std::size_t device_index);

/// Adds what the text shows to the kernel's limits, unless that has been done.
void learn_traits(KernelState& kernel, std::size_t device_index);

}  // namespace weft::program
