#include "program/spirv_frontend.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "base/embedded.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "program/driver.hpp"
#include "program/program.hpp"
#include "source/flags.hpp"
#include "spirv/binary.hpp"
#include "spirv/lower.hpp"

namespace weft {
namespace program {
namespace {

/// OpenCL 3.0 made optional what every device of OpenCL 2 has.
bool has_language_feature(const Device& device, std::string_view feature) {
  if (device.info().opencl.major != 3) return device.info().opencl.major == 2;
  std::vector<cl_name_version> features;
  device.state()->handle.getInfo(CL_DEVICE_OPENCL_C_FEATURES, &features);
  return std::ranges::any_of(features,
                             [&](const cl_name_version& own) { return own.name == feature; });
}

bool meets(const Device& device, const spirv::Requirement& requirement) {
  const DeviceInfo& info = device.info();
  const std::string& feature = requirement.feature;
  if (feature == "__opencl_c_images") return info.has_images;
  if (feature == "cles_khr_int64") return info.has_int64;
  if (feature == "cl_khr_subgroups") return info.has_sub_groups;
  if (feature.starts_with("__opencl_c_")) return has_language_feature(device, feature);
  return info.has_extension(feature) || feature == spirv::address_feature(info.address_bits);
}

void check_requirements(const Device& device, const std::vector<spirv::Requirement>& requirements) {
  for (const spirv::Requirement& requirement : requirements) {
    if (meets(device, requirement)) continue;
    throw spirv::Fault{fmt::format("{} lacks {}, which is needed for {}", device.info().name,
                                   requirement.feature, requirement.reason),
                       "use another device, or compile the module for this one"};
  }
}

/// Empty if nothing speaks against the native path.
std::string why_not_native(const Device& device, const spirv::Module& module, SpirvPath path) {
  const DeviceInfo& info = device.info();
  if (path == SpirvPath::lowered) return "that was asked for";
  if (info.spirv_versions.empty()) return "the driver takes no SPIR-V";
  const Version version{1, static_cast<int>(spirv::minor_version(module.version))};
  if (version > info.spirv_versions.back()) {
    return fmt::format("the module is SPIR-V 1.{}, and the driver takes up to 1.{}", version.minor,
                       info.spirv_versions.back().minor);
  }
  if (module.address_bits != info.address_bits) {
    return fmt::format("the module has {}-bit addresses, and the device {}-bit ones",
                       module.address_bits, info.address_bits);
  }
  if (info.type == DeviceType::cpu && spirv::tests_generic_pointers(module)) {
    return "the module asks where a generic pointer points, which CPU drivers cannot tell";
  }
  constexpr std::array<std::string_view, 12> replaced{"half_sin", "half_cos", "half_tan", "sin",
                                                      "cos",      "tan",      "sincos",   "pow",
                                                      "powr",     "pown",     "rootn",    "fmod"};
  if (device.state()->workarounds.replaces_vector_math &&
      spirv::calls_on_vectors(module, replaced)) {
    return "the module calls a vector function that this driver gets wrong";
  }
  if (path == SpirvPath::automatic && !module.repaired.empty()) {
    return "the module had to be repaired, first at " + module.repaired;
  }
  if (path == SpirvPath::automatic && spirv::shares_local_variables(module)) {
    return "the module uses a local variable outside its kernel, which some drivers get wrong";
  }
  return {};
}

cl::Program create_from_module(const Target& target, const spirv::Words& words, cl_int& status) {
  auto* create = &clCreateProgramWithIL;
  if (!device::has_core_il_call(target.device.info())) {
    create = reinterpret_cast<decltype(create)>(clGetExtensionFunctionAddressForPlatform(
        target.device.state()->platform, "clCreateProgramWithILKHR"));
  }
  status = CL_INVALID_OPERATION;
  if (!create) return {};
  return cl::Program{
      create(target.context.handle.get(), words.data(), words.size() * sizeof words[0], &status)};
}

struct NativeAttempt {
  Compiled compiled{};
  /// Why there is no program. Empty if there is one.
  std::string refusal{};
};

NativeAttempt build_natively(const Target& target, const spirv::Words& words,
                             const std::vector<Signature>& kernels,
                             std::span<const std::string> flags) {
  cl_int status = CL_SUCCESS;
  cl::Program created = create_from_module(target, words, status);
  if (status != CL_SUCCESS) {
    return {.refusal = "the driver refused the module with " + device::describe_status(status)};
  }
  Compiled compiled = build_created(target, std::move(created), flags);
  if (compiled.program.get() == nullptr) {
    const auto& diagnostics = compiled.entry.diagnostics;
    const auto error =
        std::ranges::find(diagnostics, Diagnostic::Severity::error, &Diagnostic::severity);
    return {.refusal = "the driver could not build the module: " + error->message};
  }
  const std::vector<std::string> built = kernel_names(compiled.program);
  for (const Signature& kernel : kernels) {
    if (std::ranges::find(built, kernel.name) != built.end()) continue;
    return {.refusal = fmt::format("the driver's program lacks the kernel '{}'", kernel.name)};
  }
  compiled.entry.kernels = kernels;
  return {std::move(compiled)};
}

Compiled build_lowered(const Target& target, spirv::Module module, std::vector<Signature> kernels,
                       std::vector<std::string> flags) {
  spirv::Lowered lowered = spirv::lower(std::move(module));
  check_requirements(target.device, lowered.requirements);
  flags = lowered_flags(std::move(flags), lowered.source, target.device);
  Compiled compiled = compile_text(target, std::move(lowered.source), flags);
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    if (lowered.kernels[index] != kernels[index].name)
      kernels[index].symbol = lowered.kernels[index];
  }
  compiled.entry.kernels = std::move(kernels);
  return compiled;
}

spirv::Module specialised_module(const Spirv& binary, const SpirvOptions& options) {
  spirv::Module module = spirv::read_module(binary.words(), options.rules);
  spirv::specialise(module, options.constants);
  return module;
}

/// Empty if the module cannot be lowered.
KernelText lowered_kernel(const Spirv& binary, const SpirvOptions& options,
                          const std::string& kernel) {
  try {
    spirv::Module module = specialised_module(binary, options);
    const auto entry = std::ranges::find(module.entry_points, kernel, &spirv::EntryPoint::name);
    const auto index = static_cast<std::size_t>(entry - module.entry_points.begin());
    spirv::Lowered lowered = spirv::lower(std::move(module));
    return {std::move(lowered.source), lowered.kernels.at(index)};
  } catch (const spirv::Fault&) {
    return {};
  }
}

}  // namespace

std::vector<std::string> lowered_flags(std::vector<std::string> flags, std::string_view text,
                                       const Device& device) {
  // Nobody can act on a warning about generated code.
  flags.emplace_back("-w");
  // The module's own language no longer matters.
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-cl-std="); });
  if (text.find(spirv::opencl_c_2_notice) != std::string_view::npos)
    flags.emplace_back(device.info().opencl.major >= 3 ? "-cl-std=CL3.0" : "-cl-std=CL2.0");
  return flags;
}

Compiled build_module(const Target& target, std::span<const std::uint32_t> given,
                      const SpirvOptions& options, const std::vector<std::string>& flags) {
  spirv::Module module = spirv::read_module(given, options.rules);
  check_requirements(target.device, spirv::capability_requirements(module));
  // The values are written into the module, since few drivers can set them.
  spirv::Words words{given.begin(), given.end()};
  spirv::specialise(module, options.constants, words);
  std::vector<Signature> kernels = spirv::signatures(module);

  NativeAttempt attempt{.refusal = why_not_native(target.device, module, options.path)};
  if (attempt.refusal.empty()) attempt = build_natively(target, words, kernels, flags);
  if (attempt.refusal.empty()) {
    attempt.compiled.entry.notes.emplace_back("built natively from SPIR-V");
    return std::move(attempt.compiled);
  }
  if (options.path == SpirvPath::native) {
    throw spirv::Fault{"cannot build it natively: " + attempt.refusal,
                       "let Weft lower it to OpenCL C"};
  }
  Compiled compiled = build_lowered(target, std::move(module), std::move(kernels), flags);
  compiled.entry.notes.push_back("lowered to OpenCL C: " + attempt.refusal);
  return compiled;
}

SpirvFrontend::SpirvFrontend(const Spirv& module, const SpirvOptions& options)
    : module_{module}, options_{options} {
  constexpr std::array paths{"automatic", "native", "lowered"};
  const source::SortedOptions sorted = source::sort_options({.flags = options.flags});
  const auto words = module.words();
  input_ = {.name = module.name(),
            .key_parts = {{"module", base::digest({reinterpret_cast<const char*>(words.data()),
                                                   words.size_bytes()})},
                          {"path", paths.at(static_cast<std::size_t>(options.path))},
                          {"rules", options.rules == SpirvRules::strict ? "strict" : "lenient"},
                          {"constants", base::join(options.constants, " ", spirv::to_string)},
                          {"translator", std::string{base::translator_digest()}}},
            .flags = sorted.driver_flags,
            .options = options.flags};
  for (const SpecValue& value : options.constants) {
    input_.options.push_back("--constant=" + spirv::to_string(value));
  }
  if (!module.path().empty())
    input_.files.push_back(base::to_text(std::filesystem::absolute(module.path())));
  if (!sorted.reading_flag.empty()) {
    input_.uncertain =
        fmt::format("the flag {} can make the driver read files", sorted.reading_flag);
  }
}

Compiled SpirvFrontend::compile(const Target& target) const {
  return compile_module(target, module_.words(), options_, input_.flags);
}

Job SpirvFrontend::job() const {
  const auto words = module_.words();
  return {.kind = Job::Kind::spirv,
          .flags = input_.flags,
          .binary = {reinterpret_cast<const char*>(words.data()), words.size_bytes()},
          .spirv = {options_.constants, options_.path, options_.rules}};
}

Compiled compile_module(const Target& target, std::span<const std::uint32_t> words,
                        const SpirvOptions& options, const std::vector<std::string>& flags) {
  try {
    return build_module(target, words, options, flags);
  } catch (const spirv::Fault& fault) {
    Compiled failed;
    failed.entry.diagnostics.push_back({.message = fault.placed_problem()});
    if (!fault.advice.empty()) {
      failed.entry.diagnostics.push_back(
          {.severity = Diagnostic::Severity::note, .message = fault.advice});
    }
    return failed;
  }
}

Diagnostic SpirvFrontend::locate(Diagnostic diagnostic) const {
  // A line can only be one of the text that `Spirv::lower` gives.
  diagnostic.file = diagnostic.line == 0 ? module_.name() : module_.name() + " (lowered)";
  return diagnostic;
}

}  // namespace program

Program Context::build(const Spirv& module, const SpirvOptions& options) const {
  const program::SpirvFrontend frontend{module, options};
  Program built = program::build(*this, frontend);
  built.state()->translation_flags = [module, options,
                                      flags = frontend.input().flags](const Device& device) {
    return program::lowered_flags(
        flags, spirv::lower(program::specialised_module(module, options)).source, device);
  };
  const auto is_native = [](const program::DeviceProgram& own) { return own.source.empty(); };
  if (std::ranges::any_of(built.state()->devices, is_native)) {
    built.state()->lower = std::bind_front(program::lowered_kernel, module, options);
  }
  return built;
}

}  // namespace weft
