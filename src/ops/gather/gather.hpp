#pragma once

#include <optional>

#include <weft/quantized.hpp>

#include "ops/common/movement/indexing.hpp"

namespace weft::ops::gather {

using movement::Indexing;

/// They start as `Indexing::Options`.
struct Options {
  bool skips_check = false;
  /// Of the table, if it is quantised.
  std::optional<Quantization> format{};

  auto fields() { return std::tie(skips_check, format); }
};

inline constexpr Indexing indexing{
    .name = "gather", .operands = {"table", "indices", "out"}, .table = 0};

}  // namespace weft::ops::gather
