#include "ops/common/nvidia/nvidia.hpp"

#include "program/hopper_frontend.hpp"
#include "program/program.hpp"
#include "runtime/context.hpp"

namespace weft::ops::nvidia {
namespace {

std::string setting_against_hopper(const Context& context) {
  if (!runtime::core_of(context)->options.allow_hopper) return "ContextOptions::allow_hopper";
  return program::setting_against(context, "WEFT_HOPPER");
}

Program build_for_hopper(const Context& context, const Device& device, const Source& source,
                         const BuildOptions& options) {
  return program::build_for(context, device, program::HopperFrontend{source, options});
}

}  // namespace

std::string needs_volta(const dispatch::Problem&, const DeviceInfo& device) {
  if (device.inline_ptx && device.compute_capability >= Version{7, 0}) return "";
  return "it needs an NVIDIA GPU of compute capability 7.0 or later";
}

std::string needs_ptx(const dispatch::Problem&, const DeviceInfo& device) {
  if (device.inline_ptx && device.compute_capability >= Version{8, 0}) return "";
  return "it needs an NVIDIA GPU of compute capability 8.0 or later";
}

std::string needs_hopper(const dispatch::Problem&, const DeviceInfo& device) {
  if (device.inline_ptx && device.compute_capability == Version{9, 0}) return "";
  return "it needs an NVIDIA GPU of compute capability 9.0";
}

constinit const dispatch::Feature hopper{.name = "the Hopper tier",
                                         .turned_off_by = setting_against_hopper,
                                         .prove = prove_hopper,
                                         .build = build_for_hopper,
                                         .adapt = program::waive_local_limit};

constinit const dispatch::Feature extra_local_memory{
    .name = "extra local memory", .adapt = program::waive_local_limit, .is_expected = false};

std::size_t most_local_bytes(const dispatch::Planner& planner) {
  const geometry::DeviceLimits& limits = planner.limits;
  if (!planner.device.inline_ptx || !limits.unit || !planner.has(extra_local_memory))
    return limits.local_memory_bytes;
  return limits.unit->local_memory_bytes - limits.unit->reserved_local_bytes;
}

}  // namespace weft::ops::nvidia
