#pragma once

#include "spirv/editor.hpp"

namespace weft::spirv {

/// Rewrites what LLVM's SPIR-V back end gets wrong, where its meaning is clear, as the valid code
/// that was meant. It runs before validation, and sets `Module::repaired`.
void repair(Module& module);

/// The back end miscompiles a few built-in functions without a trace. With this before its symbol,
/// one is left as an import instead.
constexpr std::string_view hidden_builtin_prefix = "weft.";

/// Part of `repair`: emits the instructions for a call of one of OpenCL C's built-in functions that
/// was left as an import. False for any other call.
bool expand_imported_builtin(Editor& editor, const Instruction& call);

}  // namespace weft::spirv
