#pragma once

#include "spirv/module.hpp"

/// The passes that bring a valid, specialised module into the form that OpenCL C can express, in
/// the order in which they run.
namespace weft::spirv {

/// Drops the functions that no kernel reaches, and puts each of the rest before its callers.
void keep_reachable_functions(Module& module);

/// Clang fills a variable such as `Span s{table, 3}` by copying constant data, in which an address
/// could not change its space. This stores the parts one by one instead.
void unfold_copies_of_addresses(Module& module);

/// Copies each OpSpecConstantOp that is left into the functions that use it, as an ordinary
/// instruction.
void sink_constant_operations(Module& module);

/// OpenCL C has no variables for images and samplers: loads from one become the value stored.
void forward_opaque_variables(Module& module);

/// Compares pointers themselves where the module compares their addresses as integers, which would
/// make the compiler keep what they point to in memory.
void compare_pointers_directly(Module& module);

/// An optimiser unrolls the walk over a tile, and hoists its many addresses out of the loop of
/// barriers round it. A CPU must then keep each one in memory for each work-item. This works them
/// out again at their uses, from copies of the indices that are decorated Volatile so that they
/// stay there.
void pin_addresses_between_barriers(Module& module);

/// Drops the casts and addresses that nothing uses, such as those for lifetime markers.
void remove_dead_addresses(Module& module);

/// Gives each generic pointer the address space that it comes from or, where that is known only at
/// run time, makes it carry its space. Types in memory stay generic.
void resolve_generic_pointers(Module& module);

/// Drops the types, constants and variables that no function needs.
void remove_unused_globals(Module& module);

}  // namespace weft::spirv
