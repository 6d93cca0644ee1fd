// Built programs, and the kernels that are made from them.
#include "program/program.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/occupancy.hpp>
#include <weft/resources.hpp>

#include "base/text.hpp"
#include "device/workarounds.hpp"
#include "geometry/limits.hpp"
#include "program/cuda_frontend.hpp"
#include "program/kernel_text.hpp"

namespace weft {
namespace program {
namespace {

/// How many arguments the signature stands for, with the dynamic shared memory.
cl_uint count_arguments(const Signature& signature) {
  return static_cast<cl_uint>(signature.parameters.size() + (signature.dynamic_shared ? 1 : 0));
}

const Signature& find_signature(const ProgramState& state, std::size_t device_index,
                                std::string_view name) {
  const DeviceProgram& program = state.devices[device_index];
  const auto found = std::ranges::find(program.kernels, name, &Signature::name);
  if (found != program.kernels.end()) return *found;
  if (state.cuda) {
    state.cuda->check_not_refused(name, state.context->devices[device_index], program.record);
  }
  throw InvalidArgument{
      fmt::format("{} has no kernel '{}'", program.record.name, name),
      program.kernels.empty()
          ? "it has no kernels at all: is a function marked 'kernel'?"
          : "its kernels are: " + base::join(program.kernels, ", ", &Signature::name)};
}

/// What a kernel needs of a device, as its driver reports it.
struct KernelInfo {
  std::size_t max_group_items;
  std::size_t preferred_multiple;
  std::size_t local_memory_bytes;
};

KernelInfo read_kernel_info(const cl::Kernel& kernel, const Device& device) {
  const auto ask = [&](cl_kernel_work_group_info name, auto value) -> std::size_t {
    device::check(kernel.getWorkGroupInfo(device.state()->handle, name, &value),
                  "clGetKernelWorkGroupInfo", "reading a kernel's limits");
    return value;
  };
  return {ask(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{}),
          ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, std::size_t{}),
          ask(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{})};
}

std::size_t declared_local_bytes(const Signature& signature, const KernelInfo& info,
                                 const device::Quirks& quirks) {
  const std::size_t slack = takes_local_memory(signature) ? 0 : quirks.local_memory_slack_bytes;
  return info.local_memory_bytes - std::min(info.local_memory_bytes, slack);
}

std::size_t launchable_items(const Signature& signature, const KernelInfo& info,
                             const device::DeviceState& device) {
  const bool can_be_rebuilt_larger = !device.quirks.group_range_attribute.empty() &&
                                     !signature.required_block &&
                                     info.max_group_items == device.info.max_group_items;
  return device.quirks.understates_group_size || can_be_rebuilt_larger
             ? geometry::largest_block(device.limits)
             : info.max_group_items;
}

geometry::KernelLimits to_kernel_limits(const Signature& signature, const KernelInfo& info,
                                        const device::DeviceState& device) {
  const device::Quirks& quirks = device.quirks;
  const std::size_t bound =
      signature.max_block_items != 0 ? signature.max_block_items : geometry::unlimited;
  return {.name = signature.name,
          .max_group_items = std::min(info.max_group_items, bound),
          .max_block_items = std::min(launchable_items(signature, info, device), bound),
          .preferred_multiple = std::max<std::size_t>(info.preferred_multiple, 1),
          .local_memory_bytes = declared_local_bytes(signature, info, quirks),
          .required_block = signature.required_block,
          .launch_bound = bound};
}

/// What a GPU's driver says that a work-item keeps in scratch memory; 0 if it does not say.
std::size_t read_spill_bytes(const cl::Kernel& kernel, const KernelInfo& info,
                             const device::DeviceState& device) {
  const auto ask = [&](cl_kernel_work_group_info name) -> std::size_t {
    cl_ulong bytes = 0;
    return kernel.getWorkGroupInfo(device.handle, name, &bytes) == CL_SUCCESS ? bytes : 0;
  };
  if (device.info.type != DeviceType::gpu) return 0;
  if (device.info.has_extension("cl_intel_required_subgroup_size")) {
    // The answer is for a hardware thread. The multiple is its work-items, or those of a fused
    // pair.
    return ask(CL_KERNEL_SPILL_MEM_SIZE_INTEL) / std::max<std::size_t>(info.preferred_multiple, 1);
  }
  // AMD's private segment leaves out what is in registers.
  const bool tells_scratch = device.info.has_extension("cl_amd_device_attribute_query");
  return tells_scratch ? ask(CL_KERNEL_PRIVATE_MEM_SIZE) : 0;
}

/// Where the build's log gives the registers, they tell the largest group better than the driver.
void apply_registers(geometry::KernelLimits& limits, std::string_view log, std::string_view symbol,
                     const device::DeviceState& device) {
  for (const KernelResources& resources : parse_resources(log)) {
    if (resources.kernel != symbol) continue;
    limits.registers = resources.registers;
    // The stack also holds arrays, and the code may store one value in several places.
    limits.spill_bytes = std::min(resources.stack_bytes, resources.spill_store_bytes);
  }
  if (limits.registers == 0 || !device.quirks.understates_group_size || !device.limits.unit ||
      limits.required_block) {
    return;
  }
  const auto fits = [&](std::size_t items) {
    const auto resident =
        geometry::occupancy(items, device.limits, {.registers = limits.registers});
    return resident && resident->blocks_per_unit > 0;
  };
  const std::size_t warp = device.limits.warp_width;
  while (limits.max_block_items > limits.max_group_items && !fits(limits.max_block_items)) {
    limits.max_block_items = (limits.max_block_items - 1) / warp * warp;
  }
  limits.max_group_items = limits.max_block_items;
}

}  // namespace

bool takes_local_memory(const Signature& signature) {
  return signature.dynamic_shared ||
         std::ranges::count(signature.parameters, Parameter::Kind::local, &Parameter::kind) > 0;
}

DeviceKernel create_kernel(const DeviceProgram& program, const Signature& signature,
                           const Device& device) {
  const std::string& symbol = signature.symbol.empty() ? signature.name : signature.symbol;
  cl_int status = CL_SUCCESS;
  cl::Kernel handle{program.handle, symbol.c_str(), &status};
  device::check(status, "clCreateKernel", "making the kernel '" + signature.name + "'");
  const KernelInfo info = read_kernel_info(handle, device);
  auto limits = to_kernel_limits(signature, info, *device.state());
  limits.spill_bytes = read_spill_bytes(handle, info, *device.state());
  apply_registers(limits, program.record.log, symbol, *device.state());
  return {std::move(handle), &signature, limits.local_memory_bytes, std::move(limits)};
}

void set_trap_record(cl_kernel kernel, const Signature& signature, cl_mem record) {
  device::check(clSetKernelArg(kernel, count_arguments(signature), sizeof(cl_mem), &record),
                "clSetKernelArg", "making room for a kernel's assertions");
}

void waive_local_limit(const Kernel& kernel) {
  KernelState& state = *kernel.state();
  for (std::size_t i = 0; i < state.devices.size(); ++i) {
    std::size_t& bytes = state.devices[i].declared_local_bytes;
    bytes = std::min(bytes, state.program->context->devices[i].info().local_memory_bytes);
  }
}

}  // namespace program

Kernel Program::kernel(std::string_view name) const {
  device::check_not_forked();
  auto kernel = std::make_shared<program::KernelState>();
  kernel->program = state();
  kernel->label = runtime::make_label(fmt::format("kernel '{}'", name));
  for (std::size_t i = 0; i < state()->devices.size(); ++i) {
    if (state()->devices[i].handle.get() == nullptr) {
      kernel->devices.emplace_back();
      continue;
    }
    const Device& device = state()->context->devices[i];
    const Signature& signature = program::find_signature(*state(), i, name);
    program::DeviceKernel& own = kernel->devices.emplace_back(
        program::create_kernel(state()->devices[i], signature, device));
    if (state()->cuda &&
        own.handle.getInfo<CL_KERNEL_NUM_ARGS>() > program::count_arguments(signature)) {
      own.explain_trap =
          std::make_shared<const runtime::ExplainTrap>(state()->cuda->trap_explainer(name, device));
      program::set_trap_record(own.handle.get(), signature, nullptr);
    }
  }
  return Kernel{std::move(kernel)};
}

const std::vector<Signature>& Program::signatures() const {
  return state()->devices.front().kernels;
}

bool Program::has_variables() const {
  return program::has_variables(*state(), 0);
}

const BuildRecord& Program::record() const {
  return state()->devices.front().record;
}

const BuildRecord& Program::record(const Device& device) const {
  return state()->devices[state()->context->index_of(device)].record;
}

cl_program Program::native() const {
  return native(state()->context->devices.front());
}

cl_program Program::native(const Device& device) const {
  device::avoid_faults_of_own_launches(*device.state());
  return state()->devices[state()->context->index_of(device)].handle.get();
}

const Signature& Kernel::signature() const {
  return *state()->devices.front().signature;
}

cl_kernel Kernel::native() const {
  return native(state()->program->context->devices.front());
}

cl_kernel Kernel::native(const Device& device) const {
  device::avoid_faults_of_own_launches(*device.state());
  return state()->devices[state()->program->context->index_of(device)].handle.get();
}

}  // namespace weft
