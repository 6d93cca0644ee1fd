#pragma once

#include <weft/ops/activation.hpp>

#include "ops/gemm/gemm.hpp"
#include "verify/contract.hpp"

namespace weft::verify::gemm {

using namespace ops::gemm;

/// All that sets one case apart from another of its size.
struct Recipe {
  Scalar type = Scalar::f32;
  /// For a, b and c: 'n' is row-major and 't' column-major.
  std::string_view order = "nnn";
  /// Added to each leading dimension.
  std::size_t padding = 0;
  std::size_t offset = 0;
  /// The distance between neighbours.
  std::size_t step = 1;
  double alpha = 1;
  double beta = 0;
  /// The batches of a and of c, and that of b if it is another.
  Shape batch{};
  std::optional<Shape> b_batch{};
  std::optional<Shape> bias{};
  Activation activation = Activation::none;
  /// That of c and the bias. By default it is `type`, or f32 if b has another.
  std::optional<Scalar> c_type{};
  bool allows_tf32 = false;
  /// That of b, if it is not `type`.
  std::optional<Scalar> b_type{};
  /// b is then column-major, whatever `order` says, and has no gaps.
  std::optional<Quantization> weights{};
};

Case make_case(std::size_t m, std::size_t n, std::size_t k, const Recipe& recipe = {});

}  // namespace weft::verify::gemm
