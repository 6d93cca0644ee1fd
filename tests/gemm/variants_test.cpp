// The contract meets only the tilings and layouts that its cases lead to. These tests reach the
// others. Each has a build of its own, so where builds are slow only the long form runs them all.
#include <algorithm>

#include "support/device.hpp"
#include "support/tilings.hpp"
#include "verify/gemm/cases.hpp"
#include "verify/trial.hpp"

namespace weft::test {
namespace {

using namespace verify::gemm;
using enum Scalar;

bool runs_all(const Queue& queue) {
  return queue.device().info().inline_ptx || long_form();
}

std::string why_not(const Queue& queue, const dispatch::Variant& variant,
                    const verify::Case& shaped) {
  if (auto why = why_unsupported(shaped.problem, queue.device().info()); !why.empty()) return why;
  return why_not(variant, shaped.problem, queue.device().info(), dispatch::feature_verdicts(queue));
}

void check_case(Queue& queue, const dispatch::Variant& variant, const verify::Case& shaped,
                const Settings& settings = {}) {
  if (!why_not(queue, variant, shaped).empty()) return;
  verify::Trial trial{queue, verify::find_contract("gemm"), shaped};
  INFO(variant.name, ": ", shaped.description);
  CHECK(trial.verify(trial.call(variant, settings)) == std::string{});
}

/// In the long form every tiling runs every case; otherwise they take the cases in turn.
void check_tilings(const dispatch::Variant& variant, const std::vector<verify::Case>& cases) {
  Queue queue = make_queue();
  const std::string why = why_not(queue, variant, cases.front());
  SKIP_UNLESS(why.empty(), "the " + std::string{variant.name} + " GEMM: " + why);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (std::size_t turn = 0; Settings settings : tilings_of(queue, variant, cases[i].problem)) {
      if (turn++ % cases.size() != i && !long_form()) continue;
      INFO(to_string(settings));
      settings["k_splits"] = 1;
      check_case(queue, variant, cases[i], settings);
    }
  }
  check_case(queue, variant, cases.front(), {{"k_splits", 3}});
}

/// Whole and partial tiles of every size, a short first k-tile, and more k-tiles than stages. Each
/// way to read A, to read B and to write C comes up.
std::vector<verify::Case> k_tile_cases(Scalar type = f32) {
  return {make_case(132, 260, 69, {type, "nnn", 1, 3, 1, -1.5, 0.25}),
          make_case(132, 260, 69, {type, "tnn", 4, 8, 1, -1.5, 0.25}),
          make_case(132, 260, 69, {type, "ttn", 1, 3, 1, -1.5, 0.25})};
}

std::vector<verify::Case> tf32_cases() {
  std::vector<verify::Case> cases;
  for (const char* order : {"nnn", "ntn", "tnn", "ttn"}) {
    cases.push_back(
        make_case(140, 268, 548, {.order = order, .padding = 4, .beta = 0.5, .allows_tf32 = true}));
  }
  return cases;
}

/// The same for tensor cores, with each layout of each operand, and rows that end within 16 bytes.
std::vector<verify::Case> tensor_cases() {
  return {make_case(136, 264, 1096, {f16, "nnn", 8, 8, 1, -1.5, 0.25, {}, {}, Shape{264}}),
          make_case(141, 269, 1101, {bf16, "ttn", 3, 8}),
          make_case(141, 269, 1101, {f16, "tnn", 3, 8}),
          make_case(136, 264, 1096, {bf16, "ntn", 8, 8, 1, 2, -1})};
}

/// Each format, in rows that are whole k-tiles and in ones that start and end within 16 bytes.
std::vector<verify::Case> quantized_cases() {
  using enum Quantization;
  return {make_case(141, 269, 1280, {.type = f16, .beta = 0.5, .weights = q4_0}),
          make_case(141, 269, 1120, {.type = f16, .offset = 3, .weights = q8_0}),
          make_case(136, 264, 1280, {.type = bf16, .bias = Shape{264}, .weights = q4_k}),
          make_case(141, 269, 1280, {.type = f16, .offset = 1, .weights = q6_k})};
}

void check_variants(const std::vector<verify::Case>& cases) {
  Queue queue = make_queue();
  SKIP_UNLESS(runs_all(queue), "more of GEMM's layouts are in the long form");
  for (const verify::Case& shaped : cases) {
    for (const dispatch::Variant* variant : ops::gemm_operation.variants) {
      if (variant != &naive_variant) check_case(queue, *variant, shaped);
    }
  }
}

}  // namespace

TEST_CASE("every tiling of the portable GEMM is right") {
  check_tilings(portable_variant, k_tile_cases());
}

TEST_CASE("every tiling of the nvidia GEMM is right") {
  check_tilings(nvidia_variant, k_tile_cases());
  check_tilings(nvidia_variant, k_tile_cases(f64));
  check_tilings(nvidia_variant, tf32_cases());
}

TEST_CASE("every tiling of the mma GEMM is right") {
  check_tilings(mma_variant, tensor_cases());
  check_tilings(mma_variant, {make_case(141, 269, 301, {f16, "nnn", 0, 1}),
                              make_case(141, 270, 301, {bf16, "ttn", 2, 2, 1, 2, -1})});
  check_tilings(mma_variant, quantized_cases());
}

TEST_CASE("every tiling of the hopper GEMM is right") {
  check_tilings(hopper_variant, tensor_cases());
  check_tilings(hopper_variant, tf32_cases());
  check_tilings(hopper_variant, quantized_cases());
}

TEST_CASE("GEMM is right for skinny products") {
  check_variants({make_case(1, 520, 8200, {f16, "nnn", 8, 8}),
                  make_case(4, 523, 1031, {bf16, "nnn", 1, 1, 1, 2, 1}),
                  make_case(523, 2, 1031, {f16, "ntn", 0, 1}),
                  make_case(3, 5000, 72, {.order = "nnt", .batch = {3}, .bias = Shape{3, 1}}),
                  make_case(2, 9, 40'000, {f64, "ntn"}), make_case(1, 70, 100, {.step = 2}),
                  make_case(13, 1000, 4104, {f16, "ntn"}), make_case(1000, 7, 520, {bf16, "ntn"})});
}

TEST_CASE("GEMM is right for every number of few rows") {
  std::vector<verify::Case> cases;
  for (const std::size_t rows : {1U, 2U, 3U, 4U, 5U, 9U, 13U, 17U, 24U, 33U, 48U, 49U}) {
    cases.push_back(make_case(rows, 301, 1637));
    cases.push_back(make_case(rows, 301, 1637, {.order = "ntn", .b_type = f16}));
    cases.push_back(make_case(rows, 301, 1632, {.type = f16, .weights = Quantization::q4_0}));
  }
  check_variants(cases);
}

TEST_CASE("a CPU's GEMV is right with every number of streams, and of columns left over") {
  Queue queue = make_queue();
  for (const std::size_t streams : {3U, 2U, 4U, 6U, 8U}) {
    for (const Recipe& recipe : {Recipe{.offset = 1, .weights = Quantization::q4_0},
                                 Recipe{.batch = {3}, .weights = Quantization::q8_0},
                                 Recipe{.order = "ntn", .padding = 3, .b_type = f16}}) {
      for (const std::size_t columns : {2U, 23U, 4501U})
        check_case(queue, cpu_variant, make_case(1, columns, 352, recipe), {{"streams", streams}});
    }
    if (!long_form()) break;
  }
}

TEST_CASE("GEMM is right for operands of two types") {
  std::vector<verify::Case> cases;
  for (const char* order : {"nnn", "ntn", "ttt"}) {
    cases.push_back(make_case(132, 260, 72, {.order = order, .beta = 1, .b_type = f16}));
    cases.push_back(make_case(2, 264, 1032, {.type = bf16, .order = order, .b_type = f32}));
    for (const std::size_t n : {264U, 100U})
      cases.push_back(make_case(132, n, 72, {.order = order, .c_type = f16, .allows_tf32 = true}));
  }
  check_variants(cases);
}

TEST_CASE("GEMM is right for quantised weights") {
  using enum Quantization;
  std::vector<verify::Case> cases;
  for (const Quantization format : {q8_0, q4_0, q4_k, q6_k}) {
    for (const Scalar type : {f32, f16, bf16})
      cases.push_back(make_case(1, 77, 8960, {.type = type, .offset = 1, .weights = format}));
    cases.push_back(make_case(70, 300, 512, {.order = "tnt", .weights = format}));
  }
  check_variants(cases);
  check_variants(
      {make_case(1, 1, 32, {.type = f16, .weights = q8_0}),
       make_case(3, 2, 131'072, {.type = f16, .weights = q4_0}),
       make_case(40, 3, 131'072, {.weights = q4_k}),
       make_case(
           2, 50, 96,
           {.type = f16, .step = 2, .batch = {3, 2}, .b_batch = Shape{3, 1}, .weights = q4_0}),
       make_case(50, 70, 96, {.type = f16, .batch = {3}, .bias = Shape{50, 1}, .weights = q8_0}),
       make_case(2, 72, 96, {.c_type = f16, .weights = q4_0}),
       make_case(300, 72, 96, {.beta = 1, .bias = Shape{72}, .c_type = bf16, .weights = q4_0}),
       make_case(300, 70, 96, {.allows_tf32 = true, .weights = q8_0}),
       // More than one panel of scratch.
       make_case(49, 4100, 8192, {.offset = 1, .beta = 1, .bias = Shape{4100}, .weights = q4_0})});
}

TEST_CASE("many splits of few entries are folded, and none is lost") {
  Queue queue = make_queue();
  const verify::Case shaped = make_case(5, 9, 4100, {.beta = 0.5, .batch = {2}, .bias = Shape{9}});
  for (const std::int64_t splits : {128, 256})
    check_case(queue, portable_variant, shaped, {{"k_splits", splits}});
}

TEST_CASE("GEMM is right for batches") {
  check_variants(
      {make_case(200, 264, 72,
                 {.type = f16, .padding = 8, .batch = {5, 3, 7}, .b_batch = Shape{5, 1, 7}}),
       make_case(33, 17, 9,
                 {.type = bf16, .order = "ttt", .padding = 1, .batch = {2, 2, 3, 2, 2, 2}}),
       make_case(8, 8, 8, {.type = f16, .batch = {70'000}}),
       make_case(24, 24, 5000, {.type = f16, .order = "ntn", .beta = 1, .batch = {3}})});
}

TEST_CASE("GEMM is right with a bias and an activation") {
  using enum Activation;
  check_variants(
      {make_case(600, 520, 264,
                 {.type = f16, .order = "ntn", .beta = 1, .bias = Shape{520}, .activation = gelu}),
       make_case(300, 200, 600,
                 {.type = bf16, .order = "nnt", .bias = Shape{200}, .activation = relu}),
       make_case(70, 50, 9000,
                 {.type = f16, .bias = Shape{70, 50}, .activation = relu, .c_type = f32}),
       make_case(132, 260, 300, {.bias = Shape{132, 1}, .activation = gelu}),
       make_case(132, 260, 300, {.type = f64, .bias = Shape{1}, .activation = gelu}),
       make_case(9, 24, 0, {.type = f16, .bias = Shape{24}})});
}

TEST_CASE("GEMM is right for factors that tensor cores cannot take as they lie") {
  check_variants({make_case(131, 77, 203, {f16, "nnn", 0, 1}),
                  make_case(131, 77, 203, {bf16, "ttt", 1, 0, 2, 1, 1}),
                  make_case(130, 136, 1, {f16}), make_case(1, 1, 1, {f16}),
                  make_case(300, 264, 136, {.order = "tnn", .allows_tf32 = true}),
                  make_case(300, 264, 136, {.order = "ntn", .allows_tf32 = true})});
}

}  // namespace weft::test
