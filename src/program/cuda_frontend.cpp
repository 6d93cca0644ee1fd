#include "program/cuda_frontend.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "program/driver.hpp"
#include "program/program.hpp"
#include "source/cuda/translate.hpp"

namespace weft::program {
namespace {

bool can_round_division_correctly(const Device& device) {
  cl_device_fp_config config = 0;
  device.state()->handle.getInfo(CL_DEVICE_SINGLE_FP_CONFIG, &config);
  return (config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
}

std::vector<std::string> translation_flags(std::vector<std::string> flags, const Device& device) {
  // The driver's warnings would be about text that the user has never seen.
  flags.emplace_back("-w");
  // CUDA rounds `/` and sqrtf correctly, and OpenCL only on request.
  if (can_round_division_correctly(device))
    flags.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
  return flags;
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

source::cuda::SubGroups sub_groups_of(const DeviceInfo& info) {
  using enum source::cuda::SubGroups;
  if (!info.has_sub_groups || info.inline_ptx) return unused;
  if (std::ranges::count(info.sub_group_sizes, 32U) != 0) return required;
  return info.warp_width >= 32 ? as_they_come : unused;
}

source::cuda::Target target_of(const Device& device, const std::vector<std::string>& flags) {
  const DeviceInfo& info = device.info();
  const auto has_flag = [&](const char* flag) { return std::ranges::count(flags, flag) != 0; };
  const auto [major, minor] = info.compute_capability;
  return {.inline_ptx = info.inline_ptx,
          .compute_capability = static_cast<unsigned>(10 * major + minor),
          .has_exact_division =
              can_round_division_correctly(device) || has_flag("-cl-fast-relaxed-math"),
          .has_fp64 = info.has_fp64,
          .has_int64_atomics = info.has_extension("cl_khr_int64_base_atomics"),
          .has_single_literals = has_flag("-cl-single-precision-constant"),
          .sub_groups = sub_groups_of(info)};
}

}  // namespace

CudaFrontend::CudaFrontend(const Source& source, const BuildOptions& options)
    : SourceFrontend{source, with_hip_macros(source, options)} {
  input_.key_parts.push_back({"CUDA translator", std::string{base::translator_digest()}});
}

Compiled CudaFrontend::compile(const Target& target) const {
  return compile_cuda(target, unit_.text, unit_.flags);
}

Compiled compile_cuda(const Target& target, const std::string& text,
                      const std::vector<std::string>& input_flags) {
  source::cuda::Target wanted = target_of(target.device, input_flags);
  source::cuda::Translation translation = source::cuda::translate(text, wanted);
  if (!translation.ok()) return {.entry = {.diagnostics = std::move(translation.diagnostics)}};

  const std::vector<std::string> flags = translation_flags(input_flags, target.device);
  Compiled compiled = compile_text(target, std::move(translation.text), flags);
  // A compiler may be unable to give some kernel sub-groups of 32.
  if (compiled.program.get() == nullptr && wanted.sub_groups != source::cuda::SubGroups::unused) {
    wanted.sub_groups = source::cuda::SubGroups::unused;
    translation = source::cuda::translate(text, wanted);
    compiled = compile_text(target, std::move(translation.text), flags);
  }
  for (const Diagnostic& diagnostic : compiled.entry.diagnostics) {
    translation.diagnostics.push_back(translation.locate(diagnostic));
  }
  compiled.entry.diagnostics = std::move(translation.diagnostics);
  compiled.entry.kernels = std::move(translation.kernels);
  return compiled;
}

void CudaFrontend::check_not_refused(std::string_view kernel, const Device& device,
                                     BuildRecord record) const {
  const auto refused = source::cuda::translate(unit_.text, target_of(device, unit_.flags)).refused;
  // A template is listed without its arguments.
  const std::string_view name = kernel.substr(0, kernel.find('<'));
  const auto found = std::ranges::find(refused, name, &source::cuda::RefusedKernel::name);
  if (found == refused.end()) return;
  record.ok = false;
  record.diagnostics.clear();
  for (const Diagnostic& diagnostic : found->reason) {
    record.diagnostics.push_back(locate(diagnostic));
  }
  throw BuildError{std::move(record)};
}

runtime::ExplainTrap CudaFrontend::trap_explainer(std::string_view kernel,
                                                  const Device& device) const {
  return [self = shared_from_this(), target = target_of(device, unit_.flags),
          name = std::string{kernel}](const runtime::TrapRecord& record) {
    const auto traps = source::cuda::translate(self->unit_.text, target).traps;
    if (record.trap > traps.size()) {
      return fmt::format("kernel '{}' wrote outside its buffers", name);
    }
    const Diagnostic trap = self->locate(traps[record.trap - 1]);
    const auto& [number, block, thread] = record;
    return fmt::format("{}:{}: {} in kernel '{}', block [{},{},{}], thread [{},{},{}]", trap.file,
                       trap.line, trap.message, name, block[0], block[1], block[2], thread[0],
                       thread[1], thread[2]);
  };
}

Program build(const Context& context, CudaFrontend&& frontend) {
  const auto kept = std::make_shared<CudaFrontend>(std::move(frontend));
  Program program = build(context, *kept);
  program.state()->cuda = kept;
  program.state()->translation_flags = std::bind_front(translation_flags, kept->input().flags);
  return program;
}

}  // namespace weft::program
