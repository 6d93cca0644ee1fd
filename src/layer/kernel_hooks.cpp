// Kernels come from a program's stand-in, but have to seem the program's own, and keep it alive.
#include <algorithm>

#include "layer/dispatch.hpp"
#include "layer/registry.hpp"

namespace weft::layer {
namespace {

cl_kernel track_kernel(cl_kernel kernel, const ProgramView& program) {
  if (kernel == nullptr || !program.tracked) return kernel;
  TrackedKernel tracked{program.handle,
                        ask(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME).text()};
  const std::lock_guard lock{registry().mutex};
  registry().kernels[kernel] = std::move(tracked);
  ++program.tracked->kernels;
  return kernel;
}

cl_kernel create_kernel(cl_program handle, const char* name, cl_int* status) {
  const ProgramView program = view_of(handle);
  if (name != nullptr && program.build && !program.build->kernels.empty()) {
    const std::vector<Signature>& kernels = program.build->kernels;
    const auto found = std::ranges::find(kernels, std::string_view{name}, &Signature::name);
    if (found == kernels.end()) {
      if (status != nullptr) *status = CL_INVALID_KERNEL_NAME;
      return nullptr;
    }
    name = symbol_of(*found).c_str();
  }
  return track_kernel(clCreateKernel(program.built(), name, status), program);
}

cl_int create_all_kernels(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  const ProgramView program = view_of(handle);
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const cl_int status = clCreateKernelsInProgram(program.built(), room, kernels, count);
  if (status != CL_SUCCESS || kernels == nullptr) return status;
  for (cl_kernel kernel : std::span{kernels, std::min(room, *count)}) track_kernel(kernel, program);
  return status;
}

cl_kernel clone_kernel(cl_kernel kernel, cl_int* status) {
  return track_kernel(WEFT_NEXT(clCloneKernel)(kernel, status),
                      view_of(find_kernel(kernel).program));
}

cl_int retain_kernel(cl_kernel kernel) {
  const cl_int status = clRetainKernel(kernel);
  const std::lock_guard lock{registry().mutex};
  const auto found = registry().kernels.find(kernel);
  if (found != registry().kernels.end()) ++found->second.references;
  return status;
}

cl_int release_kernel(cl_kernel kernel) {
  cl_program orphan = nullptr;
  {
    // First, since the driver may give the handle to another thread's new kernel at once.
    const std::lock_guard lock{registry().mutex};
    const auto found = registry().kernels.find(kernel);
    if (found != registry().kernels.end() && --found->second.references == 0) {
      orphan = found->second.program;
      --registry().programs.at(orphan)->kernels;
      registry().kernels.erase(found);
    }
  }
  const cl_int status = WEFT_NEXT(clReleaseKernel)(kernel);
  release_if_unused(orphan);
  return status;
}

cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, std::size_t room, void* value,
                   std::size_t* size) {
  const TrackedKernel tracked = find_kernel(kernel);
  if (const auto build = view_of(tracked.program).build) {
    if (name == CL_KERNEL_PROGRAM) return Answer::of(tracked.program).give(room, value, size);
    if (const Answer* kept = build->find({name, tracked.symbol}))
      return kept->give(room, value, size);
  }
  return clGetKernelInfo(kernel, name, room, value, size);
}

cl_int argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, std::size_t room,
                     void* value, std::size_t* size) {
  const TrackedKernel tracked = find_kernel(kernel);
  if (const auto build = view_of(tracked.program).build) {
    if (const Answer* kept = build->find({name, tracked.symbol, index}))
      return kept->give(room, value, size);
  }
  return clGetKernelArgInfo(kernel, index, name, room, value, size);
}

}  // namespace

void add_kernel_hooks(Dispatch& hooks) {
  WEFT_HOOK(hooks, clCreateKernel, create_kernel);
  WEFT_HOOK(hooks, clCreateKernelsInProgram, create_all_kernels);
  WEFT_HOOK(hooks, clCloneKernel, clone_kernel);
  WEFT_HOOK(hooks, clRetainKernel, retain_kernel);
  WEFT_HOOK(hooks, clReleaseKernel, release_kernel);
  WEFT_HOOK(hooks, clGetKernelInfo, kernel_info);
  WEFT_HOOK(hooks, clGetKernelArgInfo, argument_info);
}

}  // namespace weft::layer
