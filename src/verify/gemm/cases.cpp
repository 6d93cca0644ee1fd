// What GEMM is checked and timed on.
#include "verify/gemm/cases.hpp"

#include <fmt/core.h>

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
  if (recipe.is_wide) text += ", into f32";
  if (recipe.allows_tf32) text += ", TF32";
  return text;
}

}  // namespace

Case make_case(std::size_t m, std::size_t n, std::size_t k, const Recipe& recipe) {
  Case made{.description = describe(m, n, k, recipe),
            .scalars = {recipe.alpha, recipe.beta},
            .reads_outputs = recipe.beta != 0};
  auto& operands = made.problem.operands;
  const Scalar result = recipe.is_wide ? Scalar::f32 : recipe.type;
  operands[a_place] = {recipe.type, batch_of_matrices(recipe.batch, m, k, 0, recipe)};
  operands[b_place] = {recipe.type,
                       batch_of_matrices(recipe.b_batch.value_or(recipe.batch), k, n, 1, recipe)};
  operands[c_place] = {result, batch_of_matrices(recipe.batch, m, n, 2, recipe)};
  if (recipe.bias) {
    operands[bias_place] = {result, Layout::packed(*recipe.bias)};
    operands[bias_place].layout.offset = recipe.offset;
  }
  made.problem.options = Options{recipe.activation, recipe.allows_tf32};
  made.is_large = operands[c_place].layout.count() * k > 1'000'000;
  return made;
}

namespace {

// Cases share builds where they can, since each type and each fused step has its own.
std::vector<Case> contract_cases() {
  using enum Scalar;
  using enum Activation;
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
                 .is_wide = true}),
      make_case(45, 67, 33,
                {.type = f64,
                 .order = "nnt",
                 .offset = 1,
                 .beta = -1,
                 .bias = Shape{67},
                 .activation = relu}),
      make_case(21, 40, 24, {.alpha = 3, .activation = Activation::gelu_tanh}),
  };
}

Case bench_case(const Benchmark& asked) {
  Recipe recipe{.type = asked.type, .allows_tf32 = asked.form == "tf32"};
  if (asked.form == "nt" || asked.form == "linear") recipe.order = "ntn";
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

constexpr std::array<std::string_view, 3> forms{"nt", "linear", "tf32"};

}  // namespace

extern constinit const Contract contract{.operation = ops::gemm_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "MxNxK",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::gemm
