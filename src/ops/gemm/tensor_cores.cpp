#include "ops/gemm/tensor_cores.hpp"

#include <numeric>

#include "base/checked.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/common/operations.hpp"
#include "ops/gemm/quantized.hpp"
#include "ops/gemm/skinny.hpp"
#include "program/matrix_unit.hpp"

namespace weft::ops::gemm {
namespace {

std::size_t piece_entries(const Matrix& matrix) {
  return 16 / size_of(matrix.type);
}

/// A row-major copy in scratch, with aligned rows. What the batch repeats is copied once.
Matrix add_aligned_copy(dispatch::Plan& plan, const dispatch::Planner& planner,
                        const Matrix& matrix, std::size_t rows, std::size_t columns,
                        const Product& product) {
  Matrix copy{.type = matrix.type,
              .row_stride = base::round_up(columns, piece_entries(matrix)),
              .column_stride = 1};
  Layout from{{rows, columns}, {matrix.row_stride, matrix.column_stride}, matrix.offset};
  Shape to_strides{copy.row_stride, 1};
  std::size_t count = base::checked_multiply(rows, copy.row_stride, "an aligned copy's size");
  for (std::size_t d = 0; d < product.batch_rank; ++d) {
    if (matrix.batch_strides.at(d) == 0) continue;
    from.shape = from.shape.with(0, product.batch_sizes.at(d));
    from.strides = from.strides.with(0, matrix.batch_strides.at(d));
    to_strides = to_strides.with(0, count);
    copy.batch_strides.at(d) = count;
    count *= product.batch_sizes.at(d);
  }
  copy.memory = plan.add_scratch(count * size_of(matrix.type));
  const dispatch::Operand source{matrix.type, from};
  const dispatch::Operand target{matrix.type, {from.shape, to_strides}};
  add_part(plan, planner,
           {.operation = copy_operation,
            .problem = {{source, target}},
            .operands = {matrix.memory, copy.memory}});
  return copy;
}

/// Only 16-bit numbers can be transposed on their way to the tensor cores, and the kernels for
/// quantised weights do not.
bool must_be_k_major(const Product& product) {
  return !is_short_float(product.operand_type()) || product.a.format;
}

/// For an operand that is k x width.
bool is_usable(const Matrix& operand, std::size_t width, const Product& product) {
  if (is_k_major(operand, product.k))
    return suits_copy_engine(operand.transposed(), width, product.k, product);
  return !must_be_k_major(product) && suits_copy_engine(operand, product.k, width, product);
}

enum class Access { aligned, by_copy, in_place };

/// For an operand that is k x width, and whose entries each meet `uses` of the other's.
Access choose_access(const Matrix& operand, std::size_t width, std::size_t uses,
                     std::size_t most_uses, const Product& product,
                     const dispatch::Planner& planner) {
  if (operand.format || is_usable(operand, width, product)) return Access::aligned;
  const bool has_rows = is_k_major(operand, product.k) || operand.column_stride == 1 || width == 1;
  if (product.a.format || !has_rows || !planner.has(program::matrix_unit)) return Access::by_copy;
  const bool is_shared =
      std::ranges::count(operand.batch_strides, 0) == std::ssize(operand.batch_strides);
  return uses * (is_shared ? product.batches() : 1) > most_uses ? Access::by_copy
                                                                : Access::in_place;
}

Matrix copy_of(dispatch::Plan& plan, const dispatch::Planner& planner, const Matrix& operand,
               std::size_t width, const Product& product) {
  if (!must_be_k_major(product) && operand.column_stride == 1 && !is_k_major(operand, product.k))
    return add_aligned_copy(plan, planner, operand, product.k, width, product);
  return add_aligned_copy(plan, planner, operand.transposed(), width, product.k, product)
      .transposed();
}

/// A narrow side goes down, where the tilings are lowest, unless writing c is much of the work.
Product oriented(const Product& product) {
  constexpr std::size_t narrow = 16, short_k = 256;
  if (product.b.format) return product.mirrored();
  if (std::min(product.m, product.n) > narrow || product.k <= short_k)
    return product.with_row_major_result();
  return product.m <= product.n ? product : product.mirrored();
}

std::size_t result_run(const Product& product) {
  std::size_t run = 8;
  while (run > 1 && !product.c.has_vector_rows(product.n, run)) run /= 2;
  return run;
}

/// For a kernel that can transpose a alone. It then writes c down its columns, which a short k
/// does not repay.
bool spares_copy_if_mirrored(const Product& product, dispatch::Planner& planner) {
  if (is_k_major(product.b, product.k) ||
      !suits_copy_engine(product.b, product.k, product.n, product))
    return false;
  const bool has_larger_a =
      !is_k_major(product.a.transposed(), product.k) && product.m >= product.n;
  const bool pays = !has_larger_a && product.m <= 4 * product.k;
  return planner.tunable("mirrored", pays ? 1 : 0, {0, 1}) != 0;
}

/// Many small groups then beat a persistent one, which stores one tile at a time.
bool is_bound_by_stores(const Product& product, const dispatch::Planner& planner) {
  constexpr std::size_t short_k = 512;
  const bool is_tiny = std::max(product.m, product.n) <= 32;
  return (is_tiny || has_ragged_result(product)) && product.k <= short_k &&
         is_short_float(product.operand_type()) && !product.a.format &&
         planner.has(program::matrix_unit);
}

/// Whether the settings say nothing about a kernel, but at most about the way to one.
bool leaves_kernel_open(const dispatch::Planner& planner) {
  return std::ranges::all_of(planner.settings, [&](const auto& setting) {
    return std::ranges::count(planner.tunables, setting.first, &dispatch::Tunable::name) > 0;
  });
}

/// Its parameters stay out of this variant's tuning, where their names mean another kernel's.
dispatch::Plan hand_over(const dispatch::Variant& other, const dispatch::Problem& problem,
                         dispatch::Planner& planner) {
  const Settings none;
  dispatch::Planner own{planner.device,  planner.limits, none,
                        planner.why_off, false,          planner.max_registers};
  dispatch::Plan plan = other.plan(problem, own);
  planner.tiling_registers = own.tiling_registers;
  return plan;
}

bool streams_better(const Product& product, dispatch::Planner& planner) {
  if (product.a.format || !as_skinny(product)) return false;
  const bool default_value = product.m == 1 || !is_usable(product.b, product.n, product);
  return planner.tunable("skinny", default_value ? 1 : 0, {0, 1}) != 0;
}

}  // namespace

bool is_k_major(const Matrix& operand, std::size_t k) {
  return operand.row_stride == 1 || (k == 1 && operand.column_stride != 1);
}

std::size_t plane_stride(const Matrix& matrix) {
  std::size_t stride = 0;
  for (const std::size_t along : matrix.batch_strides) stride = std::gcd(stride, along);
  return stride != 0 ? stride : piece_entries(matrix);
}

bool suits_copy_engine(const Matrix& matrix, std::size_t rows, std::size_t columns,
                       const Product& product) {
  std::size_t last = 0;
  for (std::size_t d = 0; d < product.batch_rank; ++d)
    last += (product.batch_sizes.at(d) - 1) * matrix.batch_strides.at(d);
  return matrix.has_aligned_rows(columns, piece_entries(matrix)) &&
         (matrix.row_stride != 0 || rows == 1) && last / plane_stride(matrix) < (1U << 31);
}

std::size_t row_alignment(const Matrix& operand, std::size_t width, std::size_t k) {
  const bool along_k = is_k_major(operand, k);
  const Matrix stored = along_k ? operand.transposed() : operand;
  std::size_t run = piece_entries(operand);
  while (run > 1 && !stored.has_aligned_rows(along_k ? k : width, run)) run /= 2;
  return run;
}

bool has_ragged_result(const Product& product) {
  return is_short_float(product.c.type) && product.c.column_stride == 1 && result_run(product) < 8;
}

dispatch::Plan plan_on_tensor_cores(const TensorKernel& kernel, const dispatch::Problem& problem,
                                    dispatch::Planner& planner) {
  Product product = oriented(Product{problem});
  if (product.k == 0) return portable_variant.plan(problem, planner);
  if (streams_better(product, planner)) {
    const bool uses_ptx = nvidia::needs_ptx(problem, planner.device).empty();
    auto skinny = plan_skinny(Product{problem}.with_row_major_result(), uses_ptx, planner);
    return skinny ? std::move(*skinny) : portable_variant.plan(problem, planner);
  }

  const bool is_tf32 = !is_short_float(product.operand_type());
  const bool transposes_a = is_tf32 && kernel.transposes_any_a;
  if (transposes_a && spares_copy_if_mirrored(product, planner)) product = product.mirrored();
  const std::size_t wished_uses =
      planner.tunable("uses_in_place", is_tf32 ? 128 : 320, {0, 128, 320, 1024});
  const bool shifts = kernel.shifts_operands && !is_tf32;
  const bool may_hand_over = !shifts && leaves_kernel_open(planner);
  const std::size_t most_uses = shifts || may_hand_over ? wished_uses : 0;
  const Access a_access =
      transposes_a && suits_copy_engine(product.a.transposed(), product.k, product.m, product)
          ? Access::aligned
          : choose_access(product.a.transposed(), product.m, product.n, most_uses, product,
                          planner);
  const Access b_access =
      choose_access(product.b, product.n, product.m, most_uses, product, planner);
  const bool reads_in_place = a_access == Access::in_place || b_access == Access::in_place;
  if (may_hand_over && (reads_in_place || is_bound_by_stores(product, planner)))
    return hand_over(is_tf32 ? nvidia_variant : mma_variant, problem, planner);

  dispatch::Plan plan;
  if (a_access == Access::by_copy)
    product.a = copy_of(plan, planner, product.a.transposed(), product.m, product).transposed();
  if (b_access == Access::by_copy)
    product.b = copy_of(plan, planner, product.b, product.n, product);
  if (product.a.format && planner.has(program::matrix_unit) &&
      suits_quantized_gemv(product, planner)) {
    add_quantized_gemv(plan, product, planner);
    return plan;
  }
  const auto fits = [&](const Tiling& tiling) { return kernel.fits(tiling, product, planner); };
  const std::optional<SplitK> split_k =
      choose_split_k(kernel.tilings, fits, kernel.costs, product, planner);
  if (!split_k) return portable_variant.plan(problem, planner);

  const Tiling& tiling = split_k->tiling;
  const std::size_t band = planner.tunable("band", 16, {1, 2, 4, 8, 16, 32});
  add_split_k(plan, product, split_k->split_length, [&](const Product& part) {
    dispatch::Step step = kernel.step(tiling, part, plan, planner);
    step.defines.insert(step.defines.end(),
                        {{"TILE_M", tiling.tile_m},
                         {"TILE_N", tiling.tile_n},
                         {"BAND", band},
                         {"A_IS_K_MAJOR", is_k_major(part.a.transposed(), part.k)},
                         {"B_IS_K_MAJOR", is_k_major(part.b, part.k)},
                         {"C_RUN", result_run(part)}});
    return part.complete(std::move(step));
  });
  return plan;
}

}  // namespace weft::ops::gemm
