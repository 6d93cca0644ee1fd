// What a built kernel's text tells a planner. Callers hold the kernel's mutex.
#pragma once

#include <cstddef>

#include "program/habits.hpp"
#include "program/program.hpp"

namespace weft::program {

Habits habits_of(const KernelState& kernel, std::size_t device_index);

/// Adds what the text shows to the kernel's limits, unless that has been done.
void learn_habits(KernelState& kernel, std::size_t device_index);

}  // namespace weft::program
