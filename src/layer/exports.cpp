// What loaders look for, by cl_loader_layers and cl_khr_icd.
#include <cstring>
#include <exception>
#include <string_view>

#include <CL/cl.h>
#include <weft/attributes.h>

#include "base/log.hpp"
#include "layer/start.hpp"

namespace {

constexpr cl_uint layer_api_version = 0x4240;
constexpr cl_uint layer_name = 0x4241;

void warn_of_failed_start(const std::exception& error) {
  weft::base::Logger{}.warn("the layer did not start: {}", error.what());
}

}  // namespace

extern "C" {

WEFT_API cl_int CL_API_CALL clGetLayerInfo(cl_uint name, std::size_t room, void* value,
                                           std::size_t* size) {
  const auto give = [&](const auto& answer) {
    if (value != nullptr && room < sizeof answer) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, &answer, sizeof answer);
    if (size != nullptr) *size = sizeof answer;
    return CL_SUCCESS;
  };
  if (name == layer_api_version) return give(cl_uint{100});
  return name == layer_name ? give("Weft " WEFT_VERSION) : CL_INVALID_VALUE;
}

WEFT_API cl_int CL_API_CALL clInitLayer(cl_uint target_count, void* const* target, cl_uint* count,
                                        void* const** table) {
  if (target == nullptr || count == nullptr || table == nullptr) return CL_INVALID_VALUE;
  try {
    const auto hooks = weft::layer::start_as_layer({target, target_count});
    *count = static_cast<cl_uint>(hooks.size());
    *table = hooks.data();
    return CL_SUCCESS;
  } catch (const std::exception& error) {
    warn_of_failed_start(error);
    return CL_OUT_OF_HOST_MEMORY;
  }
}

WEFT_API cl_int CL_API_CALL clInitLayerWithProperties(cl_uint target_count, void* const* target,
                                                      cl_uint* count, void* const** table,
                                                      const cl_ulong* /* properties */) {
  return clInitLayer(target_count, target, count, table);
}

/// The layer lasts as long as the process, which may have another loader.
WEFT_API cl_int CL_API_CALL clDeinitLayer() {
  return CL_SUCCESS;
}

/// A loader's first question to a driver. With no answer, it goes on to the real ones.
WEFT_API void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  try {
    if (name != nullptr && std::string_view{name} == "clIcdGetPlatformIDsKHR")
      weft::layer::start_as_driver();
  } catch (const std::exception& error) {
    warn_of_failed_start(error);
  }
  return nullptr;
}

}  // extern "C"
