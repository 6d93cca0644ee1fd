#pragma once

#include <span>

#include <weft/argument.hpp>

#include "program/program.hpp"
#include "runtime/queue.hpp"

namespace weft::program {

/// As the kernel's source has it: "global const real* x".
std::string declaration_of(const Parameter& parameter);

/// Checks each argument against its parameter, converts it, and sets it on the kernel, whose mutex
/// the caller holds. Gives the bytes of local memory that the arguments take. Throws
/// InvalidArgument, and allocates only to do so.
std::size_t bind_arguments(const runtime::QueueState& queue, cl_kernel kernel,
                           const Signature& signature, std::span<const Argument> arguments,
                           std::size_t shared_bytes);

}  // namespace weft::program
