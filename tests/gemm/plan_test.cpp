// Plans for devices that are only described.
#include <algorithm>

#include "ops/gemm/product.hpp"
#include "support/support.hpp"
#include "verify/gemm/cases.hpp"

namespace weft::test {
namespace {

using namespace verify::gemm;

geometry::DeviceLimits gpu_limits(std::size_t group_items = 1024, std::size_t local_kib = 48) {
  return {.compute_units = 100,
          .max_group_items = group_items,
          .max_group_extent = {group_items, group_items, group_items},
          .local_memory_bytes = local_kib * 1024};
}

dispatch::Plan plan_of(const dispatch::Variant& variant, const verify::Case& shaped,
                       const geometry::DeviceLimits& limits = gpu_limits(),
                       const Settings& settings = {}) {
  const DeviceInfo device{.name = "a small GPU",
                          .max_allocation_bytes = std::size_t{1} << 30,
                          .inline_ptx = true,
                          .compute_capability = {9, 0}};
  dispatch::Planner planner{device, limits, settings};
  return variant.plan(shaped.problem, planner);
}

/// The portable variant's first launch for a cube.
dispatch::Step portable_step(std::size_t size, const geometry::DeviceLimits& limits,
                             const Settings& settings = {}) {
  return plan_of(portable_variant, make_case(size, size, size), limits, settings).steps.at(0);
}

std::string_view variant_for(const Recipe& recipe, Version capability,
                             const dispatch::FeatureVerdicts& why_off = dispatch::assume_it_works) {
  const DeviceInfo device{.has_fp64 = true, .inline_ptx = true, .compute_capability = capability};
  return choose_variant(ops::gemm_operation, nullptr, make_case(64, 64, 64, recipe).problem, device,
                        why_off)
      .name;
}

}  // namespace

TEST_CASE("gemm takes the highest tier that the device and the type allow") {
  CHECK(variant_for({Scalar::f16}, {9, 0}) == "hopper");
  CHECK(variant_for({Scalar::bf16}, {9, 0}, [](const dispatch::Feature& feature) {
          return feature.name == "the Hopper tier" ? "it was dropped" : "";
        }) == "mma");
  CHECK(variant_for({Scalar::f16}, {9, 0}, [](const auto&) { return "it was dropped"; }) ==
        "portable");
  CHECK(variant_for({Scalar::f16}, {8, 0}) == "mma");
  CHECK(variant_for({Scalar::f16}, {12, 0}) == "mma");
  CHECK(variant_for({Scalar::f16}, {7, 5}) == "mma");
  CHECK(variant_for({Scalar::bf16}, {7, 5}) == "portable");
  CHECK(variant_for({Scalar::f16}, {7, 0}) == "portable");
  CHECK(variant_for({Scalar::f32}, {9, 0}) == "nvidia");
  CHECK(variant_for({Scalar::f32}, {7, 5}) == "portable");
  CHECK(variant_for({.type = Scalar::f16, .b_type = Scalar::f32}, {9, 0}) == "portable");
  CHECK(variant_for({.allows_tf32 = true, .b_type = Scalar::f16}, {9, 0}) == "portable");
  CHECK(variant_for({.allows_tf32 = true}, {9, 0}) == "hopper");
  CHECK(variant_for({.allows_tf32 = true}, {8, 0}) == "mma");
  CHECK(variant_for({.type = Scalar::f64, .allows_tf32 = true}, {9, 0}) == "nvidia");
}

TEST_CASE("aligned operands reach the tensor cores in one launch, and others after a copy") {
  for (const dispatch::Variant* variant : {&hopper_variant, &mma_variant}) {
    for (const std::size_t offset : {0U, 3U}) {
      const dispatch::Plan plan =
          plan_of(*variant, make_case(2048, 2048, 2048, {.type = Scalar::f16, .offset = offset}));
      CHECK(plan.steps.size() == (offset == 0 ? 1 : 3));
      CHECK(plan.steps.back().kernel.name == "gemm_" + std::string{variant->name});
    }
  }
}

TEST_CASE("an operand that is used too little to repay a copy is read where it lies") {
  const auto kernels = [](const verify::Case& shaped) {
    std::string names;
    for (const dispatch::Step& step : plan_of(hopper_variant, shaped).steps)
      names += std::string{step.kernel.name} + " ";
    return names;
  };
  CHECK(kernels(make_case(197, 64, 197, {.type = Scalar::f16, .batch = {768}})) == "gemm_mma ");
  CHECK(kernels(make_case(35, 53, 71, {.batch = {999}, .allows_tf32 = true})) == "gemm_nvidia ");
  CHECK(kernels(make_case(256, 32768, 1024, {.allows_tf32 = true})) == "gemm_hopper ");
  // The kernel of `mma` could not transpose this one.
  CHECK(kernels(make_case(512, 100, 256,
                          {.order = "tnn", .c_type = Scalar::f16, .allows_tf32 = true})) ==
        "copy_tiles gemm_hopper ");
}

TEST_CASE("a variant's settings never reach another's kernel") {
  const verify::Case ragged = make_case(4096, 4095, 512, {Scalar::f16, "ntn"});
  CHECK(plan_of(hopper_variant, ragged).steps.back().kernel.name == "gemm_mma");
  CHECK(plan_of(hopper_variant, ragged, gpu_limits(), {{"tile_m", 64}}).steps.back().kernel.name ==
        "gemm_hopper");
}

TEST_CASE("no scratch exceeds the largest buffer, though the operands come near it") {
  const Recipe unaligned{Scalar::f16};
  for (const verify::Case& shaped :
       {make_case(523'000, 1024, 1025, unaligned), make_case(1024, 1025, 523'000, unaligned),
        make_case(1024, 523'769, 1025, unaligned)}) {
    for (const dispatch::Variant* variant : {&hopper_variant, &mma_variant, &portable_variant}) {
      for (const std::size_t bytes : plan_of(*variant, shaped).scratch_bytes)
        CHECK(bytes <= std::size_t{1} << 30);
    }
  }
}

TEST_CASE("a product with one row or one column streams the other operand") {
  for (const dispatch::Variant* variant : {&hopper_variant, &mma_variant, &portable_variant}) {
    CHECK(plan_of(*variant, make_case(1, 4099, 4096, {Scalar::f16})).steps[0].kernel.name ==
          "gemm_skinny");
    CHECK(plan_of(*variant, make_case(4096, 1, 4099, {Scalar::f16})).steps[0].kernel.name ==
          "gemm_skinny");
  }
}

TEST_CASE("quantised weights take no scratch on tensor cores, and elsewhere a bounded one") {
  const auto scratch_bytes = [](const dispatch::Variant& variant, Scalar type) {
    const Recipe recipe{.type = type, .weights = Quantization::q4_0};
    const dispatch::Plan plan = plan_of(variant, make_case(512, 128'256, 4096, recipe));
    CHECK(plan.scratch_bytes.size() <= dispatch::max_scratches);
    return std::ranges::max(plan.scratch_bytes);
  };
  CHECK(scratch_bytes(hopper_variant, Scalar::f16) < 1024);
  CHECK(scratch_bytes(mma_variant, Scalar::f16) <= 128 << 20);
  CHECK(scratch_bytes(nvidia_variant, Scalar::f32) <= 128 << 20);
  const Recipe experts{.batch = {256}, .weights = Quantization::q4_0};
  CHECK(plan_of(nvidia_variant, make_case(64, 2048, 7168, experts)).scratch_bytes.empty());
}

TEST_CASE("a batch merges with itself, and with the rows if it shares b") {
  const Product merged{make_case(5, 6, 7, {.batch = {2, 3, 4}}).problem};
  CHECK(merged.batch_rank == 1);
  CHECK(merged.batches() == 24);
  CHECK(Product{make_case(5, 6, 7, {.padding = 1, .batch = {2, 3, 4}}).problem}.batch_rank == 3);
  const Product folded{make_case(5, 6, 7, {.batch = {2, 3}, .b_batch = Shape{}}).problem};
  CHECK(folded.m == 30);
  CHECK(folded.batches() == 1);
}

TEST_CASE("the portable GEMM shrinks its groups to the device") {
  for (const std::size_t most : {16U, 32U, 64U, 256U}) {
    const dispatch::Step step = portable_step(4096, gpu_limits(most, 16));
    CHECK(step.kernel.name == "gemm_portable");
    CHECK(std::get<GridBlock>(step.geometry).block[0] <= most);
  }
  CHECK(portable_step(4096, gpu_limits(1, 16)).kernel.name == "gemm_naive");
  CHECK(portable_step(4096, gpu_limits(256, 1)).kernel.name == "gemm_naive");
}

TEST_CASE("a small product gets tiles small enough to keep the compute units busy") {
  for (const std::size_t size : {320U, 512U, 1024U}) {
    CHECK(std::get<GridBlock>(portable_step(size, gpu_limits()).geometry).grid[0] >= 90);
  }
}

TEST_CASE(
    "k is cut into parts only if the result is too small to fill the device, or for accuracy") {
  const auto launches = [](std::size_t m, std::size_t n, std::size_t k) {
    return plan_of(portable_variant, make_case(m, n, k)).steps.size();
  };
  CHECK(launches(64, 64, 65'536) == 3);
  CHECK(launches(64, 64, 64) == 1);
  CHECK(launches(4096, 4096, 65'536) == 1);
  CHECK(launches(4096, 4096, 100'000) == 2);
}

TEST_CASE("some of a tiling's sizes choose the fastest that has them") {
  const auto tile_of = [](const Settings& settings) {
    const std::vector<Define> defines = portable_step(4096, gpu_limits(), settings).defines;
    return defines.at(0).tokens() + "x" + defines.at(1).tokens() + "x" + defines.at(2).tokens();
  };
  CHECK(tile_of({}) == "128x64x16");
  CHECK(tile_of({{"tile_m", 32}}) == "32x64x16");
  CHECK(tile_of({{"tile_n", 64}, {"tile_k", 8}}) == "32x64x8");
}

TEST_CASE("a tiling that does not fit is refused, with those that do") {
  CHECK_CONTAINS(error_of([] {
                   portable_step(4096, gpu_limits(32, 16), {{"tile_m", 128}});
                 }),
                 "no tiling with tile_m=128 fits a small GPU", "try one of 32x64x8, 16x16x8");
}

}  // namespace weft::test
