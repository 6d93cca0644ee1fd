#include "program/cuda_frontend.hpp"

#include <algorithm>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "program/driver.hpp"
#include "source/cuda/translate.hpp"

namespace weft::program {
namespace {

bool can_round_division_correctly(const Device& device) {
  cl_device_fp_config config = 0;
  device.state()->handle.getInfo(CL_DEVICE_SINGLE_FP_CONFIG, &config);
  return (config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
}

// Portable files take these to mean HIP, often with warps of 64, so a `.cu` file must not see them.
// The platform is the one whose warps have 32 threads.
BuildOptions with_hip_macros(const Source& source, BuildOptions options) {
  if (!base::lowercase(source.name).ends_with(".hip")) return options;
  options.defines.insert(
      options.defines.begin(),
      {{"__HIPCC__", 1}, {"__HIP_DEVICE_COMPILE__", 1}, {"__HIP_PLATFORM_NVIDIA__", 1}});
  return options;
}

}  // namespace

CudaFrontend::CudaFrontend(const Source& source, const BuildOptions& options)
    : SourceFrontend{source, with_hip_macros(source, options)} {
  input_.key_parts.push_back({"CUDA translator", std::string{base::translator_digest()}});
}

Compiled CudaFrontend::compile(const Target& target) const {
  const DeviceInfo& info = target.device.info();
  source::cuda::Translation translation = source::cuda::translate(
      unit_.text,
      {.inline_ptx = info.inline_ptx,
       .has_exact_division = can_round_division_correctly(target.device) ||
                             std::ranges::count(unit_.flags, "-cl-fast-relaxed-math") != 0,
       .has_fp64 = info.has_fp64,
       .has_int64_atomics = info.has_extension("cl_khr_int64_base_atomics")});
  if (!translation.ok()) return {.entry = {.diagnostics = std::move(translation.diagnostics)}};

  // The driver's warnings would be about text that the user has never seen.
  std::vector<std::string> flags = unit_.flags;
  flags.emplace_back("-w");
  // CUDA rounds `/` and sqrtf correctly, and OpenCL only on request.
  if (can_round_division_correctly(target.device)) {
    flags.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
  }
  Compiled compiled = compile_text(target, std::move(translation.text), flags);
  for (const Diagnostic& diagnostic : compiled.entry.diagnostics) {
    translation.diagnostics.push_back(translation.locate(diagnostic));
  }
  compiled.entry.diagnostics = std::move(translation.diagnostics);
  compiled.entry.kernels = std::move(translation.kernels);
  return compiled;
}

}  // namespace weft::program
