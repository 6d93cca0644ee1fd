// The host's side of <weft/ops/common/matrix/main_loop.cl>, and what all `mma` variants ask of a
// device.
#pragma once

#include "dispatch/plan.hpp"
#include "program/matrix_unit.hpp"

namespace weft::ops {

/// What a driver may add to a kernel's local memory, to align it.
inline constexpr std::size_t alignment_slack_bytes = 128;

/// For `Variant::why_not`: whether the device has a matrix unit for f16 or bf16 operands.
std::string needs_matrix_unit(const DeviceInfo& device, Scalar type);

/// Whether tiles of so many bytes leave a warp enough of its registers for addresses and counters.
bool fits_registers(std::size_t tile_bytes, const dispatch::Planner& planner);

/// Tells the planner what the chosen tiles take, so that it can ask for smaller ones if they spill.
/// Declares the limit as the tunable "registers".
void note_registers(std::size_t tile_bytes, dispatch::Planner& planner);

/// The most work-items in a group. With their larger register file, Intel's cores hold 32 threads.
std::size_t most_group_items(const program::MatrixUnit& unit, const geometry::DeviceLimits& limits);

/// A group's part of a product and a warp's, in numbers of 16 bits.
struct MatrixTile {
  std::size_t m, n, k;
  std::size_t warp_m, warp_n;
  bool a_is_k_major = true;
  bool b_is_k_major = true;
  /// The part of m + n whose k-tiles wait in registers twice over, to be shifted.
  std::size_t shifted = 0;
  /// Whether the sum is too short to fill more than two stages.
  bool is_short = false;
};

/// A tile as the planner's device runs it.
class MatrixTiling {
 public:
  /// Shares the tile among more warps if theirs would not fit in the registers, or if too few
  /// would fit on a compute unit.
  MatrixTiling(const MatrixTile& tile, const dispatch::Planner& planner);

  const MatrixTile& tile() const { return tile_; }
  std::size_t group_items() const { return warps() * unit_->lanes; }
  bool fits() const { return fits_; }

  /// Gives a step its unit, STAGES, which is a tunable, and the feature that it then requires.
  void complete(dispatch::Step& step, dispatch::Planner& planner) const;

 private:
  std::size_t warps() const { return tile_.m / tile_.warp_m * (tile_.n / tile_.warp_n); }
  std::size_t stage_bytes() const;
  std::size_t register_bytes() const;

  const program::MatrixUnit* unit_;
  MatrixTile tile_;
  std::size_t most_stages_;
  bool fits_;
};

}  // namespace weft::ops
