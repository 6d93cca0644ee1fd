// Turns the silent fault of Quirks::breaks_long_loops_on into an error, for every kernel of the
// suite. Each is called from one that then runs the test of <weft/common/loop_limit.cl>.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <weft/queue.hpp>

namespace weft::program {

bool breaks_long_loops(const Device& device);

/// Source to append to a program's own, with a checked form of each of its kernels.
std::string loop_checked_kernels(std::span<const Signature> kernels);
std::string loop_checked_name(std::string_view kernel);

/// Launches a checked kernel, and waits. Throws InvalidArgument if a loop was broken off.
Event launch_loop_checked(Queue& queue, std::string_view operation, const Kernel& kernel,
                          const Geometry& geometry, std::span<const Argument> arguments);

}  // namespace weft::program
