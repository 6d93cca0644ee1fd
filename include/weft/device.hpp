#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <weft/attributes.h>
#include <weft/handle.hpp>
#include <weft/limits.hpp>

namespace weft {

namespace device {
struct DeviceState;
}

enum class DeviceType { gpu, accelerator, cpu, other };

WEFT_API std::string_view to_string(DeviceType type);

struct Version {
  int major = 0;
  int minor = 0;

  friend constexpr auto operator<=>(const Version&, const Version&) = default;
};

struct PlatformInfo {
  std::string name{};
  std::string vendor{};
  std::string version{};
};

/// What a device is and can do. Ask this for a capability rather than test a vendor's name.
struct DeviceInfo {
  std::string name{};
  std::string vendor{};
  DeviceType type = DeviceType::other;
  PlatformInfo platform{};
  std::string driver_version{};
  /// The device's own version string, and the OpenCL version in it.
  std::string version{};
  Version opencl{};
  /// A GPU's instruction set as its vendor's compiler names it, such as "sm_90", "gfx1100" or
  /// "dg2". Empty if it is not known.
  std::string architecture{};

  /// What runs a whole group: a core, an SM, a CU or work-group processor, or an Xe-core.
  std::size_t compute_units = 0;
  std::size_t clock_mhz = 0;
  /// The work-items that run in step: a warp or wavefront, or a CPU's float vector.
  std::size_t warp_width = 1;
  /// The floats in one of the device's own vector registers.
  std::size_t float_vector_width = 1;
  std::size_t max_group_items = 0;
  std::array<std::size_t, 3> max_group_extent{};
  std::size_t address_bits = 0;

  std::size_t global_memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  std::size_t local_memory_bytes = 0;
  std::size_t constant_memory_bytes = 0;
  std::size_t cache_bytes = 0;
  std::size_t max_parameter_bytes = 0;
  /// A slice of a buffer must start at a multiple of this to be a kernel's argument.
  std::size_t slice_alignment_bytes = 1;
  /// Whether the device works in the host's memory, so that mapping a buffer copies nothing.
  bool shares_host_memory = false;

  /// Without one, only programs that are in the cache can be built.
  bool has_compiler = true;
  /// Only a device of the embedded profile can lack `long` and `ulong`.
  bool has_int64 = true;
  bool has_fp16 = false;
  bool has_fp64 = false;
  bool has_sub_groups = false;
  /// The sizes that a kernel may require of its sub-groups, lowest first. Empty if it has no say.
  std::vector<std::size_t> sub_group_sizes{};
  bool has_out_of_order_queues = false;
  /// Whether a group that has started is known to go on while others spin. Only then may a group
  /// wait for one that started before it.
  bool has_forward_progress = false;
  bool has_images = false;
  std::array<std::size_t, 3> max_image_2d{};
  std::array<std::size_t, 3> max_image_3d{};
  std::size_t max_image_layers = 0;
  /// The longest 1D image over a buffer.
  std::size_t max_buffer_image_pixels = 0;
  /// A 2D image over a buffer has rows of a multiple of the first, and in host memory starts at a
  /// multiple of the second. They are 0 if the device has no such images.
  std::size_t image_pitch_alignment_pixels = 0;
  std::size_t image_base_alignment_pixels = 0;
  /// The SPIR-V versions that the driver itself takes, lowest first.
  std::vector<Version> spirv_versions{};
  /// Whether kernels may hold PTX in `asm` statements, and for which architecture.
  bool inline_ptx = false;
  Version compute_capability{};
  std::vector<std::string> extensions{};

  WEFT_API bool has_extension(std::string_view extension) const;
};

class WEFT_API Device : public detail::Handle<const device::DeviceState> {
 public:
  using Handle::Handle;

  /// Shares a device that the application found itself.
  static Device retain(cl_device_id device);

  const DeviceInfo& info() const;
  /// For the planners.
  const geometry::DeviceLimits& limits() const;
  cl_device_id native() const;

  friend bool operator==(const Device& a, const Device& b) { return a.native() == b.native(); }
};

/// One installed driver.
struct Platform {
  PlatformInfo info{};
  std::vector<Device> devices{};
  /// Why devices are missing from the list, if the driver gave a reason.
  std::string problem{};
  cl_platform_id native = nullptr;
};

/// Every driver, once each, the empty ones too. With no driver at all the list is empty. A
/// platform that WEFT_SKIP_PLATFORMS names is missing, or has no devices. Any threads may make this
/// or the calls below their first, at the same time.
WEFT_API std::vector<Platform> platforms();

/// Every usable device, the strongest first: GPUs, then accelerators, then CPUs.
WEFT_API std::vector<Device> devices();

/// The first of `devices()` that a selector matches: a type ("gpu", "cpu", "accelerator"), an index
/// ("1"), or part of the name of a device, its vendor or its platform, in any case. An empty
/// selector stands for WEFT_DEVICE, or else any device. Throws NoDeviceError, listing what there
/// is. Warns, once, if any device means the CPU because a registered GPU driver failed.
WEFT_API Device select_device(std::string_view selector = {});

}  // namespace weft
