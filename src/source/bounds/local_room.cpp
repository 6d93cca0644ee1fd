#include "source/bounds/local_room.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "source/bounds/expansions.hpp"
#include "source/bounds/interpreter.hpp"

namespace weft::source::bounds {
namespace {

using Fit = Footprint::Fit;
using Trial = std::function<Footprint(const Group&)>;

Group line_of(std::size_t items, unsigned dimension) {
  Group group{1, 1, 1};
  group[dimension] = items;
  return group;
}

/// The longest line of work-items that fits, given that one work-item does.
std::size_t longest_line(const Trial& trial, unsigned dimension, std::size_t max_items) {
  const auto fits = [&](std::size_t items) {
    return trial(line_of(items, dimension)).fit == Fit::within;
  };
  if (fits(max_items)) return geometry::unlimited;
  std::size_t fitting = 1;
  for (std::size_t failing = max_items; failing - fitting > 1;) {
    const std::size_t middle = fitting + (failing - fitting) / 2;
    (fits(middle) ? fitting : failing) = middle;
  }
  return fitting;
}

/// The most work-items that fit in any shape within `box`, for ids that share one array as in
/// `y * get_local_size(0) + x`. Lines are the worst shapes for such sums, but not for every index.
std::size_t most_items(const Trial& trial, const Group& box, std::size_t items) {
  for (const std::size_t length : box) {
    if (length > 1) items = std::min(items, length);
  }
  const auto all_shapes_fit = [&] {
    for (std::size_t z = 1; z <= std::min(box[2], items); z *= 2) {
      for (std::size_t y = 1; y <= std::min(box[1], items / z); y *= 2) {
        if (trial({std::min(box[0], items / (y * z)), y, z}).fit != Fit::within) return false;
      }
    }
    return true;
  };
  while (items > 1 && !all_shapes_fit()) items = std::bit_floor(items - 1);
  return items;
}

/// The group in which the kernel writes all that it reads, if half of that group would not do.
std::optional<Extent> filling_group(const Trial& trial, const Group& largest) {
  Group rounded = largest;  // Rows are often padded by an element.
  for (std::size_t& items : rounded) items = std::bit_floor(items);
  for (const Group& group : {rounded, largest}) {
    if (trial(group).reads_unwritten) continue;
    for (unsigned d = 0; d < 3; ++d) {
      Group half = group;
      half[d] -= half[d] / 2;
      if (trial(half).reads_unwritten) return Extent{group[0], group[1], group[2]};
    }
    break;
  }
  return std::nullopt;
}

geometry::LocalRoom unknown_room(const Footprint& footprint) {
  return {.is_known = false, .array = std::string{footprint.array}};
}

}  // namespace

LocalMemoryUse::LocalMemoryUse(std::string_view text, std::string kernel)
    : kernel_{std::move(kernel)} {
  for (std::vector<Token>& tokens : expansions(text)) {
    auto reading = std::make_unique<Interpreter>(std::move(tokens));
    if (reading->defines(kernel_)) readings_.push_back(std::move(reading));
  }
}

LocalMemoryUse::LocalMemoryUse(LocalMemoryUse&&) noexcept = default;
LocalMemoryUse& LocalMemoryUse::operator=(LocalMemoryUse&&) noexcept = default;
LocalMemoryUse::~LocalMemoryUse() = default;

geometry::LocalRoom LocalMemoryUse::room(std::span<const LocalSize> arguments,
                                         std::size_t max_items) {
  if (readings_.empty()) return {.is_known = false};
  unsigned asked = 0;
  auto periods = Footprint{}.periods;
  const Trial trial = [&](const Group& group) {
    Footprint worst;
    for (const auto& reading : readings_) {
      const Footprint own = reading->run(kernel_, group, arguments);
      asked |= own.asked;
      for (unsigned d = 0; d < 3; ++d) periods[d] = std::min(periods[d], own.periods[d]);
      if (own.fit != Fit::within) return own;
      worst.reads_unwritten = worst.reads_unwritten || own.reads_unwritten;
    }
    return worst;
  };
  if (const Footprint one = trial({1, 1, 1}); one.fit != Fit::within) return unknown_room(one);

  geometry::LocalRoom room;
  for (unsigned d = 0; d < 3; ++d) {
    room.extent[d] = longest_line(trial, d, max_items);
    if (room.extent[d] == geometry::unlimited) continue;
    const Footprint beyond = trial(line_of(room.extent[d] + 1, d));
    // No kernel shares memory among groups that are one wide: such a bound is a failure to prove.
    if (room.extent[d] == 1 && (d == 0 || beyond.fit == Fit::unknown)) return unknown_room(beyond);
    room.array = beyond.array;
  }
  // An index that wraps round stays within its array, but more work-items would share its places.
  unsigned wrapping = 0;
  for (unsigned d = 0; d < 3; ++d) {
    if (room.extent[d] != geometry::unlimited || periods[d] > static_cast<double>(max_items))
      continue;
    room.extent[d] = static_cast<std::size_t>(periods[d]);
    wrapping |= 1U << d;
  }
  const bool has_places = ((asked | wrapping) & local_ids) != 0 || !room.array.empty();
  Group box;
  for (unsigned d = 0; d < 3; ++d) {
    // Work-items that the kernel does not tell apart would share their places.
    if (has_places && (asked & (1U << d)) == 0 && room.extent[d] == geometry::unlimited) {
      room.extent[d] = 1;
    }
    box[d] = std::min(room.extent[d], max_items);
  }

  if (trial(box).fit != Fit::within) {
    room.items = most_items(trial, box, max_items);
  } else if (std::ranges::max(room.extent) != geometry::unlimited) {
    // A global id gives no sign of what a smaller group would leave unwritten.
    const bool wraps_global_id = (wrapping & ~asked) != 0 && (asked & group_size) == 0;
    room.needed = wraps_global_id ? Extent{box[0], box[1], box[2]} : filling_group(trial, box);
  }
  return room;
}

}  // namespace weft::source::bounds
