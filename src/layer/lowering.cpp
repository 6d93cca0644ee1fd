#include "layer/lowering.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <spirv-tools/linker.hpp>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "device/workarounds.hpp"
#include "program/program.hpp"
#include "program/record.hpp"
#include "spirv/analysis.hpp"
#include "spirv/fault.hpp"

namespace weft::layer {
namespace {

constexpr const char* module_name = "<module>";

std::size_t bytes_of(const SpecConstant& constant) {
  return constant.type == "bool" ? 1 : std::stoul(constant.type.substr(1)) / 8;
}

std::vector<SpecConstant> constants_in(const Spirv& module) {
  return spirv::reporting_faults(module_name, [&] {
    return spirv::spec_constants(spirv::read_module(module.words(), SpirvRules::lenient));
  });
}

SpecValue to_spec_value(const SpecConstant& constant, const Answer& given) {
  const std::uint32_t id = constant.id;
  if (constant.type == "bool") return {id, given.value<std::uint8_t>() != 0};
  if (constant.type == "f16") return {id, static_cast<float>(given.value<Half>())};
  if (constant.type == "f32") return {id, given.value<float>()};
  if (constant.type == "f64") return {id, given.value<double>()};
  if (constant.type == "i8") return {id, given.value<std::uint8_t>()};
  if (constant.type == "i16") return {id, given.value<std::uint16_t>()};
  if (constant.type == "i32") return {id, given.value<std::uint32_t>()};
  return {id, given.value<std::uint64_t>()};
}

std::vector<SpecValue> to_spec_values(const Spirv& module, const SpecBytes& given) {
  std::vector<SpecValue> values;
  if (given.empty()) return values;
  for (const SpecConstant& constant : constants_in(module)) {
    if (const auto bytes = given.find(constant.id); bytes != given.end())
      values.push_back(to_spec_value(constant, {bytes->second}));
  }
  return values;
}

/// What a driver with SPIR-V would answer.
StepResult conclude(const Session& session, const std::string& options, cl_int status,
                    cl_program_binary_type type, const std::string& log = {}) {
  const Transcript transcript{
      {{CL_PROGRAM_BUILD_OPTIONS}, Answer::of_text(options)},
      {{CL_PROGRAM_BUILD_LOG}, Answer::of_text(log)},
      {{CL_PROGRAM_BUILD_STATUS},
       Answer::of<cl_build_status>(status == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR)},
      {{CL_PROGRAM_BINARY_TYPE}, Answer::of(type)}};
  StepResult result{{status}};
  for (const Device& device : session.context().devices())
    result.build.devices.push_back({.device = device.native(), .transcript = transcript});
  return result;
}

void record_refusal(const Session& session, const Error& error) {
  const program::Target target = session.target(0);
  session.publish(
      program::start_record({.name = module_name, .diagnostics = {{.message = error.what()}}},
                            target.device, {}),
      {});
}

/// Turns what `action` throws into a failed step, with a log and a record.
StepResult or_failure(const Session& session, const std::string& options, cl_int failure,
                      const std::function<StepResult()>& action) {
  std::string log;
  try {
    return action();
  } catch (const BuildError& error) {
    add_to_tally(error.record());
    log = error.what();
  } catch (const Error& error) {
    record_refusal(session, error);
    log = error.what();
  }
  return conclude(session, options, failure, CL_PROGRAM_BINARY_TYPE_NONE, log + '\n');
}

StepResult lower_and_build(const Session& session, const Spirv& module,
                           std::vector<SpecValue> constants, const std::string& options) {
  // The entries are the library's own, so they have to be compiled as it would.
  for (const Device& device : session.context().devices()) {
    device::avoid_compiler_faults(*device.state());
    device::avoid_faults_of_own_launches(*device.state());
  }
  // Several devices have to agree on the kernels' names.
  const SpirvPath path = session.size() == 1 ? SpirvPath::automatic : SpirvPath::lowered;
  const Program program = session.context().build(
      module, {.constants = std::move(constants), .path = path, .flags = {options}});
  std::vector<program::DeviceProgram>& parts = program.state()->devices;

  StepResult result = conclude(session, options, CL_SUCCESS, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  Build& build = result.build;
  build.set_lowered_kernels(parts.front().kernels);
  if (parts.size() == 1) {
    build.stand_in = parts.front().handle;
    build.launch_code.push_back(std::move(parts.front().launch_code));
  } else {
    std::vector<std::string> binaries;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const program::Target target = session.target(i);
      binaries.push_back(program::fetch_binary(target, parts[i].handle));
      program::unshare_folder(program::launch_cache_of(target.device), binaries.back());
    }
    build.stand_in = session.load(binaries, true, base::join(parts.front().flags, " ").c_str());
    if (build.stand_in.get() == nullptr) throw Error{"the driver refused its own binaries"};
  }
  for (const program::DeviceProgram& part : parts) add_to_tally(part.record);
  return result;
}

spirv::Words link_words(const std::vector<spirv::Words>& modules, bool is_library) {
  if (modules.size() == 1) return modules.front();
  if constexpr (WEFT_LINKS_SPIRV) {
    std::string complaints;
    spvtools::Context context{SPV_ENV_UNIVERSAL_1_6};
    context.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                   const char* message) { complaints += message; });
    spvtools::LinkerOptions options;
    options.SetCreateLibrary(is_library);
    options.SetAllowPartialLinkage(true);  // Built-in variables are imports that nothing exports.
    spirv::Words linked;
    if (spvtools::Link(context, modules, &linked, options) == SPV_SUCCESS) return linked;
    throw Error{"cannot link the modules: " + complaints};
  }
  throw Error{"cannot link the modules: this Weft was built without SPIRV-Tools' linker",
              "link them with spirv-link first"};
}

}  // namespace

bool needs_lowering(cl_device_id device) {
  return ask(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION).bytes.find("SPIR-V") ==
             std::string::npos &&
         ask(clGetDeviceInfo, device, CL_DEVICE_COMPILER_AVAILABLE).value<cl_bool>() != CL_FALSE;
}

bool accept_module(cl_context context, std::string_view bytes) {
  try {
    // The library would take assembly text too.
    if (!bytes.starts_with("\x03\x02\x23\x07") && !bytes.starts_with("\x07\x23\x02\x03"))
      throw Error{"clCreateProgramWithIL was given no SPIR-V: the magic number is missing"};
    Spirv::memory(bytes, module_name);
    return true;
  } catch (const Error& error) {
    record_refusal({context, devices_of(context)}, error);
    return false;
  }
}

cl_int check_spec_constant(std::string_view module, cl_uint id, std::size_t bytes) {
  try {
    const std::vector<SpecConstant> constants = constants_in(Spirv::memory(module, module_name));
    const auto found = std::ranges::find(constants, id, &SpecConstant::id);
    if (found == constants.end()) return CL_INVALID_SPEC_ID;
    return bytes == bytes_of(*found) ? CL_SUCCESS : CL_INVALID_VALUE;
  } catch (const SpirvError&) {
    return CL_SUCCESS;  // The build has a log in which to say what is wrong.
  }
}

StepResult build_module(const Session& session, std::string_view module, const SpecBytes& constants,
                        const std::string& options) {
  return or_failure(session, options, CL_BUILD_PROGRAM_FAILURE, [&] {
    const Spirv loaded = Spirv::memory(module, module_name);
    return lower_and_build(session, loaded, to_spec_values(loaded, constants), options);
  });
}

StepResult compile_module(const Session& session, std::string_view module,
                          const SpecBytes& constants, const std::string& options) {
  return or_failure(session, options, CL_COMPILE_PROGRAM_FAILURE, [&] {
    const Spirv loaded = Spirv::memory(module, module_name);
    StepResult result =
        conclude(session, options, CL_SUCCESS, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    spirv::Words& words = result.build.object;
    words.assign(loaded.words().begin(), loaded.words().end());
    spirv::reporting_faults(module_name, [&] {
      spirv::Module parsed = spirv::read_module(loaded.words(), SpirvRules::lenient);
      spirv::specialise(parsed, to_spec_values(loaded, constants), words);
    });
    return result;
  });
}

StepResult link_modules(const Session& session, std::span<const ProgramView> inputs,
                        const std::string& options) {
  return or_failure(session, options, CL_LINK_PROGRAM_FAILURE, [&] {
    std::vector<spirv::Words> modules;
    for (const ProgramView& input : inputs) {
      if (!input.build || input.build->object.empty()) {
        throw Error{"this driver takes no SPIR-V, so a module links only with compiled modules",
                    "compile all parts of the program to SPIR-V"};
      }
      modules.push_back(input.build->object);
    }
    const bool is_library = options.find("-create-library") != std::string::npos;
    spirv::Words linked = link_words(modules, is_library);
    if (!is_library)
      return lower_and_build(
          session, Spirv::memory(std::span<const std::uint32_t>{linked}, module_name), {}, options);
    StepResult result = conclude(session, options, CL_SUCCESS, CL_PROGRAM_BINARY_TYPE_LIBRARY);
    result.build.object = std::move(linked);
    return result;
  });
}

}  // namespace weft::layer
