#include "program/driver.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/resources.hpp>

#include "base/folder.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "device/identity.hpp"
#include "device/workarounds.hpp"
#include "source/flags.hpp"
#include "source/unit.hpp"

namespace weft::program {
namespace {

/// Drivers take flags from their variables too. The key holds such a flag, but not what it reads.
std::string doubt_about_environment(std::span<const KeyPart> parts) {
  constexpr std::string_view prefix = "environment ";
  for (const KeyPart& part : parts) {
    if (!part.name.starts_with(prefix)) continue;
    for (const std::string_view word : base::split(part.value, ' ')) {
      if (!source::reads_files(word)) continue;
      return fmt::format("the flag {} in {} can make the driver read files", word,
                         part.name.substr(prefix.size()));
    }
  }
  return {};
}

cl_int call_build(const Target& target, const cl::Program& program,
                  std::span<const std::string> flags, std::string_view salt = {}) {
  std::vector<std::string_view> all{flags.begin(), flags.end()};
  for (const std::string_view extra : {target.device.state()->quirks.build_flag, salt}) {
    if (!extra.empty()) all.push_back(extra);
  }
  const cl_device_id devices[] = {target.device.native()};
  return clBuildProgram(program.get(), 1, devices, base::join(all, " ").c_str(), nullptr, nullptr);
}

std::string build_log(const Target& target, const cl::Program& program) {
  std::string log;
  program.getBuildInfo(target.device.state()->handle, CL_PROGRAM_BUILD_LOG, &log);
  return base::trim(log).empty() ? std::string{} : log;
}

/// Intel's list of names is that of the context's first device, even if it was built for another.
std::vector<std::string> names_of_created_kernels(cl::Program program) {
  std::vector<cl::Kernel> kernels;
  device::check(program.createKernels(&kernels), "clCreateKernelsInProgram",
                "listing a program's kernels");
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const cl::Kernel& kernel : kernels)
    names.push_back(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
  return names;
}

}  // namespace

Compiler identify_compiler(const Target& target) {
  const device::DeviceState& device = *target.device.state();
  Compiler compiler;
  compiler.key_parts = device::compiler_settings(device);
  compiler.doubt = doubt_about_environment(compiler.key_parts);
  const cache::Settings& cache = target.context.cache.settings();
  if (!cache.enabled && !cache.keep_records) return compiler;
  try {
    const std::vector<KeyPart>& files = device.driver->key_parts(cache);
    compiler.key_parts.insert(compiler.key_parts.end(), files.begin(), files.end());
  } catch (const FileError& error) {
    compiler.doubt = fmt::format("the driver's compiler is not known: {}", error.what());
  }
  return compiler;
}

std::vector<KeyPart> device_key_parts(const DeviceInfo& info) {
  return {{"device", info.name + ", " + info.vendor + ", " + info.version},
          {"extensions", base::digest(base::join(info.extensions, " "))},
          {"driver", info.driver_version},
          {"platform", info.platform.name + ", " + info.platform.version}};
}

device::DriverCache launch_cache_of(const Device& device) {
  const auto find = device.state()->quirks.launch_cache;
  return find != nullptr ? find() : device::DriverCache{};
}

Compiled build_created(const Target& target, cl::Program program,
                       std::span<const std::string> flags) {
  const std::string salt =
      device::driver_cache_salt(target.device.state()->quirks, identify_compiler(target).key_parts);
  const cl_int status = call_build(target, program, flags, salt);
  Compiled compiled;
  cache::Entry& entry = compiled.entry;
  entry.log = build_log(target, program);
  entry.diagnostics = source::parse_log(entry.log);

  const auto is_error = [](const Diagnostic& diagnostic) {
    return diagnostic.severity == Diagnostic::Severity::error;
  };
  if (status == CL_SUCCESS) {
    compiled.program = std::move(program);
  } else if (std::ranges::none_of(entry.diagnostics, is_error)) {
    entry.diagnostics.push_back(
        {.message = "clBuildProgram failed with " + device::describe_status(status)});
  }
  return compiled;
}

Compiled compile_text(const Target& target, std::string text, std::span<const std::string> flags) {
  cl_int status = CL_SUCCESS;
  // To OpenCL, a length of zero means that the length is unknown.
  const std::string whole =
      device::text_for_compiler(*target.device.state(), text.empty() ? "\n" : text);
  cl::Program program{target.context.handle, whole, false, &status};
  device::check(status, "clCreateProgramWithSource", "building a program");
  Compiled compiled = build_created(target, std::move(program), flags);
  const DeviceInfo& info = target.device.info();
  if (compiled.program.get() == nullptr && !info.has_int64 &&
      text.find("long") != std::string::npos) {
    compiled.entry.diagnostics.push_back(
        {.severity = Diagnostic::Severity::note,
         .message =
             info.name + " has no 64-bit integers: its embedded profile lacks cles_khr_int64"});
  }
  compiled.entry.source = std::move(text);
  return compiled;
}

cl::Program load_binary(const Target& target, std::string_view binary,
                        std::span<const std::string> flags) {
  const cl_device_id devices[] = {target.device.native()};
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  cl::Program program{clCreateProgramWithBinary(target.context.handle.get(), 1, devices, &size,
                                                &bytes, nullptr, &status)};
  if (status != CL_SUCCESS || call_build(target, program, flags) != CL_SUCCESS) return {};
  return program;
}

std::vector<std::string> kernel_names(const cl::Program& program) {
  // Asked for the names of no kernels, one driver fails and another corrupts the heap.
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) return {};
  const std::string list = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  const auto names = base::split(base::trim(list), ';');
  return names.empty() ? names_of_created_kernels(program)
                       : std::vector<std::string>{names.begin(), names.end()};
}

bool reports_variables(const cl::Program& program, const Device& device) {
  std::size_t bytes = 0;
  program.getBuildInfo(device.state()->handle, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, &bytes);
  return bytes > 0;
}

std::string fetch_binary(const Target& target, const cl::Program& program) {
  std::vector<cl::Device> devices;
  std::vector<std::size_t> sizes;
  if (program.getInfo(CL_PROGRAM_DEVICES, &devices) != CL_SUCCESS ||
      program.getInfo(CL_PROGRAM_BINARY_SIZES, &sizes) != CL_SUCCESS) {
    return {};
  }
  // There is a place for each device of the program, built or not.
  std::vector<std::string> binaries;
  std::vector<char*> places;
  binaries.reserve(sizes.size());
  places.reserve(sizes.size());
  for (const std::size_t size : sizes) places.push_back(binaries.emplace_back(size, '\0').data());
  const auto own = std::ranges::find(devices, target.device.native(), &cl::Device::get);
  const auto index = sizes.size() == 1 ? 0 : static_cast<std::size_t>(own - devices.begin());
  if (index >= sizes.size() ||
      clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, places.size() * sizeof(char*),
                       places.data(), nullptr) != CL_SUCCESS) {
    return {};
  }
  return std::move(binaries[index]);
}

// A comment that the driver has never seen makes it assemble the same code once more.
void recover_resources(const Target& target, Compiled& compiled,
                       std::span<const std::string> flags) {
  cache::Entry& entry = compiled.entry;
  if (!target.device.state()->quirks.cache_hides_resources || compiled.program.get() == nullptr ||
      entry.kernels.empty() || !parse_resources(entry.log).empty()) {
    return;
  }
  std::string ptx = fetch_binary(target, compiled.program);
  ptx.insert(std::min(ptx.find('\0'), ptx.size()), "\n// " + base::unique_name() + "\n");
  const cl::Program again = load_binary(target, ptx, flags);
  if (again.get() != nullptr) entry.log += build_log(target, again);
}

}  // namespace weft::program
