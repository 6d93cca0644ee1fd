// OpenCL C that lets the host call a kernel of any signature.
#pragma once

#include "emulation/emulator.hpp"

namespace weft::test::emulation {

/// What makes a parameter of `type` from the word at `index`.
std::string argument_expression(const HostArgument& argument, std::size_t index,
                                std::string_view type);

/// Defines `weft_entry` and `weft_required_sizes`, as HostKernel has them. Throws Fault.
std::string entry_for(std::string_view preprocessed, const Launch& launch);

}  // namespace weft::test::emulation
