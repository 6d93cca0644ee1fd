#include "layer/start.hpp"

#include <cstdlib>

#include "base/patching.hpp"
#include "base/path.hpp"
#include "device/doctor_registry.hpp"
#include "device/layer.hpp"
#include "device/lone_driver.hpp"
#include "exec/tally.hpp"
#include "layer/dispatch.hpp"
#include "layer/registry.hpp"

namespace weft::layer {
namespace {

std::filesystem::path own_library() {
  return base::library_holding(reinterpret_cast<const void*>(&start_as_driver));
}

Dispatch start() {
  // A loader unloads a driver that has no platform, and its layers before the program is done.
  const base::SharedLibrary pinned{base::to_text(own_library())};
  device::give_entry_points(next_entry_points());
  device::is_forked();  // From now on it knows.
  std::atexit(close_registry);
  tally::add(tally::Mark::opencl);

  Dispatch hooks{};
  add_device_hooks(hooks);
  add_program_hooks(hooks);
  add_build_hooks(hooks);
  add_kernel_hooks(hooks);
  add_trace_hooks(hooks);
  return hooks;
}

const Dispatch& started_hooks() {
  static const Dispatch hooks = start();
  return hooks;
}

}  // namespace

std::span<void* const> start_as_layer(std::span<void* const> target) {
  follow_loader(target);
  return started_hooks();
}

void start_as_driver() {
  const device::IcdLoader loader = device::inspect_loader(base::calling_library());
  if (loader.takes_layers || !loader.loads_drivers) return;
  Dispatch hooks = started_hooks();
  // It names no object, so nothing would tell which driver's had been called.
  hooks[slot_of("clGetExtensionFunctionAddress")] = nullptr;
  for (const device::Registration& registered : device::read_registry(loader).drivers) {
    try {
      const base::SharedLibrary driver{
          registered.library, {.binds_now = !loader.is_ocl_icd, .searches_everywhere = true}};
      if (driver.exports("clInitLayer")) continue;
      for (cl_platform_id platform : device::platforms_of(driver)) patch_driver(platform, hooks);
    } catch (const base::LoadError&) {
      continue;  // As the loader will.
    }
  }
}

}  // namespace weft::layer
