#pragma once

#include <span>
#include <string>

#include "program/frontend.hpp"

namespace weft::program {

/// Whether the parameters' typedefs and structs are worth a small compilation to find out. If not,
/// such a parameter takes an argument of any type.
enum class TypeProbe { run, skip };

/// Compiles OpenCL C as `compile_text` does, and reads its kernels' signatures into the entry.
/// That is only possible now: a driver may forget them in a binary.
Compiled compile_and_reflect(const Target& target, std::string text,
                             std::span<const std::string> flags, TypeProbe probe);

}  // namespace weft::program
