// The host's side of the chains in cl_kernels/profile/roofs.cl.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "profile/probe.hpp"

namespace weft::profile {
namespace {

constexpr Word chain_steps = 32;

std::vector<Scalar> arithmetic_types(const DeviceInfo& device) {
  std::vector types{Scalar::f32};
  if (device.has_fp64) types.push_back(Scalar::f64);
  if (device.has_fp16) types.push_back(Scalar::f16);
  types.push_back(Scalar::i32);
  return types;
}

/// A CPU's whole register. Some GPUs need pairs for their full rate.
std::size_t vector_width_of(const BenchContext& bench, Scalar type) {
  if (!bench.is_cpu) return 2;
  const std::size_t bytes = std::bit_floor(bench.device().float_vector_width) * sizeof(float);
  return std::clamp<std::size_t>(bytes / size_of(type), 2, 16);
}

/// Enough to hide the latency of all of a core's units, and few enough for AVX2's 16 registers.
Word chain_count(const BenchContext& bench) {
  if (!bench.is_cpu) return 4;
  return bench.device().float_vector_width >= 8 ? 12 : 16;
}

Word sum_of_chains(Scalar type, Word chains, Word rounds) {
  // In f16, adding 1 to 2048 changes nothing.
  const Word highest = type == Scalar::f16 ? 2048 : ~Word{0};
  Word sum = 0;
  for (Word chain = 0; chain < chains; ++chain)
    sum += std::min(chain + rounds * chain_steps, highest);
  return sum;
}

Probe chains_probe(BenchContext& bench, const Program& program, roofline::ComputeRoof& roof) {
  const Kernel kernel = program.kernel(fmt::format("chains_{}", to_string(roof.type)));
  GridBlock launch = bench.one_wave(kernel);
  // With several waves, unequal cores finish together.
  launch.grid = Grid{launch.grid[0] * (bench.is_cpu ? 16 : 2)};
  const Word chains = chain_count(bench);
  const Buffer<Word> counts{bench.context(), items_of(launch) * vector_width_of(bench, roof.type)};

  const auto run = [=, &bench](Word rounds) {
    bench.queue.fill(counts, 1);
    bench.queue.launch(kernel, launch, counts.as(Type{}), rounds);
  };
  const auto check = [=, &bench, type = roof.type](Word rounds) {
    run(rounds);
    const Word sum = sum_of_chains(type, chains, rounds);
    check_words(fmt::format("{} arithmetic", to_string(type)), bench.queue.download(counts),
                [&](std::size_t) { return sum; });
  };
  return {&roof.gflops, 2.0 * static_cast<double>(counts.size()) * chains * chain_steps, run,
          check};
}

}  // namespace

std::vector<Define> compute_defines(const BenchContext& bench) {
  std::vector<Define> defines{{"CHAINS", chain_count(bench)}, {"CHAIN_STEPS", chain_steps}};
  for (const Scalar type : arithmetic_types(bench.device())) {
    defines.emplace_back(fmt::format("WIDTH_{}", to_string(type)),
                         static_cast<int>(vector_width_of(bench, type)));
  }
  return defines;
}

std::vector<Probe> compute_probes(BenchContext& bench, const Program& program,
                                  roofline::Roofs& roofs) {
  for (const Scalar type : arithmetic_types(bench.device()))
    roofs.compute.push_back({.type = type, .method = "multiply-add chains"});
  std::vector<Probe> probes;
  probes.reserve(roofs.compute.size());
  for (roofline::ComputeRoof& roof : roofs.compute)
    probes.push_back(chains_probe(bench, program, roof));
  return probes;
}

}  // namespace weft::profile
