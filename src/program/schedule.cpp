#include "program/schedule.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "device/workarounds.hpp"
#include "geometry/group.hpp"
#include "geometry/limits.hpp"
#include "program/kernel_text.hpp"
#include "program/rebuild.hpp"

namespace weft::program {
namespace {

/// Whether the kernel would read a global size that its driver cuts short.
bool shows_wrong_size(const KernelState& kernel, std::size_t device_index,
                      const geometry::Pieces& pieces) {
  const device::Quirks& quirks = kernel.program->context->devices[device_index].state()->quirks;
  return std::ranges::max(pieces.boxes[0].range.global.sizes) > quirks.max_shown_global_size &&
         traits_of(kernel, device_index).reads_global_size;
}

/// Whether the kernel may be compiled for this group. Places are never given up, so a size keeps
/// its plan for as long as the kernel lives.
bool admit_group(DeviceKernel& kernel, const Extent& group) {
  const auto is_usual = [](std::size_t size) {
    return size == geometry::floor_power_of_four(size);
  };
  if (std::ranges::all_of(group.sizes, is_usual)) return true;
  for (std::optional<Extent>& place : kernel.unusual_groups) {
    if (!place) place = group;
    if (place->sizes == group.sizes) return true;
  }
  return false;
}

/// Nearly every size has a best group of its own. A driver that compiles for each gets the first
/// few of those, and after them only the usual ones.
geometry::Pieces plan_for(DeviceKernel& kernel, const Device& device, const Geometry& geometry) {
  const geometry::Pieces best = geometry::plan_pieces(geometry, device.limits(), kernel.limits);
  const auto is_admitted = [&](const geometry::Piece& piece) {
    return admit_group(kernel, piece.range.local);
  };
  const bool is_rationed =
      device.state()->quirks.launch_cache != nullptr && std::holds_alternative<Items>(geometry);
  if (!is_rationed || std::all_of(best.begin(), best.end(), is_admitted)) return best;

  // Set in place, as a copy of the limits would allocate.
  struct Restraint {
    bool& is_on;
    ~Restraint() { is_on = false; }
  } const restraint{kernel.limits.keeps_to_few_groups = true};
  return geometry::plan_pieces(geometry, device.limits(), kernel.limits);
}

/// Writes into each piece's offset where it lies, as one_launch.cl reads it.
void tell_remainder_kernel(geometry::Pieces& pieces, const Extent& items) {
  for (geometry::Piece& piece : std::span{pieces.boxes}.first(pieces.count)) {
    for (unsigned d = 0; d < items.dimensions; ++d) {
      const std::size_t left = items[d] - piece.offset[d] - piece.range.global[d];
      if (left > 0) piece.offset[d] = 2 * left + 1;
    }
  }
}

}  // namespace

const Schedule& schedule(KernelState& kernel, std::size_t device_index, const Geometry& geometry,
                         std::span<const Argument> arguments, std::size_t argument_bytes) {
  DeviceKernel& own = kernel.devices[device_index];
  const std::size_t local_bytes =
      base::checked_add(own.declared_local_bytes, argument_bytes, "local memory's size");
  std::optional<Schedule>& last = own.last_schedule;
  if (!std::holds_alternative<GridBlock>(geometry)) {
    learn_traits(kernel, device_index);
    const geometry::LocalRoom* room = own.local_rooms ? &own.local_rooms->with(arguments) : nullptr;
    if (room != nullptr && *room != own.limits.local_room) {
      own.limits.local_room = *room;
      last.reset();
    }
  }
  if (last && last->local_memory_bytes == local_bytes && last->geometry == geometry) return *last;

  // Updated in place: a copy of the limits would allocate for the name.
  own.limits.local_memory_bytes = local_bytes;
  const Device& target = kernel.program->context->devices[device_index];
  const geometry::DeviceLimits& device = target.limits();
  geometry::Pieces pieces = plan_for(own, target, geometry);
  // Only a remainder kernel sees a size that the driver would wrap, and it cannot show the user's
  // own groups.
  const bool wraps = shows_wrong_size(kernel, device_index, pieces);
  const auto needs_remainder_kernel = [&] {
    return (pieces.count > 1 || wraps) && own.limits.awareness == Awareness::geometry &&
           !std::holds_alternative<GridBlock>(geometry);
  };
  if (needs_remainder_kernel() && !own.remainder) {
    make_remainder_kernel(kernel, device_index);
    pieces = plan_for(own, target, geometry);
  }

  const device::DeviceState& state = *target.state();
  const bool may_have_barriers = own.limits.awareness == Awareness::group;
  const auto is_spoilt = [&](const geometry::Piece& piece) {
    return device::has_unavoidable_fault(state, piece.range.local, may_have_barriers);
  };
  if (!std::holds_alternative<GridBlock>(geometry) && !own.limits.required_block &&
      std::any_of(pieces.begin(), pieces.end(), is_spoilt)) {
    geometry::KernelLimits single = own.limits;
    single.max_group_items = 1;
    pieces = geometry::plan_pieces(geometry, device, single);
  }

  NDRange range = pieces.count > 0 ? pieces.boxes[0].range : NDRange{.global = Extent{0}};
  range.launches = pieces.count;
  if (pieces.count > 1) range.global = std::get<Items>(geometry);
  const DeviceKernel* substitute = nullptr;
  if (needs_remainder_kernel()) {
    substitute = &own.remainder->kernel;
    range.local.sizes = {1, 1, 1};
    tell_remainder_kernel(pieces, range.global);
  } else if (wraps) {
    throw InvalidArgument{
        fmt::format("cannot launch '{}' with {} work-items: get_global_size overflows on {}",
                    own.limits.name, to_string(range.global), device.name),
        "try get_num_groups(d) * get_local_size(d) in the kernel, or pass it the size"};
  } else if (pieces.count > 0 && geometry::volume(range.local) > own.limits.max_group_items &&
             !state.quirks.group_range_attribute.empty()) {
    substitute = &kernel_for_large_block(kernel, device_index, range.local);
  }
  for (const geometry::Piece& piece : pieces)
    device::avoid_group_faults(state, piece.range.local, may_have_barriers);
  return last.emplace(Schedule{geometry, local_bytes, pieces, substitute, range});
}

}  // namespace weft::program
