#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>

#include <weft/geometry.hpp>

/// Devices and kernels as plain numbers, which is all that the planners see of them.
namespace weft::geometry {

inline constexpr std::size_t unlimited = SIZE_MAX;

/// What the groups on one of a GPU's compute units share, and the steps in which they get it.
struct ComputeUnit {
  std::size_t max_warps = 0;
  std::size_t max_blocks = 0;
  /// The most blocks of more than one warp, each of which may hold a hardware barrier.
  std::size_t max_barrier_blocks = unlimited;

  /// A warp takes all its registers from one of the unit's register files. With 0 files, every
  /// warp has registers of its own and they limit nothing.
  std::size_t register_files = 0;
  /// The 32-bit registers in a file, for each lane of a warp.
  std::size_t registers_per_lane = 0;
  std::size_t register_step = 1;
  /// The most that one work-item can address.
  std::size_t max_registers = unlimited;

  std::size_t local_memory_bytes = 0;
  /// What the system adds to each block's local memory.
  std::size_t reserved_local_bytes = 0;
  std::size_t local_step_bytes = 1;
  /// If not empty, the only sizes that a block can get, ascending. They must outlive this object.
  std::span<const std::size_t> local_sizes_kib{};
  /// A block launches only if there are registers for its warps, rounded up to a multiple of this.
  std::size_t block_warp_step = 1;
};

/// A device, real or described.
struct DeviceLimits {
  std::string name{};
  bool is_cpu = false;
  std::size_t compute_units = 1;
  /// The work-items that run in step: a warp or wavefront, or a CPU's float vector.
  std::size_t warp_width = 1;
  /// The largest group of a kernel that asks for no size. The planners choose within it.
  std::size_t max_group_items = 1;
  std::array<std::size_t, 3> max_group_extent{1, 1, 1};
  /// The most groups that one launch may have along each dimension.
  std::array<std::size_t, 3> max_groups{unlimited, unlimited, unlimited};
  /// The largest global size along a dimension: what the device's `size_t` holds, or its driver
  /// takes.
  std::size_t max_global_items = unlimited;
  /// For one group.
  std::size_t local_memory_bytes = 0;
  /// OpenCL does not report this, so it is there only for the architectures that Weft knows.
  std::optional<ComputeUnit> unit{};
  /// In a launch that is shorter than this along every dimension, the driver takes the offsets to
  /// be less than it too.
  std::size_t small_grid_items = 0;
  /// The largest block of a kernel that is compiled for it, if that is beyond `max_group_items`.
  std::size_t max_block_items = 0;
};

/// How much of its launch a kernel can notice.
enum class Awareness {
  /// Its global id alone, so it can run in pieces as it is.
  global_id,
  /// Sizes or group ids too. It can run in pieces as a remainder kernel: the same source, built so
  /// that the work-item functions show a single launch in groups of one.
  geometry,
  /// Its work-items may cooperate, or nothing is known. It needs a single launch.
  group,
};

/// The groups that keep within a kernel's local arrays and `Local` arguments. It bounds the groups
/// that the planners choose, and not a user's own `Block`.
struct LocalRoom {
  /// If not, no group is known to be safe, and the planners refuse to choose one.
  bool is_known = true;
  /// The array that sets the bounds, or that defies them. It may be empty.
  std::string array{};
  std::array<std::size_t, 3> extent{unlimited, unlimited, unlimited};
  std::size_t items = unlimited;
  /// The group that fills the array, if a smaller one would read what nobody has written.
  std::optional<Extent> needed{};

  bool operator==(const LocalRoom&) const = default;
};

/// A kernel as built for a device. The default stands for any kernel that the device can run.
struct KernelLimits {
  std::string name{};
  /// The largest group that is known to launch. The planners choose within it.
  std::size_t max_group_items = unlimited;
  /// The largest block that a user may ask for. It is larger where the driver understates, and
  /// where Weft compiles the kernel again for a large block.
  std::size_t max_block_items = unlimited;
  std::size_t preferred_multiple = 1;
  /// Declared in the kernel and passed as arguments, together.
  std::size_t local_memory_bytes = 0;
  std::optional<Extent> required_block{};
  /// The most work-items in a group by the kernel's own word: CUDA's `__launch_bounds__`.
  std::size_t launch_bound = unlimited;
  /// For each work-item; 0 if unknown.
  std::size_t registers = 0;
  /// What a work-item keeps in memory for want of registers; 0 if unknown.
  std::size_t spill_bytes = 0;
  /// Whether neighbours along the first dimension touch memory far apart, as in a transpose.
  bool strided = false;
  /// Whether work-items have arrays of their own, which a CPU keeps for a whole group at once.
  bool private_arrays = false;
  Awareness awareness = Awareness::group;
  LocalRoom local_room{};
  /// If the kernel's language has warps, their width. Planned groups are whole warps where they can
  /// be.
  std::size_t warp_items = 1;
  /// Whether a CPU's groups for `Items` keep to the powers of four even where another size would be
  /// faster, so that its driver has few to compile.
  bool keeps_to_few_groups = false;
};

}  // namespace weft::geometry
