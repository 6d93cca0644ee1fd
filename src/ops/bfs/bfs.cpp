#include "ops/bfs/bfs.hpp"

#include <fmt/core.h>
#include <weft/ops/bfs.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace bfs {
namespace {

constexpr std::array<std::string_view, 3> operand_names{"offsets", "indices", "levels"};
constexpr std::array variants{&cpu_variant, &portable_variant};

void validate(const dispatch::Problem& problem) {
  csr::validate(problem);
  const csr::Sizes sizes{problem};
  const dispatch::Operand& levels = problem.operands[levels_operand];
  if (levels.type != Scalar::i32 || levels.layout.shape != Shape{sizes.rows}) {
    throw InvalidArgument{
        fmt::format("bfs: 'levels' is {} of {}, and must have an i32 for each of the {} vertices",
                    to_string(levels.layout.shape), to_string(levels.type), sizes.rows)};
  }
  if (!std::in_range<std::int32_t>(most_pieces(sizes))) {
    throw InvalidArgument{
        fmt::format("bfs: a graph of {} vertices and {} edges is too large", sizes.rows,
                    sizes.entries),
        fmt::format("the vertices and a {}th of the edges must stay below 2^31", piece_edges)};
  }
}

}  // namespace
}  // namespace bfs

extern constinit const dispatch::Operation bfs_operation{.name = "bfs",
                                                         .operands = bfs::operand_names,
                                                         .inputs = 2,
                                                         .variants = bfs::variants,
                                                         .validate = bfs::validate};

}  // namespace ops

Event bfs(Queue& queue, const CsrMatrix& graph, std::size_t source, const View& levels,
          const BfsOptions& options) {
  if (graph.rows() != graph.columns()) {
    throw InvalidArgument{
        fmt::format("bfs: the matrix is {}x{}, and must be square", graph.rows(), graph.columns()),
        "a graph has a row and a column for each vertex"};
  }
  if (source >= graph.rows()) {
    throw InvalidArgument{fmt::format("bfs: the source is vertex {}, but there are {} vertices",
                                      source, graph.rows()),
                          "vertices count from 0"};
  }
  const std::array views{&graph.offsets(), &graph.indices(), &levels};
  return dispatch::execute(queue, {.operation = ops::bfs_operation,
                                   .views = views,
                                   .scalars = {source},
                                   .variant = options.variant});
}

}  // namespace weft
