#include "program/local_rooms.hpp"

#include <algorithm>
#include <utility>

namespace weft::program {

LocalRooms::LocalRooms(source::bounds::LocalMemoryUse use, std::size_t max_items,
                       bool has_dynamic_shared)
    : use_{std::move(use)}, max_items_{max_items}, has_dynamic_shared_{has_dynamic_shared} {}

const geometry::LocalRoom& LocalRooms::with(std::span<const Argument> arguments) {
  constexpr std::size_t most_kept = 64;
  sizes_.clear();
  for (const Argument& argument : arguments) {
    if (const auto* local = std::get_if<RawLocal>(&argument.value)) {
      sizes_.push_back({local->count, local->type.stride()});
    }
  }
  // Only a launch with a Block can give it a size.
  if (has_dynamic_shared_) sizes_.emplace_back();

  const auto found = std::ranges::find(known_, sizes_, &Known::sizes);
  if (found != known_.end()) return found->room;
  if (known_.size() == most_kept) known_.pop_back();
  return known_.emplace_front(Known{sizes_, use_.room(sizes_, max_items_)}).room;
}

}  // namespace weft::program
