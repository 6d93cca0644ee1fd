// Compiles ahead what a kernel's first launches would: a rebuilt kernel, and on some drivers the
// code for each shape of launch (see launch_code.hpp).
#pragma once

#include <span>
#include <string>
#include <vector>

#include <weft/argument.hpp>

#include "program/frontend.hpp"

namespace weft::program {

/// As much of a launch as decides what is compiled for it.
struct LaunchShape {
  Geometry geometry;
  std::vector<RawLocal> locals{};
};

std::vector<RawLocal> locals_among(std::span<const Argument> arguments);

/// A geometry that stands for all those that need the same code. Nothing if they need none beyond
/// their program.
std::optional<Geometry> geometry_to_prepare(const Device& device, const Geometry& geometry);

/// Blocks, and launches nothing. Throws InvalidArgument if a launch could not be planned. The
/// driver's code for a shape takes a worker, and without one is left to the launch.
void prepare_launches(const Kernel& kernel, const Device& device,
                      std::span<const LaunchShape> launches);

/// The worker's part: gives the code. Throws Error.
std::string compile_launch_code(const Target& target, const Job& job);

}  // namespace weft::program
