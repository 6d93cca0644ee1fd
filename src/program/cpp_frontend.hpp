#pragma once

#include "program/frontend.hpp"

namespace weft::program {

/// Builds C++ for OpenCL: Clang makes a module of it, which is lowered. The key is that of the text
/// and the toolchain, so only a miss runs Clang.
Program build_cpp(const Context& context, const Source& source, const BuildOptions& options);

Compiled compile_cpp(const Target& target, const Job& job);

}  // namespace weft::program
