// Exact ranges that no good group divides, cut into boxes that some do.
#include <algorithm>
#include <bit>

#include <weft/error.hpp>
#include <weft/planners.hpp>

#include "base/checked.hpp"
#include "geometry/group.hpp"

namespace weft::geometry {
namespace {

/// About what a GPU's compute unit holds at once. One wave of poor groups is over as soon as a
/// second launch would be.
constexpr std::size_t groups_in_a_wave = 32;

/// A remainder kernel has to be compiled, which only a launch of many poor groups repays.
constexpr std::size_t groups_worth_a_remainder_kernel = std::size_t{1} << 17;

/// NVIDIA's driver hands a kernel its global offset in 32 bits.
constexpr std::size_t max_offset = 0x7fffffff;

/// Whether `group`, the best that divides `items`, wastes more time than further launches cost.
bool is_awkward(const Extent& items, const Extent& group, const DeviceLimits& device,
                const KernelLimits& kernel) {
  if (!within_group_counts(items, group, device)) return true;
  const std::size_t total = volume(items);
  const std::size_t size = volume(group);
  if (device.is_cpu ? total < cpu_small_launch
                    : total / size <= groups_in_a_wave * device.compute_units) {
    return false;
  }

  const std::size_t ideal = ideal_group_items(total, device, kernel);
  const bool flat = items[1] == 1 && items[2] == 1;
  const std::size_t row =
      std::min({items[0], ideal, flat ? ideal : ideal_row_items(items, ideal, device, kernel)});
  if (kernel.strided && !flat && group[0] > 4 * row) return true;
  if (device.is_cpu) {
    if (flat) return size < ideal && (size < cpu_loop_items || size % cpu_loop_step != 0);
    return group[0] < std::min(row, cpu_loop_step) || size < std::min(ideal, cpu_loop_step);
  }
  const std::size_t lanes = base::round_up(size, device.warp_width);
  return 8 * size < 5 * ideal || (8 * size < 7 * lanes && ideal >= device.warp_width) ||
         2 * group[0] < row;
}

bool is_worth_cutting(const Extent& items, const DeviceLimits& device, const KernelLimits& kernel) {
  if (kernel.awareness == Awareness::group || fixed_group(kernel) || items.empty() ||
      volume(items) == unlimited || std::ranges::max(items.sizes) > device.max_global_items) {
    return false;
  }
  if (kernel.awareness == Awareness::global_id) return true;
  if (std::ranges::max(items.sizes) > max_offset) return false;
  const Extent group = dividing_group(items, device, kernel);
  return volume(items) / volume(group) >= groups_worth_a_remainder_kernel ||
         !within_group_counts(items, group, device);
}

/// The powers of two at whose multiples a box is best cut.
Extent cutting_steps(const Extent& box, const DeviceLimits& device, const KernelLimits& kernel) {
  Extent steps = padded_group(box, device, kernel);
  if (device.is_cpu && box[1] == 1 && box[2] == 1) {
    // The remainder may run in groups of one, so it has to be a tiny share.
    steps.sizes[0] = std::min(steps[0], floor_power_of_four(1 + box[0] / cpu_loop_items));
  }
  for (unsigned d = 0; d < 3; ++d) {
    steps.sizes[d] = steps[d] >= box[d] ? 1 : std::bit_floor(steps[d]);
  }
  return steps;
}

/// Adds a box to `pieces`, cut at most once along each dimension from `first` on.
void add_box(Pieces& pieces, const std::array<std::size_t, 3>& offset, const Extent& box,
             unsigned first, const DeviceLimits& device, const KernelLimits& kernel) {
  if (is_awkward(box, dividing_group(box, device, kernel), device, kernel)) {
    const Extent steps = cutting_steps(box, device, kernel);
    for (unsigned d = first; d < 3; ++d) {
      Extent whole = box;
      Extent rest = box;
      rest.sizes[d] = box[d] % steps[d];
      if (rest[d] == 0) continue;
      whole.sizes[d] -= rest[d];
      // A short piece must not lie far out. It goes first, unless a remainder kernel would then get
      // the other's length as its offset: for that, both pieces are long.
      const bool is_far = device.small_grid_items != 0 && whole[d] >= device.small_grid_items;
      const bool lengthens = is_far && kernel.awareness == Awareness::geometry;
      if (lengthens) {
        const std::size_t long_enough = base::round_up(device.small_grid_items, steps[d]);
        if (whole[d] < 2 * long_enough) continue;
        whole.sizes[d] -= long_enough;
        rest.sizes[d] += long_enough;
      }
      std::array<std::size_t, 3> whole_offset = offset;
      std::array<std::size_t, 3> rest_offset = offset;
      if (whole[d] <= max_offset && (!is_far || lengthens)) {
        rest_offset[d] = whole[d];  // This keeps the large part's accesses aligned.
      } else {
        whole_offset[d] = rest[d];
      }
      add_box(pieces, whole_offset, whole, d + 1, device, kernel);
      add_box(pieces, rest_offset, rest, d + 1, device, kernel);
      return;
    }
  }
  pieces.boxes[pieces.count++] = {offset, plan_range(Items{box}, device, kernel)};
}

}  // namespace

Pieces plan_pieces(const Geometry& geometry, const DeviceLimits& device,
                   const KernelLimits& kernel) {
  Pieces pieces;
  const auto* items = std::get_if<Items>(&geometry);
  if (items != nullptr && is_worth_cutting(*items, device, kernel)) {
    try {
      add_box(pieces, {}, *items, 0, device, kernel);
    } catch (const InvalidArgument&) {
      plan_range(geometry, device, kernel);  // Its refusal gives the user's size, not a piece's.
      throw;
    }
  } else if (const NDRange range = plan_range(geometry, device, kernel); !range.global.empty()) {
    pieces.boxes[pieces.count++].range = range;
  }
  return pieces;
}

}  // namespace weft::geometry
