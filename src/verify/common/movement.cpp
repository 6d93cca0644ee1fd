#include "verify/common/movement.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace weft::verify::movement {

Case packed_case(const Indexing& indexing, const Shape& table_shape, Scalar type,
                 const Shape& indices_shape, Scalar index_type) {
  Case packed{.description =
                  fmt::format("{} of {} by {} of {}", to_string(table_shape), to_string(type),
                              to_string(indices_shape), to_string(index_type))};
  auto& given = packed.problem.operands;
  given[indexing.table] = {type, Layout::packed(table_shape)};
  given[Indexing::indices] = {index_type, Layout::packed(indices_shape)};
  given[indexing.list()] = {type, Layout::packed(list_shape(table_shape, indices_shape))};
  packed.is_large = given[indexing.list()].layout.count() > 100'000;
  packed.fill = [rows = std::max<std::size_t>(table_shape[0], 1)](std::span<HostArray> arrays) {
    arrays[Indexing::indices].generate(
        [rows](std::size_t number) { return static_cast<double>(scramble(number + 1) % rows); });
  };
  return packed;
}

Case bench_case(const Indexing& indexing, const Benchmark& asked) {
  const Scalar index_type = asked.shape[1] >> 31 == 0 ? Scalar::i32 : Scalar::i64;
  return packed_case(indexing, {asked.shape[1], asked.shape[2]}, asked.type, {asked.shape[0]},
                     index_type);
}

Cost moving_cost(const Indexing& indexing, const dispatch::Problem& problem) {
  const auto bytes = [&](std::size_t operand) {
    const auto& [type, layout] = problem.operands[operand];
    return static_cast<double>(layout.count() * size_of(type));
  };
  return {0, bytes(Indexing::indices) + 2 * bytes(indexing.list())};
}

}  // namespace weft::verify::movement
