// Reads what a driver says of a device into DeviceInfo.
#include "device/device.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "device/identity.hpp"
#include "device/layer.hpp"
#include "device/workarounds.hpp"
#include "geometry/architectures.hpp"

namespace weft {
namespace device {
namespace {

/// Asks for what every device must report, and for what only some do.
class InfoReader {
 public:
  explicit InfoReader(const cl::Device& device) : device_{device} {}

  template <class T>
  T required(cl_device_info name) const {
    T value{};
    check(device_.getInfo(name, &value), "clGetDeviceInfo", "reading a device's properties");
    return value;
  }

  template <class T>
  T optional(cl_device_info name) const {
    T value{};
    return device_.getInfo(name, &value) == CL_SUCCESS ? value : T{};
  }

  std::string text(cl_device_info name) const {
    return std::string{base::trim(required<std::string>(name))};
  }

 private:
  const cl::Device& device_;
};

/// The first "major.minor" in a text such as "OpenCL 3.0 CUDA" or "SPIR-V_1.2".
Version parse_version(std::string_view text) {
  Version version;
  const char* end = text.data() + text.size();
  const char* digits = text.data() + std::min(text.find_first_of("0123456789"), text.size());
  const char* dot = std::from_chars(digits, end, version.major).ptr;
  if (dot != end && *dot == '.') std::from_chars(dot + 1, end, version.minor);
  return version;
}

DeviceType to_device_type(cl_device_type bits) {
  // A simulator claims every type; it runs on the CPU.
  if ((bits & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
  if ((bits & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  return (bits & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? DeviceType::accelerator : DeviceType::other;
}

void read_identity(const InfoReader& ask, DeviceInfo& info) {
  info.name = ask.text(CL_DEVICE_NAME);
  info.vendor = ask.text(CL_DEVICE_VENDOR);
  info.type = to_device_type(ask.required<cl_device_type>(CL_DEVICE_TYPE));
  info.driver_version = ask.text(CL_DRIVER_VERSION);
  info.version = ask.text(CL_DEVICE_VERSION);
  info.opencl = parse_version(info.version);
  const std::string extensions = ask.text(CL_DEVICE_EXTENSIONS);
  for (const auto extension : base::split(extensions, ' ')) info.extensions.emplace_back(extension);
}

std::size_t read_warp_width(const InfoReader& ask, const DeviceInfo& info) {
  if (info.type == DeviceType::cpu) return info.float_vector_width;
  std::size_t width = 0;
  if (info.has_extension("cl_nv_device_attribute_query")) {
    width = ask.optional<cl_uint>(CL_DEVICE_WARP_SIZE_NV);
  } else if (info.has_extension("cl_amd_device_attribute_query")) {
    width = ask.optional<cl_uint>(CL_DEVICE_WAVEFRONT_WIDTH_AMD);
  } else if (info.opencl >= Version{3, 0}) {
    width = ask.optional<std::size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  }
  return width != 0 ? width : 32;
}

void read_processors(const InfoReader& ask, const Quirks& quirks, DeviceInfo& info) {
  info.compute_units = std::max(1U, ask.required<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS));
  info.clock_mhz = ask.optional<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.float_vector_width =
      std::max<std::size_t>(ask.optional<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
                            info.type == DeviceType::cpu ? quirks.least_cpu_vector_width : 1);
  info.warp_width = read_warp_width(ask, info);
  info.max_group_items = ask.required<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  auto extent = ask.required<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  extent.resize(3, 1);
  std::ranges::copy(extent, info.max_group_extent.begin());
  info.address_bits = ask.required<cl_uint>(CL_DEVICE_ADDRESS_BITS);
}

void read_memory(const InfoReader& ask, DeviceInfo& info) {
  info.global_memory_bytes = ask.required<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation_bytes = ask.required<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory_bytes = ask.required<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  info.constant_memory_bytes = ask.required<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  info.cache_bytes = ask.optional<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info.max_parameter_bytes = ask.required<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
  info.slice_alignment_bytes =
      std::max(1U, ask.required<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
  info.shares_host_memory = ask.optional<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
}

void read_features(const InfoReader& ask, const Quirks& quirks, DeviceInfo& info) {
  info.has_compiler = ask.required<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) != 0;
  info.has_int64 = !ask.optional<std::string>(CL_DEVICE_PROFILE).starts_with("EMBEDDED_PROFILE") ||
                   info.has_extension("cles_khr_int64");
  info.has_fp16 = info.has_extension("cl_khr_fp16");
  info.has_fp64 = info.has_extension("cl_khr_fp64");
  info.has_sub_groups =
      info.has_extension("cl_khr_subgroups") || info.has_extension("cl_intel_subgroups") ||
      (info.opencl >= Version{2, 1} && ask.optional<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0);
  if (quirks.has_faulty_sub_groups != nullptr && quirks.has_faulty_sub_groups(info))
    info.has_sub_groups = false;
  if (info.has_extension("cl_intel_required_subgroup_size")) {
    info.sub_group_sizes = ask.optional<std::vector<std::size_t>>(CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    std::ranges::sort(info.sub_group_sizes);
  }
  info.has_out_of_order_queues =
      (ask.optional<cl_command_queue_properties>(CL_DEVICE_QUEUE_PROPERTIES) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;

  info.has_images = ask.optional<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != 0;
  const auto size = [&](cl_device_info name) { return ask.optional<std::size_t>(name); };
  info.max_image_2d = {size(CL_DEVICE_IMAGE2D_MAX_WIDTH), size(CL_DEVICE_IMAGE2D_MAX_HEIGHT), 1};
  info.max_image_3d = {size(CL_DEVICE_IMAGE3D_MAX_WIDTH), size(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                       size(CL_DEVICE_IMAGE3D_MAX_DEPTH)};
  info.max_image_layers = size(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  info.max_buffer_image_pixels = size(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
  if (info.opencl.major == 2 || info.has_extension("cl_khr_image2d_from_buffer")) {
    info.image_pitch_alignment_pixels = ask.optional<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT);
    info.image_base_alignment_pixels =
        ask.optional<cl_uint>(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT);
  }

  if (has_core_il_call(info) || info.has_extension("cl_khr_il_program")) {
    const auto languages = ask.optional<std::string>(CL_DEVICE_IL_VERSION);
    for (const auto language : base::split(languages, ' ')) {
      if (language.starts_with("SPIR-V")) info.spirv_versions.push_back(parse_version(language));
    }
    std::ranges::sort(info.spirv_versions);
  }
  if (info.has_extension("cl_nv_device_attribute_query")) {
    info.compute_capability = {
        static_cast<int>(ask.optional<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)),
        static_cast<int>(ask.optional<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV))};
  }
}

/// Also counts Xe-cores, where the driver has counted their execution units.
std::optional<geometry::ComputeUnit> read_intel_architecture(const InfoReader& ask,
                                                             DeviceInfo& info) {
  const auto known =
      geometry::intel_architecture(ask.optional<cl_uint>(CL_DEVICE_IP_VERSION_INTEL));
  // On some GPUs a sub-slice is only half an Xe-core.
  const std::size_t per_core =
      known ? known->execution_units : ask.optional<cl_uint>(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL);
  info.compute_units = base::ceil_div(info.compute_units, std::max<std::size_t>(per_core, 1));
  if (!known) return std::nullopt;
  info.architecture = known->name;
  info.warp_width = known->warp_width;
  return known->unit;
}

/// Names a GPU's architecture, and gives its compute unit if Weft knows it.
std::optional<geometry::ComputeUnit> read_architecture(const InfoReader& ask, DeviceInfo& info) {
  if (const auto [major, minor] = info.compute_capability; major != 0) {
    info.architecture = fmt::format("sm_{}{}", major, minor);
    return geometry::nvidia_unit(static_cast<unsigned>(10 * major + minor));
  }
  if (info.name.starts_with("gfx")) {
    info.architecture = info.name.substr(0, info.name.find(':'));
    return geometry::amd_unit(info.architecture);
  }
  if (info.type == DeviceType::gpu && info.has_extension("cl_intel_device_attribute_query"))
    return read_intel_architecture(ask, info);
  // Adrenos can all have one name, and their model only in the version: "OpenCL 3.0 Adreno(TM)
  // 730".
  constexpr std::string_view adreno = "Adreno(TM) ";
  if (const std::size_t start = info.version.find(adreno); start != std::string::npos)
    info.architecture = "adreno-" + base::lowercase(info.version.substr(start + adreno.size()));
  return std::nullopt;
}

geometry::DeviceLimits read_limits(const InfoReader& ask, const DeviceInfo& info,
                                   const Quirks& quirks,
                                   const std::optional<geometry::ComputeUnit>& unit) {
  const std::size_t addressable = info.address_bits < 64 ? UINT32_MAX : geometry::unlimited;
  return {.name = info.name,
          .is_cpu = info.type == DeviceType::cpu,
          .compute_units = info.compute_units,
          .warp_width = info.warp_width,
          .max_group_items = info.max_group_items,
          .max_group_extent = info.max_group_extent,
          .max_groups = quirks.max_groups,
          .max_global_items = std::min(addressable, quirks.max_global_items),
          .local_memory_bytes = info.local_memory_bytes,
          .unit = unit,
          .small_grid_items = quirks.small_grid_items,
          .max_block_items = info.has_extension("cl_amd_device_attribute_query")
                                 ? ask.optional<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD)
                                 : 0};
}

}  // namespace

bool has_core_il_call(const DeviceInfo& info) {
  return info.opencl >= Version{2, 1} && has_entry_point("clCreateProgramWithIL");
}

PlatformInfo read_platform_info(const cl::Platform& platform) {
  const auto text = [&](cl_platform_info name) {
    std::string value;
    check(platform.getInfo(name, &value), "clGetPlatformInfo", "reading a platform's properties");
    return std::string{base::trim(value)};
  };
  return {text(CL_PLATFORM_NAME), text(CL_PLATFORM_VENDOR), text(CL_PLATFORM_VERSION)};
}

}  // namespace device

std::string_view to_string(DeviceType type) {
  constexpr std::array names{"gpu", "accelerator", "cpu", "other"};
  return names[static_cast<std::size_t>(type)];
}

bool DeviceInfo::has_extension(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

Device Device::retain(cl_device_id device) {
  device::check_not_forked();
  if (device == nullptr) throw InvalidArgument{"cannot wrap a null cl_device_id"};
  device::bypass_layer(device);
  auto state = std::make_shared<device::DeviceState>();
  state->handle = cl::Device{device, true};
  const device::InfoReader ask{state->handle};
  state->platform = ask.required<cl_platform_id>(CL_DEVICE_PLATFORM);

  DeviceInfo& info = state->info;
  info.platform = device::read_platform_info(cl::Platform{state->platform});
  state->quirks = device::find_quirks(info.platform);
  device::read_identity(ask, info);
  device::read_processors(ask, state->quirks, info);
  device::read_memory(ask, info);
  device::read_features(ask, state->quirks, info);
  const auto unit = device::read_architecture(ask, info);
  state->workarounds = device::wanted_workarounds(state->quirks, info);
  state->driver = &device::DriverIdentity::of(state->platform, state->quirks);
  info.inline_ptx = state->quirks.inline_ptx;
  info.has_forward_progress = state->quirks.forward_progress_on == info.type;
  state->limits = device::read_limits(ask, info, state->quirks, unit);
  return Device{std::move(state)};
}

const DeviceInfo& Device::info() const {
  return state()->info;
}

const geometry::DeviceLimits& Device::limits() const {
  return state()->limits;
}

cl_device_id Device::native() const {
  return state()->handle.get();
}

}  // namespace weft
