// What the layer adds to a driver's offer: SPIR-V, and the way past the layer for Weft itself.
#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "device/layer.hpp"
#include "exec/tally.hpp"
#include "layer/dispatch.hpp"
#include "layer/lowering.hpp"
#include "layer/program_hooks.hpp"

namespace weft::layer {
namespace {

constexpr std::string_view il_extension = "cl_khr_il_program";
constexpr cl_uint newest_spirv_minor = 6;

std::string name_and_version(std::string_view name, cl_uint minor) {
  cl_name_version entry{CL_MAKE_VERSION(1U, minor, 0U), {}};
  name.copy(entry.name, name.size());
  return Answer::of(entry).bytes;
}

/// Lists of text end in a zero byte, and the others are arrays.
Answer with_spirv(cl_device_info name, const Answer& own) {
  const bool is_listed = own.bytes.find(il_extension) != std::string::npos;
  std::string list = name == CL_DEVICE_EXTENSIONS || name == CL_DEVICE_IL_VERSION
                         ? std::string{base::trim(own.text())}
                         : own.bytes;
  const auto add_word = [&](std::string_view word) {
    list.append(list.empty() ? "" : " ") += word;
  };
  switch (name) {
    case CL_DEVICE_EXTENSIONS:
      if (!is_listed) add_word(il_extension);
      return Answer::of_text(list);
    case CL_DEVICE_IL_VERSION:
      for (cl_uint minor = 0; minor <= newest_spirv_minor; ++minor)
        add_word(fmt::format("SPIR-V_1.{}", minor));
      return Answer::of_text(list);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
      if (!is_listed) list += name_and_version(il_extension, 0);
      return {list, own.error};
    default:
      for (cl_uint minor = 0; minor <= newest_spirv_minor; ++minor)
        list += name_and_version("SPIR-V", minor);
      return {list, own.error};
  }
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                   std::size_t* size) {
  const bool tells_of_spirv = name == CL_DEVICE_EXTENSIONS || name == CL_DEVICE_IL_VERSION ||
                              name == CL_DEVICE_EXTENSIONS_WITH_VERSION ||
                              name == CL_DEVICE_ILS_WITH_VERSION;
  if (!tells_of_spirv || !needs_lowering(device))
    return clGetDeviceInfo(device, name, room, value, size);
  return with_spirv(name, ask(clGetDeviceInfo, device, name)).give(room, value, size);
}

void CL_API_CALL bypass(const std::string_view* names, void** calls, std::size_t count) {
  constexpr device::EntryPoint skipping[] = {
      "clGetDeviceInfo",           "clCreateProgramWithSource",
      "clCreateProgramWithBinary", "clCreateProgramWithIL",
      "clCreateCommandQueue",      "clGetExtensionFunctionAddressForPlatform"};
  // By name, since the application's Weft may be of another release.
  for (const device::EntryPoint point : skipping) {
    const auto* found = std::find(names, names + count, device::entry_point_names[point.index]);
    if (found != names + count && calls[found - names] != nullptr)
      calls[found - names] = device::entry_points()[point.index];
  }
  tally::add(tally::Mark::weft);
}

void* own_extension(const char* name) {
  const std::string_view wanted = name != nullptr ? name : "";
  if (wanted == "clCreateProgramWithILKHR")
    return reinterpret_cast<void*>(&Guarded<create_with_il_extension>::call);
  if (wanted == device::layer_bypass_name)
    return reinterpret_cast<void*>(static_cast<device::LayerBypass*>(&bypass));
  return nullptr;
}

void* platform_extension(cl_platform_id platform, const char* name) {
  void* own = own_extension(name);
  return own != nullptr ? own : clGetExtensionFunctionAddressForPlatform(platform, name);
}

/// Only a loader calls this one through a table.
void* any_extension(const char* name) {
  void* const own = own_extension(name);
  void* const next = next_call(nullptr, slot_of("clGetExtensionFunctionAddress"));
  if (own != nullptr || next == nullptr) return own;
  return reinterpret_cast<decltype(&clGetExtensionFunctionAddress)>(next)(name);
}

}  // namespace

void add_device_hooks(Dispatch& hooks) {
  WEFT_HOOK(hooks, clGetDeviceInfo, device_info);
  WEFT_HOOK(hooks, clGetExtensionFunctionAddressForPlatform, platform_extension);
  WEFT_HOOK(hooks, clGetExtensionFunctionAddress, any_extension);
}

}  // namespace weft::layer
