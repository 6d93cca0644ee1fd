#pragma once

#include <weft/queue.hpp>

#include "dispatch/operation.hpp"
#include "emulation/emulator.hpp"

namespace weft::test::emulation {

/// Whether a step is for a matrix unit.
bool is_emulated(const dispatch::Step& step);

/// What a plan is run on.
struct PlanArguments {
  std::span<const View* const> views;
  dispatch::Shifts shifts;
  dispatch::Scalars scalars;
};

/// Emulates those steps, runs the others on the queue's device, and waits for them. Gives the
/// number of matrix instructions. Throws Fault.
std::size_t run_plan(const Target& target, Queue& queue, const dispatch::Plan& plan,
                     const PlanArguments& arguments);

}  // namespace weft::test::emulation
