#pragma once

#include <weft/queue.hpp>

#include "dispatch/binding.hpp"
#include "emulation/emulator.hpp"

namespace weft::test::emulation {

/// Whether a step is for a matrix unit.
bool is_emulated(const dispatch::Step& step);

/// Emulates those steps, runs the others on the queue's device, and waits for them. Gives the
/// number of matrix instructions. It finds the scratch itself. Throws Fault.
std::size_t run_plan(const Target& target, Queue& queue, const dispatch::Plan& plan,
                     dispatch::Bound bound);

}  // namespace weft::test::emulation
