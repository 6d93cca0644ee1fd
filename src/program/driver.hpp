// The calls that make a driver's program, for frontends to share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "program/frontend.hpp"

namespace weft::program {

/// The driver's compiler, with the settings that it runs under.
struct Compiler {
  std::vector<KeyPart> key_parts;
  /// Why the parts may not tell all. Empty if they do.
  std::string doubt;
};

Compiler identify_compiler(const Target& target);

/// The device and its driver, by what they say of themselves.
std::vector<KeyPart> device_key_parts(const DeviceInfo& info);

/// The driver's own cache, if it compiles into that at launches.
device::DriverCache launch_cache_of(const Device& device);

/// Runs clBuildProgram on a program just created. Sets the entry's log and diagnostics, and leaves
/// the program null if the build failed.
Compiled build_created(const Target& target, cl::Program program,
                       std::span<const std::string> flags);

/// Compiles OpenCL C. Sets the entry's source too, but not its kernels.
Compiled compile_text(const Target& target, std::string text, std::span<const std::string> flags);

/// The program of a binary, or null if the driver refuses it.
cl::Program load_binary(const Target& target, std::string_view binary,
                        std::span<const std::string> flags);

std::vector<std::string> kernel_names(const cl::Program& program);

/// Whether the driver counts any variables at program scope. One older than OpenCL 2.0 has none.
bool reports_variables(const cl::Program& program, const Device& device);

/// The binary of a built program, or nothing if the driver keeps none.
std::string fetch_binary(const Target& target, const cl::Program& program);

/// Adds the kernels' registers to the log, if the driver's own cache kept it from giving them.
void recover_resources(const Target& target, Compiled& compiled,
                       std::span<const std::string> flags);

}  // namespace weft::program
