#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <spirv-tools/libspirv.h>

#include "spirv/module.hpp"

/// A module as words and as text: what stands before the representation, and SPIRV-Tools.
namespace weft::spirv {

constexpr std::size_t header_words = 5;
constexpr std::size_t max_module_bytes = std::size_t{256} << 20;

/// The words of a binary module of either byte order, or of assembly text. The header is sound, and
/// the instructions' lengths add up. Anything else is named for what it is.
Words load_words(std::string_view bytes);

/// Compilers' debug instructions often stray from their grammar, which stops SPIRV-Tools' parser.
/// In this copy they are OpNop, which keeps the offsets of the rest.
Words without_debug_sets(std::span<const std::uint32_t> original);

/// The module with an OpString for each of these, after its execution modes.
Words with_strings(Words words, std::span<const std::string> strings);

/// LLVM's back end gives a null event an operand too many, which becomes OpNop here. Gives the
/// offset of the first such constant, or 0.
std::size_t trim_null_constants(Words& words);

/// Debug information that cannot be read is left out, under a comment that says so.
std::string disassemble(std::span<const std::uint32_t> words);

constexpr std::size_t minor_version(std::uint32_t version) {
  return version >> 8 & 0xff;
}

/// As "1.2".
std::string version_name(std::uint32_t version);

/// The names of the capabilities that a module declares.
std::vector<std::string> capability_names(const Module& module);

/// One call into SPIRV-Tools: its context, and the diagnostic that it may leave.
class ToolsCall {
 public:
  explicit ToolsCall(std::uint32_t version);
  ToolsCall(const ToolsCall&) = delete;
  ToolsCall& operator=(const ToolsCall&) = delete;
  ~ToolsCall();

  std::string message() const;

  spv_context context;
  spv_diagnostic diagnostic = nullptr;
};

}  // namespace weft::spirv
