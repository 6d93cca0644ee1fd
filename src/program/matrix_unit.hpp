// The host's side of <weft/common/matrix.cl>.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "program/feature.hpp"

namespace weft::program {

/// A back end of the header.
struct MatrixUnit {
  /// The value of WEFT_MATRIX_UNIT.
  std::string_view name;
  std::size_t lanes;
  /// What a tile of an operand takes of a warp's registers.
  std::size_t operand_bytes = 512;
  /// The numbers after each row of a panel in local memory.
  std::size_t row_padding = 8;
  bool has_bf16 = true;
  bool has_tf32 = false;
  /// Otherwise copies to local memory wait in registers, and more than two stages gain nothing.
  bool has_async_copies = false;

  Define define() const { return {"WEFT_MATRIX_UNIT", name}; }
};

/// What the device has by its own word; null if nothing.
const MatrixUnit* find_matrix_unit(const DeviceInfo& device);

/// Whichever unit the device has. To be asked for only if it has one.
extern const Feature matrix_unit;

/// What cl_kernels/common/matrix/proof.cl takes, and the check of its results, which throws Error.
std::vector<std::uint16_t> matrix_proof_operands();
void check_matrix_proof(std::span<const float> results);

/// Runs that kernel on a queue of its own. Throws Error if any part fails.
void prove_matrix_unit(const Context& context, const Device& device, const MatrixUnit& unit);

/// Whether flattened source includes the header.
bool uses_matrix_unit(std::string_view text);

/// Adds the define that gives such source the device's unit, if that passes its trial run.
BuildOptions with_matrix_unit(BuildOptions options, const Context& context, const Device& device);

}  // namespace weft::program
