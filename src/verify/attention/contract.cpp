// What attention is checked and timed on.
#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <vector>

#include "verify/attention/cases.hpp"
#include "verify/attention/reference.hpp"

namespace weft::verify::attention {
namespace {

// These come in three groups, each of which shares its programs: with lengths and windows; with a
// mask and a bias besides; and in mixed types.
std::vector<Recipe> bounded_recipes() {
  using enum Scalar;
  using enum Storage;
  return {
      {.type = f16,
       .shape = {4, 1, 36, 72},
       .keys = 40,
       .causal = true,
       .key_lengths = {33, -1, 7, 41},
       .query_lengths = {33, 5, 99, 0}},
      {.type = f16, .shape = {1, 1, 45, 72}, .keys = 150, .window = 9},
      {.type = f16,
       .shape = {4, 40, 400, 128},
       .keys = 400,
       .gqa_group = 4,
       .causal = true,
       .storage = interleaved,
       .key_lengths = {257, 3, 400, 128},
       .query_lengths = {257, 3, 400, 128},
       .length_type = i64},
      {.type = f16,
       .shape = {2, 1, 300, 96},
       .keys = 1500,
       .causal = true,
       .window = 700,
       .key_lengths = {1301, 90},
       .query_lengths = {140, 300}},
      {.type = f16,
       .shape = {5, 8, 1, 128},
       .keys = 3000,
       .gqa_group = 4,
       .key_lengths = {100, -1, 0, 129, 1777},
       .length_type = u32},
      {.type = f16,
       .shape = {2, 2, 3, 128},
       .keys = 2000,
       .gqa_group = 2,
       .causal = true,
       .window = 600,
       .key_lengths = {1500},
       .length_type = u64},

      {.type = f16,
       .shape = {1, 1, 34, 72},
       .keys = 0,
       .mask = Shape{0},
       .bias = Shape{0},
       .bias_type = f16},
      {.type = f16,
       .shape = {1, 1, 33, 72},
       .keys = 204,
       .mask = Shape{33, 204},
       .bias = Shape{204},
       .bias_type = f16},
      {.type = f16,
       .shape = {2, 4, 310, 128},
       .keys = 1101,
       .gqa_group = 2,
       .causal = true,
       .window = 900,
       .key_lengths = {1101, 700},
       .query_lengths = {310, 100},
       .mask = Shape{2, 1, 310, 1101},
       .bias = Shape{4, 310, 1101},
       .bias_type = f16},
      {.type = f16,
       .shape = {2, 6, 1, 128},
       .keys = 1400,
       .gqa_group = 3,
       .mask = Shape{2, 6, 1, 1400},
       .bias = Shape{6, 1, 1400},
       .bias_type = f16},

      {.type = f32,
       .shape = {2, 2, 37, 13},
       .keys = 250,
       .gqa_group = 2,
       .storage = transposed,
       .key_type = bf16,
       .mask = Shape{2, 1, 37, 250}},
      {.type = f32,
       .shape = {2, 4, 1, 64},
       .keys = 900,
       .gqa_group = 4,
       .key_type = bf16,
       .key_lengths = {900, 555},
       .mask = Shape{2, 1, 1, 900}},
  };
}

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
      {f16, {2, 6, 2, 80}, 777, 3, causal, packed, 30},

      {bf16, {1, 1, 34, 200}, 35, 1, causal},
      {bf16, {1, 4, 1, 200}, 300, 2},
      {bf16, {2, 2, 150, 256}, 401, 2},
      {bf16, {1, 3, 100, 232}, 500, 3, causal, interleaved},
  };
  std::vector<Case> cases;
  for (const Recipe& recipe : recipes) cases.push_back(make_case(recipe));
  cases.push_back(make_case({.type = f16,
                             .shape = {3, 2, 3, 64},
                             .keys = 1500,
                             .gqa_group = 2,
                             .causal = true,
                             .window = 1100,
                             .key_lengths = {1400, 0, 2},
                             .query_lengths = {3, 3, 1}}));
  for (const Recipe& recipe : bounded_recipes()) cases.push_back(make_case(recipe));
  return cases;
}

/// The lengths of a padded benchmark: evenly spread up to `most`, with long and short ones in turn.
std::vector<std::int64_t> spread_lengths(std::size_t batches, std::size_t most) {
  std::vector<std::int64_t> lengths(batches);
  for (std::size_t i = 0; i < batches; ++i) {
    const std::size_t rank = i % 2 == 0 ? batches - 1 - i / 2 : i / 2;
    lengths[i] = static_cast<std::int64_t>(most * (2 * rank + 1) / (2 * batches));
  }
  return lengths;
}

Case bench_case(const Benchmark& asked) {
  const std::string_view form = asked.form;
  const std::size_t keys = asked.shape[row_axis];
  Recipe recipe{.type = asked.type,
                .shape = Shape{asked.shape},
                .keys = keys,
                .causal = form == "causal" || form == "padded" || form == "window"};
  if (form.ends_with("decode")) recipe.shape[row_axis] = 1;
  if (form.ends_with("_decode")) recipe.gqa_group = std::gcd(asked.shape[head_axis], 4U);
  if (form.starts_with("padded"))
    recipe.key_lengths = spread_lengths(asked.shape[batch_axis], keys);
  if (form == "padded") recipe.query_lengths = recipe.key_lengths;
  if (form == "window") recipe.window = keys / 4 + 1;
  if (form == "mask") {
    recipe.mask = Shape{keys, keys};
    recipe.mask_pattern = MaskPattern::triangle;
  }
  if (form == "bias") {
    recipe.bias = Shape{keys, keys};
    recipe.bias_type = asked.type;
  }
  if (form == "mixed_decode") {
    recipe.type = Scalar::f32;
    recipe.key_type = asked.type == Scalar::f32 ? Scalar::f16 : asked.type;
  }
  return make_case(recipe);
}

/// A problem does not hold its lengths or its mask, so this takes them to be the benchmarks'.
Cost cost(const dispatch::Problem& problem) {
  Sizes sizes{problem};
  sizes.causal |= problem.operands[mask].is_given();
  const std::vector<std::int64_t> key_counts = spread_lengths(sizes.batches, sizes.keys);
  const std::vector<std::int64_t> query_counts = spread_lengths(sizes.batches, sizes.queries);
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  double pairs = 0, key_rows = 0, query_rows = 0;
  for (std::size_t batch = 0; batch < sizes.batches; ++batch) {
    Sequence sequence{sizes.queries, sizes.keys};
    if (problem.operands[key_lengths].is_given())
      sequence.keys = static_cast<std::size_t>(key_counts[batch]);
    if (problem.operands[query_lengths].is_given())
      sequence.queries = static_cast<std::size_t>(query_counts[batch]);
    for (std::size_t row = 0; row < sequence.queries; ++row) {
      const Range seen = keys_in_bounds(sizes, sequence, row);
      pairs += real(seen.end - seen.first);
    }
    key_rows += 2 * real(sequence.keys * sizes.key_heads);
    query_rows += real((sequence.queries + sizes.queries) * sizes.heads);
  }
  const double addend_bytes = bytes_of({{problem.operands[mask], problem.operands[bias]}});
  return {4 * pairs * real(sizes.heads * sizes.head_dim),
          addend_bytes + real(sizes.head_dim) * (key_rows * real(size_of(sizes.key_type)) +
                                                 query_rows * real(size_of(sizes.type)))};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  if (device.type == DeviceType::cpu || device.shares_host_memory) return {1, 8, 2048, 64};
  return {4, 16, 4096, 128};
}

constexpr std::array<std::string_view, 9> forms{"causal",       "decode", "grouped_decode",
                                                "mixed_decode", "padded", "padded_decode",
                                                "window",       "mask",   "bias"};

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
