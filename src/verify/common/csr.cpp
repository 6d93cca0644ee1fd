#include "verify/common/csr.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/checked.hpp"

namespace weft::verify::csr {
namespace {

Pattern scattered(std::string name, std::vector<std::size_t> offsets, std::size_t columns) {
  const auto shared = std::make_shared<const std::vector<std::size_t>>(std::move(offsets));
  return {std::move(name), shared->size() - 1, columns,
          [shared](std::size_t row) { return (*shared)[row]; },
          [columns](std::size_t entry) { return scramble(entry + 1) % columns; }};
}

}  // namespace

Pattern regular(std::size_t rows, std::size_t length) {
  base::checked_multiply(rows, length, "a matrix's entries");
  const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(rows)));
  return {"regular", rows, rows, [length](std::size_t row) { return row * length; },
          [=](std::size_t entry) {
            const std::size_t diagonal = entry % length;
            return (entry / length + diagonal / 3 * side + diagonal % 3) % rows;
          }};
}

Pattern power_law(std::size_t rows, std::size_t mean_length) {
  constexpr std::size_t most_rows = std::size_t{1} << 28;
  if (rows > most_rows || mean_length > most_rows) {
    throw InvalidArgument{
        fmt::format("a sample with power-law rows cannot be {}x{}", rows, mean_length),
        fmt::format("both numbers may be up to {}", most_rows)};
  }
  // Each quantile comes once, in an order that a prime's multiples scatter.
  constexpr std::size_t prime = 2'654'435'761;
  constexpr double tail = 0.8;
  std::vector<std::size_t> offsets(rows + 1);
  for (std::size_t row = 0; row < rows; ++row) {
    const double quantile = static_cast<double>(row * prime % rows + 1) / static_cast<double>(rows);
    const double length = static_cast<double>(mean_length) * (1 - tail) * std::pow(quantile, -tail);
    offsets[row + 1] = offsets[row] + static_cast<std::size_t>(std::llround(length));
  }
  return scattered("power-law", std::move(offsets), rows);
}

Pattern chain(std::size_t vertices) {
  base::checked_multiply(vertices, 2, "a matrix's entries");
  return {"chained", vertices, vertices, [](std::size_t row) { return 2 * row; },
          [vertices](std::size_t entry) {
            const std::size_t row = entry / 2;
            return entry % 2 == 0 ? row - std::min<std::size_t>(row, 1)
                                  : std::min(row + 1, vertices - 1);
          }};
}

Pattern listed(std::initializer_list<Rows> list, std::size_t columns) {
  std::vector<std::size_t> offsets{0};
  for (const Rows& rows : list) {
    for (std::size_t i = 0; i < rows.count; ++i) offsets.push_back(offsets.back() + rows.length);
  }
  return scattered("uneven", std::move(offsets), columns);
}

Case case_of(const Pattern& pattern, Scalar offset_type, Scalar index_type, bool is_shifted) {
  const std::size_t start = is_shifted ? 3 : 0;
  const auto fill = [pattern](std::span<HostArray> operands) {
    operands[offsets_operand].generate(
        [&](std::size_t row) { return static_cast<double>(pattern.offset(row)); });
    operands[indices_operand].generate(
        [&](std::size_t entry) { return static_cast<double>(pattern.column(entry)); });
  };
  return {
      .description = fmt::format("{} {}x{} with {} entries, {} offsets", pattern.name, pattern.rows,
                                 pattern.columns, pattern.entries(), to_string(offset_type)),
      .problem = {.operands = {{{offset_type, {{pattern.rows + 1}, {1}, start}},
                                {index_type, {{pattern.entries()}, {1}, start}}}}},
      .is_large = pattern.rows + pattern.entries() > 25'000,
      .fill = fill};
}

double structure_bytes(const dispatch::Problem& problem) {
  double bytes = 0;
  for (const dispatch::Operand& operand : std::span{problem.operands}.first(2))
    bytes += static_cast<double>(operand.layout.count() * size_of(operand.type));
  return bytes;
}

}  // namespace weft::verify::csr
