#include "layer/registry.hpp"

#include <algorithm>

namespace weft::layer {

void Build::set_lowered_kernels(std::vector<Signature> lowered) {
  kernels = std::move(lowered);
  std::ranges::move(describe_kernels(kernels), std::back_inserter(devices.front().transcript));
}

const Build::OnDevice* Build::on(cl_device_id device) const {
  const auto found = std::ranges::find(devices, device, &OnDevice::device);
  return found != devices.end() ? &*found : nullptr;
}

const Answer* Build::find(const Question& question) const {
  return devices.empty() ? nullptr : find_answer(devices.front().transcript, question);
}

Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

ProgramView view_of(cl_program program) {
  const std::lock_guard lock{registry().mutex};
  const auto found = registry().programs.find(program);
  if (found == registry().programs.end()) return {program};
  return {program, found->second, found->second->build};
}

TrackedKernel find_kernel(cl_kernel kernel) {
  const std::lock_guard lock{registry().mutex};
  const auto found = registry().kernels.find(kernel);
  return found != registry().kernels.end() ? found->second : TrackedKernel{};
}

std::string kernel_name(cl_kernel kernel) {
  const TrackedKernel tracked = find_kernel(kernel);
  if (tracked.program == nullptr)
    return ask(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME).text();
  const auto build = view_of(tracked.program).build;
  const Answer* name = build ? build->find({CL_KERNEL_FUNCTION_NAME, tracked.symbol}) : nullptr;
  return name != nullptr ? name->text() : tracked.symbol;
}

cl_program track(cl_program program, TrackedProgram tracked) {
  if (program == nullptr) return nullptr;
  auto shared = std::make_shared<TrackedProgram>(std::move(tracked));
  const std::lock_guard lock{registry().mutex};
  registry().programs[program].swap(shared);
  return program;
}

void release_if_unused(cl_program program) {
  std::unique_lock lock{registry().mutex};
  const auto found = registry().programs.find(program);
  if (found == registry().programs.end()) return;
  if (found->second->references > 0 || found->second->kernels > 0) return;
  auto build = std::move(found->second->build);
  registry().programs.erase(found);
  lock.unlock();
  build.reset();  // Its launch code goes with the program.
  clReleaseProgram(program);
}

void close_registry() {
  if (device::is_forked()) return;
  std::vector<std::shared_ptr<program::LaunchCodeKeeper>> keepers;
  const std::lock_guard lock{registry().mutex};
  registry().has_closed = true;
  for (const auto& [handle, program] : registry().programs) {
    if (!program->build) continue;
    std::ranges::move(program->build->launch_code, std::back_inserter(keepers));
  }
}

}  // namespace weft::layer
