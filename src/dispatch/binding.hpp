// From a plan's steps to the arguments of one call's launches.
#pragma once

#include <array>
#include <span>

#include "dispatch/operation.hpp"
#include "dispatch/table_cache.hpp"

namespace weft::dispatch {

/// What a call has for a plan's Bindings.
struct Bound {
  /// The allocations that the operands lie in. Null for one that is empty or left out.
  std::array<cl_mem, max_operands> operands{};
  std::array<cl_mem, max_scratches> scratch{};
  std::span<const TableMemory> tables{};
  const Shifts& shifts;
  const Scalars& scalars;
};

using StepArguments = std::array<Argument, max_step_arguments>;

/// Fills the first of `room`, and gives those. They refer to the step.
std::span<const Argument> arguments_of(const Step& step, const Bound& bound, StepArguments& room);

}  // namespace weft::dispatch
