// What GEMM is checked and timed on.
#include "verify/gemm/cases.hpp"

#include <utility>

#include <fmt/core.h>

#include "verify/common/quantized.hpp"
#include "verify/gemm/reference.hpp"

namespace weft::verify::gemm {
namespace {

Layout batch_of_matrices(const Shape& batch, std::size_t rows, std::size_t columns,
                         std::size_t place, const Recipe& recipe) {
  const bool row_major = recipe.order[place] == 'n';
  const std::size_t leading = (row_major ? columns : rows) * recipe.step + recipe.padding;
  Layout layout{{rows, columns},
                row_major ? Shape{leading, recipe.step} : Shape{recipe.step, leading},
                recipe.offset * (place + 1)};
  std::size_t stride = (row_major ? rows : columns) * leading;
  for (std::size_t d = batch.rank(); d-- > 0; stride *= batch[d]) {
    stride += recipe.padding;
    layout.shape = layout.shape.with(0, batch[d]);
    layout.strides = layout.strides.with(0, stride);
  }
  return layout;
}

std::string describe(std::size_t m, std::size_t n, std::size_t k, const Recipe& recipe) {
  std::string text =
      fmt::format("{}x{}x{} {} {}, padding {}, offset {}, step {}, alpha {}, beta {}", m, n, k,
                  to_string(recipe.type), recipe.order, recipe.padding, recipe.offset, recipe.step,
                  recipe.alpha, recipe.beta);
  if (recipe.batch.rank() > 0) text += ", batch " + to_string(recipe.batch);
  if (recipe.b_batch) text += ", b broadcast";
  if (recipe.bias) text += ", bias " + to_string(*recipe.bias);
  if (recipe.activation == Activation::relu) text += ", ReLU";
  if (recipe.activation == Activation::gelu) text += ", GELU";
  if (recipe.activation == Activation::silu) text += ", SiLU";
  if (recipe.activation == Activation::gelu_tanh) text += ", GELU by tanh";
  if (recipe.allows_tf32) text += ", TF32";
  if (recipe.b_type) text += fmt::format(", b in {}", to_string(*recipe.b_type));
  if (recipe.weights) text += fmt::format(", b in {}", to_string(*recipe.weights));
  if (recipe.c_type) text += fmt::format(", into {}", to_string(*recipe.c_type));
  return text;
}

dispatch::Operand transposed_weights(const Shape& batch, std::size_t k, std::size_t n,
                                     Quantization format, std::size_t offset) {
  const std::size_t rank = batch.rank();
  dispatch::Operand weights =
      quantized_operand(format, batch.with(rank, n).with(rank + 1, k), offset);
  std::swap(weights.layout.shape[rank], weights.layout.shape[rank + 1]);
  std::swap(weights.layout.strides[rank], weights.layout.strides[rank + 1]);
  return weights;
}

}  // namespace

Case make_case(std::size_t m, std::size_t n, std::size_t k, const Recipe& recipe) {
  Case made{.description = describe(m, n, k, recipe),
            .scalars = {recipe.alpha, recipe.beta},
            .reads_outputs = recipe.beta != 0};
  auto& operands = made.problem.operands;
  const Scalar result = recipe.c_type.value_or(recipe.b_type ? Scalar::f32 : recipe.type);
  operands[a_place] = {recipe.type, batch_of_matrices(recipe.batch, m, k, 0, recipe)};
  const Shape b_batch = recipe.b_batch.value_or(recipe.batch);
  if (recipe.weights) {
    operands[b_place] = transposed_weights(b_batch, k, n, *recipe.weights, 2 * recipe.offset);
    made.fill = [format = *recipe.weights, axis = b_batch.rank()](std::span<HostArray> arrays) {
      fill_blocks(arrays[b_place], format, axis);
    };
  } else {
    operands[b_place] = {recipe.b_type.value_or(recipe.type),
                         batch_of_matrices(b_batch, k, n, 1, recipe)};
  }
  operands[c_place] = {result, batch_of_matrices(recipe.batch, m, n, 2, recipe)};
  if (recipe.bias) {
    operands[bias_place] = {result, Layout::packed(*recipe.bias)};
    operands[bias_place].layout.offset = recipe.offset;
  }
  made.problem.options = Options{recipe.activation, recipe.allows_tf32, recipe.weights};
  made.is_large = operands[c_place].layout.count() * k > 1'000'000;
  return made;
}

namespace {

/// One huge activation, which must neither overflow nor leave a trace where its weight is zero.
Case with_outlier(Case plain) {
  plain.description += ", with an outlier";
  plain.fill = [fill = plain.fill](std::span<HostArray> operands) {
    fill(operands);
    operands[a_place].generate([](std::size_t number) { return number == 22 ? 1e33 : 1e-3; });
  };
  return plain;
}

// Cases share builds where they can, since each type and each fused step has its own.
std::vector<Case> contract_cases() {
  using enum Scalar;
  using enum Activation;
  using enum Quantization;
  return {
      make_case(0, 5, 3),
      make_case(5, 0, 3),
      make_case(5, 7, 3, {.batch = {0}}),
      make_case(5, 7, 0),
      make_case(5, 7, 0, {.alpha = 2, .beta = -0.5}),
      make_case(1, 1, 1),
      make_case(2, 3, 5, {.alpha = -1, .beta = 1}),
      make_case(1, 257, 130),
      make_case(257, 1, 130, {.order = "tnn"}),
      make_case(130, 131, 1),
      make_case(67, 45, 33, {.padding = 3, .offset = 5, .alpha = 1.5, .beta = -0.25}),
      make_case(67, 45, 33, {.order = "ttt", .padding = 2, .offset = 3, .alpha = -1, .beta = 0.5}),
      make_case(19, 23, 29, {.order = "ntn", .padding = 1, .offset = 2, .step = 3, .beta = 1}),
      make_case(33, 21, 19, {.padding = 1, .batch = {3}}),
      make_case(11, 21, 19, {.batch = {2, 3}, .b_batch = Shape{}}),
      make_case(256, 512, 128),
      make_case(509, 523, 601, {.padding = 1, .offset = 7, .alpha = -2, .beta = 0.75}),
      make_case(67, 45, 33, {.padding = 3, .offset = 5, .allows_tf32 = true}),

      make_case(72, 136, 72, {f16, "ntn", 8, 8, 1, 0.5, 2}),
      make_case(3, 40, 1032, {f16, "ntn"}),
      make_case(300, 520, 264, {f16, "ntn"}),
      make_case(35, 27, 70,
                {.type = bf16,
                 .order = "tnn",
                 .padding = 1,
                 .offset = 1,
                 .batch = {2, 3},
                 .b_batch = Shape{2, 1},
                 .bias = Shape{27},
                 .activation = gelu,
                 .c_type = f32}),
      make_case(45, 67, 33,
                {.type = f64,
                 .order = "nnt",
                 .offset = 1,
                 .beta = -1,
                 .bias = Shape{67},
                 .activation = relu}),
      make_case(21, 40, 24, {.alpha = 3, .activation = Activation::gelu_tanh}),

      make_case(3, 41, 264, {.order = "ntn", .b_type = f16}),
      make_case(7, 70, 300, {.offset = 1, .b_type = bf16}),
      make_case(67, 44, 33, {.type = f16, .order = "tnn", .b_type = f32}),

      make_case(5, 7, 0, {.weights = q4_0}),
      make_case(1, 37, 576, {.offset = 1, .weights = q4_0}),
      make_case(1, 37, 2304, {.type = f16, .weights = q4_0}),
      with_outlier(make_case(1, 37, 64, {.weights = q4_0})),
      make_case(11, 150, 512, {.type = f16, .weights = q4_0}),
      make_case(300, 520, 1024, {.type = f16, .weights = q4_0}),
      make_case(53, 45, 96, {.type = f16, .offset = 3, .beta = 1, .c_type = f32, .weights = q8_0}),
      make_case(6, 21, 512, {.type = bf16, .batch = {2}, .bias = Shape{21}, .weights = q4_k}),
      make_case(5, 35, 768,
                {.type = f16, .order = "tnt", .offset = 1, .alpha = 2, .weights = q6_k}),
  };
}

Case bench_case(const Benchmark& asked) {
  Recipe recipe{.type = asked.type, .allows_tf32 = asked.form == "tf32", .weights = asked.weights};
  if (asked.form == "nt" || asked.form == "linear" || asked.form == "mixed") recipe.order = "ntn";
  if (asked.form == "mixed") {
    recipe.type = Scalar::f32;
    if (!asked.weights) recipe.b_type = asked.type;
  }
  if (asked.form == "linear") {
    recipe.bias = Shape{asked.shape[1]};
    recipe.activation = Activation::gelu;
  }
  return make_case(asked.shape[0], asked.shape[1], asked.shape[2], recipe);
}

Cost cost(const dispatch::Problem& problem) {
  const Shape& a = problem.operands[a_place].layout.shape;
  const std::size_t k = a[a.rank() - 1];
  const std::size_t results = problem.operands[c_place].layout.count();
  Cost total{.flops = 2 * static_cast<double>(results) * static_cast<double>(k)};
  for (const dispatch::Operand& operand : problem.operands) {
    if (operand.is_given())
      total.bytes += static_cast<double>(operand.layout.count() * size_of(operand.type));
  }
  return total;
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  const std::size_t size = device.type == DeviceType::cpu ? 1024
                           : device.shares_host_memory    ? 2048
                                                          : 4096;
  return {size, size, size};
}

constexpr std::array<std::string_view, 4> forms{"nt", "linear", "tf32", "mixed"};

}  // namespace

extern constinit const Contract contract{.operation = ops::gemm_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "MxNxK",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .takes_weights = true,
                                         .bench_case = bench_case};

}  // namespace weft::verify::gemm
