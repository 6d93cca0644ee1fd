#include "device/lone_driver.hpp"

#include <algorithm>
#include <vector>

#include "base/destroyed_last.hpp"
#include "device/entry_points.hpp"

namespace weft::device {
namespace {

std::vector<cl_platform_id>& lone_platforms() {
  static auto& platforms = base::destroyed_last(std::vector<cl_platform_id>{});
  return platforms;
}

cl_int CL_API_CALL list_lone_platforms(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  const std::vector<cl_platform_id>& platforms = lone_platforms();
  if (count != nullptr) *count = static_cast<cl_uint>(platforms.size());
  std::copy_n(platforms.begin(), std::min<std::size_t>(room, platforms.size()), ids);
  return CL_SUCCESS;
}

}  // namespace

std::vector<cl_platform_id> platforms_of(const base::SharedLibrary& driver) {
  const auto find =
      driver.function<void * CL_API_CALL(const char*)>("clGetExtensionFunctionAddress");
  const auto list = reinterpret_cast<decltype(&list_lone_platforms)>(
      find != nullptr ? find("clIcdGetPlatformIDsKHR") : nullptr);
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  std::erase(platforms, nullptr);
  return platforms;
}

void bypass_loader(const base::SharedLibrary& driver) {
  std::vector<cl_platform_id>& platforms = lone_platforms() = platforms_of(driver);
  EntryPoints& calls = entry_points() = {};
  if (!platforms.empty()) {
    void* const* table = table_of(platforms.front());
    std::erase_if(platforms, [&](cl_platform_id other) { return table_of(other) != table; });
    constexpr EntryPoint last{"clGetExtensionFunctionAddressForPlatform"};
    std::copy_n(table, last.index + 1, calls.begin());
  }
  constexpr EntryPoint listing{"clGetPlatformIDs"};
  calls[listing.index] = reinterpret_cast<void*>(&list_lone_platforms);
}

}  // namespace weft::device
