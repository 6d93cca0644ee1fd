// SPIR-V for drivers without it. The application's program is an empty one that is never built, and
// its stand-in is what the library builds from the module.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "layer/step.hpp"

namespace weft::layer {

/// The bytes of each that the application has set, by its id.
using SpecBytes = std::map<cl_uint, std::string>;

/// Whether the driver takes none for this device, but can compile what it is lowered to.
bool needs_lowering(cl_device_id device);

/// Whether the bytes have the outline of a binary module. If not, a record says what is wrong.
bool accept_module(cl_context context, std::string_view bytes);

/// The status of clSetProgramSpecializationConstant.
cl_int check_spec_constant(std::string_view module, cl_uint id, std::size_t bytes);

StepResult build_module(const Session& session, std::string_view module, const SpecBytes& constants,
                        const std::string& options);

/// Only validates and specialises it.
StepResult compile_module(const Session& session, std::string_view module,
                          const SpecBytes& constants, const std::string& options);

/// Fails unless all are compiled modules.
StepResult link_modules(const Session& session, std::span<const ProgramView> inputs,
                        const std::string& options);

}  // namespace weft::layer
