#include "ops/gemm/product.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checked.hpp"
#include "ops/common/fused/epilogue.hpp"
#include "ops/common/quantized/quantized.hpp"
#include "ops/gemm/fused.hpp"

namespace weft::ops::gemm {
namespace {

/// Counting from the last dimension. 0 where the operand is broadcast.
std::size_t stride_from_end(const Layout& layout, std::size_t place) {
  if (place >= layout.shape.rank()) return 0;
  const std::size_t dimension = layout.shape.rank() - 1 - place;
  return layout.shape[dimension] == 1 ? 0 : layout.strides[dimension];
}

Matrix first_matrix(const dispatch::Problem& problem, std::size_t place) {
  const dispatch::Operand& operand = problem.operands[place];
  if (!operand.is_given()) return {};
  return {dispatch::OperandAt{place}, operand.type, operand.layout.offset,
          stride_from_end(operand.layout, 1), stride_from_end(operand.layout, 0)};
}

/// A matrix of the product, and the operand that it comes from.
struct Member {
  Matrix* matrix;
  std::size_t place;
};

/// Takes in a dimension of the batch that varies more slowly than those so far.
void add_batch_dimension(Product& product, std::span<const Member> members,
                         const dispatch::Problem& problem, std::size_t from_end, std::size_t size) {
  const auto stride_of = [&](Member member) {
    return stride_from_end(problem.operands.at(member.place).layout, from_end);
  };
  const auto goes_on_down = [&](Member member) {
    if (member.place == b_place) return stride_of(member) == 0;
    return product.m == 1 || stride_of(member) == product.m * member.matrix->row_stride;
  };
  const auto goes_on_in_batch = [&](Member member) {
    const std::size_t last = product.batch_rank - 1;
    return stride_of(member) ==
           product.batch_sizes.at(last) * member.matrix->batch_strides.at(last);
  };

  if (std::ranges::all_of(members, goes_on_down)) {
    for (const Member member : members) {
      if (product.m == 1 && member.place != b_place) member.matrix->row_stride = stride_of(member);
    }
    product.m *= size;
  } else if (product.batch_rank > 0 && std::ranges::all_of(members, goes_on_in_batch)) {
    product.batch_sizes.at(product.batch_rank - 1) *= size;
  } else {
    for (const Member member : members)
      member.matrix->batch_strides.at(product.batch_rank) = stride_of(member);
    product.batch_sizes.at(product.batch_rank++) = size;
  }
}

/// Gives a product the matrices of what is fused into it.
void add_fused_members(Product& product, std::vector<Member>& members,
                       const dispatch::Problem& problem) {
  Fusions& fusions = product.fusions;
  fusions.problem = &problem;
  const fused::Parts& parts = fused::parts_of(problem);
  if (parts.norm) members.push_back({&fusions.source, fused::source_place});
  if (!parts.epilogue) return;
  const std::vector<std::size_t> places = fused::array_places(problem);
  fusions.arrays.resize(places.size());
  for (std::size_t i = 0; i < places.size(); ++i)
    members.push_back({&fusions.arrays[i], places[i]});
  // Any kernel can finish single sums.
  fusions.has_epilogue = parts.epilogue->pair_distance == 0;
  if (fusions.has_epilogue) {
    members[c_place].place = fused::result_place;
  } else {
    members.push_back({&fusions.result, fused::result_place});
  }
}

/// A few work-items would take long over many splits each, so more of them first fold those into
/// fewer. Gives how many are left.
std::size_t add_fold(dispatch::Plan& plan, const Product& partial) {
  constexpr std::size_t many_splits = 64, few_entries = 1 << 15;
  const std::size_t splits = partial.splits();
  if (splits < many_splits || partial.m * partial.n * partial.batches() > few_entries)
    return splits;
  const auto left = static_cast<std::size_t>(std::sqrt(static_cast<double>(splits)));
  Product fold = partial;
  fold.a = fold.b = {.type = partial.c.type};
  fold.m = left * partial.m;
  fold.k = splits * partial.m;
  fold.fusions = {};
  plan.steps.push_back(fold.complete({.file = "ops/gemm/combine.cl",
                                      .kernel = kernels::gemm_fold{fold.parameters()},
                                      .geometry = entries_of(fold)}));
  return left;
}

}  // namespace

Matrix Matrix::transposed() const {
  Matrix turned = *this;
  std::swap(turned.row_stride, turned.column_stride);
  return turned;
}

bool Matrix::has_aligned_rows(std::size_t columns, std::size_t alignment) const {
  const auto is_aligned = [&](std::size_t count) { return count % alignment == 0; };
  return (column_stride == 1 || columns == 1) && is_aligned(offset) && is_aligned(row_stride) &&
         std::ranges::all_of(batch_strides, is_aligned);
}

kernels::MatrixParameters Matrix::parameters() const {
  return {.data = memory,
          .offset = offset_in(memory, offset),
          .strides = {.row = row_stride, .column = column_stride, .batch = batch_strides}};
}

Product::Product(const dispatch::Problem& problem)
    : activation{problem.options.as<Options>().activation} {
  std::vector<Member> members{{&a, a_place}, {&b, b_place}, {&bias, bias_place}, {&c, c_place}};
  if (problem.code[dispatch::Problem::fused_code].code) add_fused_members(*this, members, problem);
  for (const Member member : members) *member.matrix = first_matrix(problem, member.place);
  const Shape& left = problem.operands[a_place].layout.shape;
  const Shape& whole = problem.operands[c_place].layout.shape;
  m = whole[whole.rank() - 2];
  n = whole[whole.rank() - 1];
  k = split_length = left[left.rank() - 1];
  if (k > 0) {
    b.format = problem.options.as<Options>().format;
  } else {
    b.type = logical_b(problem).type;
  }
  for (std::size_t from_end = 2; from_end < whole.rank(); ++from_end) {
    const std::size_t size = whole[whole.rank() - 1 - from_end];
    if (size > 1) add_batch_dimension(*this, members, problem, from_end, size);
  }
}

Scalar Product::operand_type() const {
  return size_of(b.type) > size_of(a.type) ? b.type : a.type;
}

std::size_t Product::batches() const {
  return std::reduce(batch_sizes.begin(), batch_sizes.end(), std::size_t{1}, std::multiplies{});
}

std::size_t Product::splits() const {
  return split_length < k ? base::ceil_div(k, split_length) : 1;
}

Product Product::mirrored() const {
  Product turned = *this;
  std::swap(turned.m, turned.n);
  turned.a = b.transposed();
  turned.b = a.transposed();
  turned.bias = bias.transposed();
  turned.c = c.transposed();
  for (Matrix& array : turned.fusions.arrays) array = array.transposed();
  turned.fusions.is_mirrored = !fusions.is_mirrored;
  return turned;
}

Product Product::with_row_major_result() const {
  return m > 1 && (n == 1 || c.row_stride < c.column_stride) ? mirrored() : *this;
}

Matrix Product::add_accumulators(dispatch::Plan& plan) const {
  constexpr std::string_view what = "GEMM's partial sums";
  Matrix sums{.type = accumulator_type(operand_type()), .row_stride = n, .column_stride = 1};
  std::size_t count = base::checked_multiply(m * n, splits(), what);
  for (std::size_t d = 0; d < batch_rank; ++d) {
    sums.batch_strides.at(d) = count;
    count = base::checked_multiply(count, batch_sizes.at(d), what);
  }
  sums.memory = plan.add_scratch(base::checked_multiply(count, size_of(sums.type), what));
  return sums;
}

kernels::ProductParameters Product::parameters() const {
  return {.fused = fused_arguments(*this),
          .sizes = {.m = m, .n = n, .batch = batch_sizes},
          .k = k,
          .split_length = split_length,
          .alpha = alpha,
          .beta = beta,
          .a = a.parameters(),
          .b = b.parameters(),
          .bias = bias.parameters(),
          .c = c.parameters()};
}

dispatch::Step Product::complete(dispatch::Step step, std::size_t vector_width) const {
  const bool has_bias = bias.type != Scalar::opaque;
  step.defines.insert(step.defines.end(),
                      {dispatch::type_define("OPERAND", operand_type()),
                       dispatch::type_define("A_TYPE", a.type),
                       dispatch::type_define("B_TYPE", b.type),
                       dispatch::type_define("RESULT", c.type),
                       dispatch::type_define("BIAS", has_bias ? bias.type : c.type),
                       {"HAS_BIAS", has_bias},
                       {"BIAS_HAS_ROWS", bias.row_stride != 0},
                       {"ACTIVATION", static_cast<int>(activation)},
                       {"BATCH_RANK", std::max<std::size_t>(batch_rank, 1)}});
  if (const auto format = a.format ? a.format : b.format)
    step.defines.push_back(quantized::format_define(*format));
  add_fused_code(step, *this, vector_width);
  return step;
}

Geometry entries_of(const Product& product) {
  constexpr std::size_t most_across = 1 << 30;
  constexpr std::size_t most_otherwise = 1 << 15;
  return AtLeast{std::min(product.n, most_across), std::min(product.m, most_otherwise),
                 std::min(product.batches(), most_otherwise)};
}

void add_split_k(dispatch::Plan& plan, const Product& product, std::size_t split_length,
                 const std::function<dispatch::Step(const Product&)>& multiply) {
  if (split_length >= product.k) return plan.steps.push_back(multiply(product));

  Product partial = product;
  partial.split_length = split_length;
  partial.c = partial.add_accumulators(plan);
  partial.bias = {};
  partial.alpha = 1.0;
  partial.beta = 0.0;
  partial.activation = Activation::none;
  partial.fusions.has_epilogue = false;
  plan.steps.push_back(multiply(partial));

  Product total = product;
  total.k = add_fold(plan, partial);
  total.a = partial.c;
  total.b = {.type = partial.c.type};
  total.fusions.has_norm = false;
  plan.steps.push_back(total.complete({.file = "ops/gemm/combine.cl",
                                       .kernel = kernels::gemm_combine{total.parameters()},
                                       .geometry = entries_of(total)}));
}

}  // namespace weft::ops::gemm
