#include "device/layer.hpp"

#include <mutex>

#include "base/system.hpp"

namespace weft::device {

void bypass_layer(cl_device_id device) {
  static std::once_flag once;
  std::call_once(once, [&] {
    if (!base::environment("OPENCL_LAYERS")) return;
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
    if (platform == nullptr) return;
    if (void* bypass = clGetExtensionFunctionAddressForPlatform(platform, layer_bypass_name)) {
      reinterpret_cast<LayerBypass*>(bypass)(entry_point_names.data(), entry_points().data(),
                                             entry_point_names.size());
    }
  });
}

}  // namespace weft::device
