#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>

namespace weft::source::cuda {

/// A place in the text that is translated. Both count from 1; line 0 is no place.
struct Position {
  std::size_t line = 0;
  std::size_t column = 0;
};

/// Why a piece of CUDA cannot be translated.
struct Refusal : std::runtime_error {
  Refusal(Position at, const std::string& reason) : std::runtime_error{reason}, at{at} {}

  Position at;
  /// Where device code needs the piece, if that is somewhere else.
  std::optional<Position> needed_at{};
  /// Whether the file's other kernels may have brought it about, since they share its structs.
  bool may_be_collateral = false;
};

/// Every walk over a program recurses, so what is nested deeper than this is refused.
inline constexpr std::size_t max_nesting = 200;

}  // namespace weft::source::cuda
