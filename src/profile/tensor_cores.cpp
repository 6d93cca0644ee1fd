// The host's side of cl_kernels/profile/mma.cl and wgmma.cl.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "dispatch/plan_cache.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "profile/probe.hpp"
#include "runtime/context.hpp"

namespace weft::profile {
namespace {

using roofline::ComputeRoof;

struct Operands {
  /// As PTX calls them.
  std::string_view name;
  Scalar type;
  /// Four bytes of ones, or the upper four of one.
  Word one;
};

constexpr Operands f16_operands{"f16", Scalar::f16, 0x3c003c00};
constexpr Operands bf16_operands{"bf16", Scalar::bf16, 0x3f803f80};
constexpr Operands tf32_operands{"tf32", Scalar::f32, 0x3f800000};
constexpr Operands f64_operands{"f64", Scalar::f64, 0x3ff00000};

/// A kernel whose work-items each have `sums`, to which a round adds `depth` products of ones.
struct Products {
  Kernel kernel;
  GridBlock launch;
  Word sums;
  Word depth;
  /// Of a work-item's sums, before the first round.
  Word first_total;
};

double rate_of(BenchContext& bench, const Operands& operands, const Products& products) {
  const Buffer<Word> totals{bench.context(), items_of(products.launch)};
  const Word added = products.sums * products.depth;
  const auto run = [&](Word rounds) {
    bench.queue.launch(products.kernel, products.launch, totals, operands.one, rounds);
  };
  const auto check = [&](Word rounds) {
    bench.queue.fill(totals, 0);
    run(rounds);
    check_words("tensor cores", bench.queue.download(totals),
                [&](std::size_t) { return products.first_total + rounds * added; });
  };
  // Tensor cores may drop the last bits of a sum, so sums stay well within a float's 24.
  constexpr Word largest_sum = 1 << 20;
  double gflops = 0;
  std::array probes{Probe{&gflops, 2.0 * static_cast<double>(totals.size()) * added, run, check,
                          largest_sum / products.depth}};
  run_probes(bench, probes);
  return gflops;
}

double mma_rate(BenchContext& bench, const Operands& operands) {
  constexpr Word chains = 8;
  const Kernel kernel = bench
                            .build("mma.cl", {{"TYPE", operands.name},
                                              {"CHAINS", chains},
                                              {"IS_F64", operands.type == Scalar::f64},
                                              ops::nvidia::tall_f64_define(bench.device())})
                            .kernel("products");
  const auto depth = static_cast<Word>(32 / size_of(operands.type));
  return rate_of(bench, operands,
                 {kernel, bench.one_wave(kernel), 4 * chains, depth, 2 * chains * (chains - 1)});
}

double wgmma_rate(BenchContext& bench, const Operands& operands) {
  const BuildOptions options{.defines = {{"TYPE", operands.name}}, .flags = {"-w"}};
  const dispatch::Feature& hopper = ops::nvidia::hopper;
  const Kernel kernel =
      hopper.build(bench.context(), bench.queue.device(), profile_source("wgmma.cl"), options)
          .kernel("products");
  hopper.adapt(kernel);
  return rate_of(bench, operands,
                 {kernel,
                  {Grid{bench.device().compute_units}, Block{256}},
                  128,
                  static_cast<Word>(128 / size_of(operands.type)),
                  0});
}

double suite_gemm_rate(BenchContext& bench, const Operands& operands) {
  const suite::BenchResult result =
      suite::bench(bench.queue, "gemm",
                   {.shape = {4096, 4096, 4096},
                    .type = operands.type,
                    .form = operands.type == Scalar::f32 ? "tf32" : "",
                    .variant = "hopper"})
          .at(0);
  if (!result.failure.empty()) throw Error{result.failure};
  return result.flops / result.min_ms / 1e6;
}

/// Raises the roof to what a method reaches, and says whether the method worked.
bool try_method(BenchContext& bench, const Operands& operands, std::string_view method,
                double (*rate)(BenchContext&, const Operands&), ComputeRoof& roof) {
  try {
    const double gflops = rate(bench, operands);
    if (gflops > roof.gflops) roof = {operands.type, gflops, std::string{method}};
    return true;
  } catch (const Error& error) {
    runtime::core_of(bench.context())
        ->log.warn("the {} roof does without {}: {}", operands.name, method, error.what());
    return false;
  }
}

}  // namespace

bool may_use_wgmma(const Queue& queue) {
  return ops::nvidia::needs_hopper({}, queue.device().info()).empty() &&
         dispatch::feature_verdicts(queue)(ops::nvidia::hopper).empty();
}

void add_tensor_roofs(BenchContext& bench, roofline::Roofs& roofs) {
  if (!ops::nvidia::needs_ptx({}, bench.device()).empty()) return;
  const auto raised = [&](const Operands& operands, ComputeRoof roof) {
    try_method(bench, operands, "tensor cores (mma.sync)", mma_rate, roof);
    if (may_use_wgmma(bench.queue) && operands.type != Scalar::f64 &&
        !try_method(bench, operands, "tensor cores (wgmma)", wgmma_rate, roof)) {
      try_method(bench, operands, "the suite's GEMM", suite_gemm_rate, roof);
    }
    return roof;
  };
  for (const Operands& operands : {f16_operands, bf16_operands, f64_operands}) {
    const ComputeRoof roof = raised(operands, roofs.compute_for(operands.type));
    if (roof.type != operands.type) continue;
    std::erase_if(roofs.compute, [&](const ComputeRoof& old) { return old.type == roof.type; });
    roofs.compute.push_back(roof);
  }
  if (const ComputeRoof roof = raised(tf32_operands, {}); roof.gflops > 0) roofs.tf32 = roof;
}

}  // namespace weft::profile
