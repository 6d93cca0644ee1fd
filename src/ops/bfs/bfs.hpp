#pragma once

#include "ops/common/csr/csr.hpp"

namespace weft::ops::bfs {

/// After the graph's offsets and indices.
inline constexpr std::size_t levels_operand = 2;
inline constexpr std::size_t source_scalar = 0;

/// The most edges in one entry of the search's queue.
inline constexpr std::size_t piece_edges = 64;

/// Every vertex may leave one piece that is not full.
inline std::size_t most_pieces(const csr::Sizes& sizes) {
  return sizes.rows + sizes.entries / piece_edges;
}

extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;

}  // namespace weft::ops::bfs
