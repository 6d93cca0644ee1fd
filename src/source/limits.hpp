#pragma once

#include <cstddef>

/// The limits on a source, far above real use. docs/sources.md lists them.
namespace weft::source::limits {

constexpr std::size_t file_bytes = std::size_t{32} << 20;
/// The program with all its headers written into it.
constexpr std::size_t text_bytes = std::size_t{64} << 20;
constexpr std::size_t include_depth = 200;
/// Each time that a file is written into the text counts.
constexpr std::size_t include_count = 20'000;
/// Directives, and macros whose definitions are reconciled at an `#endif`.
constexpr std::size_t steps = 2'000'000;
/// One directive that the host has to read, with its continued lines.
constexpr std::size_t directive_bytes = std::size_t{1} << 20;
/// The tokens that the macros in all of a program's conditions and includes may produce.
constexpr std::size_t directive_tokens = 250'000;
/// The tokens that one Expander may produce, unless it is given another budget.
constexpr std::size_t expansion_tokens = 1'000'000;
/// Macro calls within arguments, and operators within a condition.
constexpr std::size_t nesting = 256;

}  // namespace weft::source::limits
