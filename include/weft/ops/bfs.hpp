#pragma once

#include <cstddef>
#include <string_view>

#include <weft/csr.hpp>

namespace weft {

struct BfsOptions {
  /// By default, the first that suits.
  std::string_view variant{};
};

/// Breadth-first search of a square matrix, whose entry (u, v) is an edge from u to v. `levels`,
/// i32 of any stride, gets the fewest edges that lead from `source` to each vertex, or -1 if none
/// do. It blocks, since only the device can tell when the search is over.
WEFT_API Event bfs(Queue& queue, const CsrMatrix& graph, std::size_t source, const View& levels,
                   const BfsOptions& options = {});

}  // namespace weft
