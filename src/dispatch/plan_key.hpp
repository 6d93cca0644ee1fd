#pragma once

#include <array>
#include <memory_resource>
#include <vector>

#include "dispatch/operation.hpp"

namespace weft::dispatch {

/// Which plan is wanted.
struct PlanKey {
  const Operation* operation = nullptr;
  /// Null for the one that tuning chose, or else the first that suits.
  const Variant* variant = nullptr;
  cl_device_id device = nullptr;
  Problem problem{};
  /// With none, the tuned ones are used.
  Settings settings{};
};

/// With what `take_shifts` leaves of its offsets, as the plan cache wants them.
inline PlanKey with_aligned_offsets(PlanKey key) {
  take_shifts(key.problem);
  return key;
}

/// A PlanKey without the room for operands and dimensions that its problem lacks, which is most of
/// it.
struct PackedKey {
  /// Memory on the stack, in which a key can be packed to look it up.
  struct Room {
    std::array<std::size_t,
               3 + max_operands*(2 + 2 * Shape::max_rank) + std::tuple_size_v<PackedOptions::Words>>
        words;
    std::pmr::monotonic_buffer_resource memory{words.data(), sizeof words,
                                               std::pmr::new_delete_resource()};
  };
  struct Hash {
    std::size_t operator()(const PackedKey& key) const { return key.hash; }
  };

  std::size_t hash;
  std::pmr::vector<std::size_t> words;
  decltype(Problem::code) code;
  Settings settings;

  static PackedKey of(const PlanKey& key, Room& room);
  /// A copy that outlives the room.
  PackedKey kept() const;
  PlanKey unpacked() const;

  bool operator==(const PackedKey&) const = default;
};

}  // namespace weft::dispatch
