// What attention is checked and timed on.
#include "verify/attention/cases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "verify/attention/reference.hpp"

namespace weft::verify::attention {
namespace {

Layout layout_for(const Shape& shape, Storage storage, std::size_t operand) {
  const std::size_t heads = shape[head_axis];
  const std::size_t rows = shape[row_axis];
  const std::size_t head_dim = shape[head_dim_axis];
  switch (storage) {
    case Storage::interleaved: {
      const std::size_t token = 3 * heads * head_dim;
      return {shape, {rows * token, head_dim, token, 1}, operand % 3 * heads * head_dim};
    }
    case Storage::misaligned: {
      const std::size_t head = rows * (head_dim + 3) + 1;
      return {shape, {heads * head, head, head_dim + 3, 1}, operand + 1};
    }
    case Storage::transposed: return {shape, {heads * rows * head_dim, rows * head_dim, 1, rows}};
    default: return Layout::packed(shape);
  }
}

}  // namespace

Case make_case(const Recipe& recipe) {
  constexpr std::array storage_names{"packed", "interleaved", "misaligned", "transposed"};
  const Shape& q = recipe.shape;
  const Shape k{q[batch_axis], q[head_axis] / recipe.gqa_group, recipe.keys, q[head_dim_axis]};
  const double work = static_cast<double>(Layout{q}.count()) * static_cast<double>(recipe.keys);
  // A product of two numbers that are uniform from -1 to 1 has a deviation of a third.
  const double scale = 3 * recipe.spread / std::sqrt(static_cast<double>(q[head_dim_axis]));
  Case made{.description = fmt::format("{} {} over {}{}, {}, spread {}", to_string(recipe.type),
                                       to_string(q), to_string(k), recipe.causal ? ", causal" : "",
                                       storage_names.at(static_cast<std::size_t>(recipe.storage)),
                                       recipe.spread),
            .problem = {.options = Options{.causal = recipe.causal}},
            .scalars = scalars_for(scale),
            .is_large = work > 500'000};
  for (const Role role : {query, key, value, output}) {
    const Shape& shape = role == key || role == value ? k : q;
    made.problem.operands[role] = {recipe.type, layout_for(shape, recipe.storage, role)};
  }
  return made;
}

namespace {

// Each pair of type and head dimension is a program of its own, and so for `naive` is each type
// with each rank of batch. Few occur here; tests/attention has the rest.
std::vector<Case> contract_cases() {
  using enum Scalar;
  using enum Storage;
  constexpr bool causal = true;
  constexpr bool full = false;
  const std::initializer_list<Recipe> recipes{
      {f32, {0, 2, 3, 8}, 5},
      {f32, {1, 2, 0, 8}, 5},
      {f32, {1, 2, 3, 0}, 5},
      {f32, {2, 2, 3, 8}, 0},
      {f32, {1, 1, 1, 1}, 1},
      {f32, {1, 2, 70, 20}, 70, 1, causal},
      {f32, {2, 2, 37, 13}, 75, 2, full, misaligned},
      {f32, {1, 1, 90, 7}, 21, 1, causal, transposed},
      {f32, {1, 5, 1, 24}, 700, 5, causal, interleaved},
      {f32, {1, 1, 40, 16}, 130, 1, full, packed, 300},
      {f32, {2, 6, 333, 64}, 517, 6, causal, interleaved},
      {f32, {1, 1, 64, 64}, 2000},

      {f16, {1, 1, 70, 72}, 0},
      {f16, {1, 1, 67, 72}, 66, 1, causal},
      {f16, {1, 2, 35, 77}, 41, 2, full, misaligned},
      {f16, {1, 2, 256, 128}, 512},
      {f16, {1, 6, 333, 128}, 333, 1, causal, interleaved},
      {f16, {1, 2, 700, 96}, 150, 1, causal},
      {f16, {1, 1, 130, 128}, 2001, 1, causal},
      {f16, {1, 2, 150, 80}, 290, 1, causal, transposed},
      {f16, {1, 2, 200, 128}, 300, 1, causal, packed, 1e4},
      {f16, {5, 30, 40, 104}, 260, 3},
      {f16, {2, 16, 1, 128}, 3001, 8},
      {f16, {1, 3, 5, 128}, 1000, 3, causal, interleaved},

      {bf16, {1, 1, 34, 200}, 35, 1, causal},
      {bf16, {2, 2, 150, 256}, 401, 2},
      {bf16, {1, 3, 100, 232}, 500, 3, causal, interleaved},
  };
  std::vector<Case> cases;
  for (const Recipe& recipe : recipes) cases.push_back(make_case(recipe));
  return cases;
}

Case bench_case(const Benchmark& asked) {
  Recipe recipe{.type = asked.type,
                .shape = Shape{asked.shape},
                .keys = asked.shape[row_axis],
                .causal = asked.form == "causal"};
  if (asked.form.ends_with("decode")) recipe.shape[row_axis] = 1;
  if (asked.form == "grouped_decode") recipe.gqa_group = std::gcd(asked.shape[head_axis], 4U);
  return make_case(recipe);
}

Cost cost(const dispatch::Problem& problem) {
  const Sizes sizes{problem};
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double seeing = real(std::min(sizes.queries, sizes.keys));
  const double pairs = sizes.causal ? seeing * (real(sizes.keys) - (seeing - 1) / 2)
                                    : real(sizes.queries) * real(sizes.keys);
  const double elements =
      real(problem.operands[query].layout.count()) + real(problem.operands[key].layout.count());
  return {4 * pairs * real(sizes.batches * sizes.heads * sizes.head_dim),
          2 * elements * real(size_of(sizes.type))};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  if (device.type == DeviceType::cpu || device.shares_host_memory) return {1, 8, 2048, 64};
  return {4, 16, 4096, 128};
}

constexpr std::array<std::string_view, 3> forms{"causal", "decode", "grouped_decode"};

}  // namespace

extern constinit const Contract contract{.operation = ops::attention_operation,
                                         .cost = cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "BxHxNxD",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::attention
