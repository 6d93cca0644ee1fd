#pragma once

#include "spirv/editor.hpp"

namespace weft::spirv {

/// Rewrites what LLVM's SPIR-V back end gets wrong, where its meaning is clear, as the valid code
/// that was meant. It runs before validation, and sets `Module::repaired`.
void repair(Module& module);

/// Part of `repair`: emits the instructions for a call of one of OpenCL C's built-in functions that
/// was left as an import. False for any other call.
bool expand_imported_builtin(Editor& editor, const Instruction& call);

}  // namespace weft::spirv
