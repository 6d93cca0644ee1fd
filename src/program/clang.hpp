// An installed Clang, as a child process that compiles C++ for OpenCL to SPIR-V.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/device.hpp>

namespace weft::program {

struct Toolchain {
  std::filesystem::path clang{};
  /// llvm-spirv. Without it, Clang's own back end makes the module.
  std::filesystem::path translator{};

  /// The one that WEFT_CLANG names, or else the best on the PATH. It runs nothing. Throws Error,
  /// which says what to install.
  static Toolchain find();

  /// Changes when either program does.
  std::string identity() const;
};

/// What Clang's log, and a module's line numbers, call the text.
constexpr std::string_view clang_text_name = "<kernel>";

struct ClangOutput {
  /// Empty if a step failed.
  std::string module{};
  /// The strings that llvm-spirv would have put into it, where the back end made it.
  std::vector<std::string> strings{};
  std::string log{};
  /// Which step failed, and how.
  std::string failure{};
};

/// Compiles for the device's address width and extensions. Each of `flags` is one argument. Throws
/// Error if a program cannot be started.
ClangOutput run_clang(const Toolchain& toolchain, const DeviceInfo& device, std::string_view text,
                      std::span<const std::string> flags);

/// Clang reads a constexpr array through a cast out of constant memory, which SPIR-V lacks. In this
/// copy of LLVM assembly such casts go by way of an integer, and lowering sees through that.
std::string without_casts_of_constants(std::string_view assembly, std::size_t address_bits);

/// With typed pointers, Clang writes bit casts between address spaces, which LLVM refuses: for a
/// cast to an rvalue reference, and for one from a base that is not its class's first. In this copy
/// of LLVM assembly the first converts its pointer, and the second stays in its space.
std::string with_valid_bit_casts(std::string_view assembly);

/// Clang's back end takes the sign of a `convert_` function's operand from its result, and reads
/// `vloada_half3` as `vload_half3`. In this copy of LLVM assembly it does not know them.
std::string with_hidden_builtins(std::string_view assembly);

/// The types and qualifiers of each kernel's parameters in LLVM assembly, as the strings in which
/// llvm-spirv would keep them: "kernel_arg_type.NAME.float*,uint,".
std::vector<std::string> kernel_argument_strings(std::string_view assembly);

}  // namespace weft::program
