// A problem in GEMM's own words, and the host's side of cl_kernels/ops/gemm/product.cl.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <weft/ops/activation.hpp>

#include "kernels/gemm.hpp"
#include "ops/gemm/gemm.hpp"

namespace weft::ops::gemm {

/// A number for each dimension of a batch, the fastest-varying first.
using PerBatchDimension = std::array<std::uint64_t, Shape::max_rank - 2>;

/// Entry (i, j) of the batch's first matrix is at `offset + i * row_stride + j * column_stride`.
/// Along a dimension of size 1, or one that is broadcast, the stride is 0.
struct Matrix {
  dispatch::Memory memory = nullptr;
  Scalar type = Scalar::opaque;
  std::size_t offset = 0;
  std::size_t row_stride = 0;
  std::size_t column_stride = 0;
  PerBatchDimension batch_strides{};
  /// If it is quantised, its type is u8, and its stride along k is 1.
  std::optional<Quantization> format{};

  Matrix transposed() const;
  /// Whether rows of so many columns have no gaps, and each starts at a multiple of `alignment`.
  bool has_aligned_rows(std::size_t columns, std::size_t alignment) const;
  /// Whether such rows are also whole vectors of that width.
  bool has_vector_rows(std::size_t columns, std::size_t width) const {
    return columns % width == 0 && has_aligned_rows(columns, width);
  }
  kernels::MatrixParameters parameters() const;
};

/// What a graph has fused into a product: see ops/common/fused/fused.hpp.
struct Fusions {
  /// Null for a plain call.
  const dispatch::Problem* problem = nullptr;
  /// The source is laid out like a, and the others like c or its pairs.
  Matrix source{}, result{};
  std::vector<Matrix> arrays{};
  bool is_mirrored = false;

  /// What the kernel is to do of it.
  bool has_norm = false, has_epilogue = false;
  std::size_t pair_run = 0;
};

/// a is m x k, b is k x n, and c and the bias are m x n. Variants never see an m or n of 0, but may
/// see such a k, in which case a and b are null, and not quantised.
struct Product {
  /// Merges what dimensions of the batch it can, with each other or with the rows.
  explicit Product(const dispatch::Problem& problem);

  std::size_t m = 0, n = 0, k = 0;
  /// How much of k one group sums over. If that is not all, c holds each split's sums.
  std::size_t split_length = 0;
  std::size_t batch_rank = 0;
  PerBatchDimension batch_sizes{1, 1, 1, 1, 1, 1};
  Matrix a{}, b{}, bias{}, c{};
  dispatch::Value alpha = dispatch::ScalarAt{alpha_place};
  dispatch::Value beta = dispatch::ScalarAt{beta_place};
  Activation activation = Activation::none;
  Fusions fusions{};

  /// The type that a and b are multiplied in.
  Scalar operand_type() const;
  std::size_t batches() const;
  std::size_t splits() const;

  /// The same product as its transpose: c' = b' a'.
  Product mirrored() const;
  /// Mirrored if c is column-major, since kernels write along its rows.
  Product with_row_major_result() const;

  /// Scratch for the plain sums: a batch of row-major matrices with m rows for each split.
  Matrix add_accumulators(dispatch::Plan& plan) const;

  kernels::ProductParameters parameters() const;
  /// Gives a step the defines of product.cl. A fused epilogue works on vectors of that width.
  dispatch::Step complete(dispatch::Step step, std::size_t vector_width = 2) const;
};

/// A geometry for FOR_EACH_ENTRY.
Geometry entries_of(const Product& product);

/// Adds the step that `multiply` makes of the product. If `split_length` is less than k, that step
/// writes partial sums to scratch, and one or two more add them up.
void add_split_k(dispatch::Plan& plan, const Product& product, std::size_t split_length,
                 const std::function<dispatch::Step(const Product&)>& multiply);

}  // namespace weft::ops::gemm
