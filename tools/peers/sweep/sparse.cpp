// Sparse matrices and graphs.
#include <array>

#include <weft/weft.hpp>

#include "draw.hpp"

namespace peers::sweep {
namespace {

using weft::Queue;
using weft::Scalar;

/// A square matrix whose rows have `length` entries on average, within a band of the diagonal.
struct Pattern {
  std::size_t rows, length, band;

  Pattern(Draw& draw, std::size_t least_length, double banded_share)
      : length{draw.size(least_length, 256)} {
    rows = draw.count_of(length, 1 << 25);
    band = draw.chance(banded_share) ? std::min(4 * length, rows) : rows;
  }

  /// Each row's length, and each entry's distance from the diagonal, with room for the most.
  std::vector<Array> arrays() const {
    return {{Scalar::i32, {rows + 1}, Fill::below, 2 * length + 1},
            {Scalar::i32, {2 * rows * length}, Fill::below, band}};
  }

  /// Turns those two into offsets and columns.
  weft::CsrMatrix make(Queue& queue, Views v, const std::optional<weft::View>& values) const {
    const auto number = [](std::size_t size) { return static_cast<std::int64_t>(size); };
    weft::scan(queue, v[0], v[0], {.exclusive = true});
    weft::evaluate(queue, (weft::iota(0) / number(length) + v[1]) % number(rows), v[1]);
    return {queue, rows, v[0], v[1], values};
  }
};

Call draw_spmv(Draw& draw) {
  const Pattern pattern{draw, 3, 0.6};
  const Array x{draw.scientific_type(), {pattern.rows}};
  std::vector<Array> arrays = pattern.arrays();
  arrays.insert(arrays.end(), {{x.type, arrays[1].layout.shape}, x, x.as_output()});
  return {.function = "spmv",
          .arrays = arrays,
          .options = {pattern.length},
          .bind = [pattern](Queue& queue, Views v) -> Work {
            return [&queue, v, matrix = pattern.make(queue, v, v[2])] {
              weft::spmv(queue, matrix, v[3], v[4]);
            };
          }};
}

Call draw_bfs(Draw& draw) {
  const Pattern pattern{draw, 8, 0};
  std::vector<Array> arrays = pattern.arrays();
  arrays.emplace_back(Scalar::i32, weft::Shape{pattern.rows}, Fill::poison);
  return {.function = "bfs",
          .arrays = arrays,
          .options = {pattern.length},
          .bind = [pattern](Queue& queue, Views v) -> Work {
            return [&queue, v, graph = pattern.make(queue, v, {})] {
              weft::bfs(queue, graph, 0, v[2]);
            };
          },
          .is_composite = true};
}

}  // namespace

std::span<const Family> sparse_families() {
  static constexpr std::array families{Family{"spmv", draw_spmv, 2}, Family{"bfs", draw_bfs}};
  return families;
}

}  // namespace peers::sweep
