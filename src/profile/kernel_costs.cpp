// What goes wrong within a kernel: strides, divergence, bank conflicts and too few work-items.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "profile/experiments.hpp"

namespace weft::profile {
namespace {

using costs::Curve;

/// Enough work-items for several waves.
GridBlock many_groups(const BenchContext& bench, const Kernel& kernel) {
  const std::size_t groups = bench.is_simulator ? 1 : 32 * bench.device().compute_units;
  return {Grid{groups}, Block{bench.group_for(kernel)}};
}

/// The ratio of the two series' last points.
double last_ratio(const Curve& curve) {
  return curve.series[0].points.back().y / curve.series[1].points.back().y;
}

}  // namespace

Curve stride_cost(BenchContext& bench) {
  const Program program = build_experiments(bench);
  const Kernel kernel = program.kernel("strided");
  const std::size_t count = bench.large_bytes / 8 / sizeof(Word);
  const Buffer<Word> in{bench.context(), count}, out{bench.context(), count};
  bench.queue.launch(program.kernel("number"), Items{count}, in);

  Curve curve{.title = "Strided against coalesced access",
              .x = {"distance between neighbours' reads", "words", true},
              .y = {"bandwidth", "GB/s"},
              .series = {{"copy"}}};
  std::vector<costs::Sample>& points = curve.series[0].points;
  for (Word stride = 1; stride <= 32; stride *= 2) {
    const double seconds = checked_seconds(
        bench, "strided access", out,
        [&] {
          bench.queue.launch(kernel, Items{count}, in, out, std::countr_zero(stride),
                             std::countr_zero(count));
        },
        [&](std::size_t i) { return static_cast<Word>(i * stride % count + i * stride / count); });
    points.push_back({1.0 * stride, 2 * static_cast<double>(in.size_bytes()) / seconds / 1e9});
  }
  curve.finding = fmt::format("Against coalesced access, a stride of {} words {}.", points.back().x,
                              effect_of(points.front().y / points.back().y));
  return curve;
}

Curve divergence_cost(BenchContext& bench) {
  const Kernel kernel = build_experiments(bench).kernel("branches");
  const GridBlock launch = many_groups(bench, kernel);
  const Buffer<Word> out{bench.context(), items_of(launch)};
  const Word steps = bench.is_simulator ? 4 : 512;

  Curve curve{.title = "Divergent against uniform branches",
              .x = {"branches", "", true},
              .y = {"time", "ms"},
              .series = {{"divergent"}, {"uniform"}}};
  for (Word paths = 1; paths <= 8; paths *= 2) {
    // Neighbours take different branches, or whole groups do.
    for (const bool is_uniform : {false, true}) {
      const int run_bits = is_uniform ? std::countr_zero(launch.block[0]) : 0;
      const double seconds = checked_seconds(
          bench, "branches", out,
          [&] { bench.queue.launch(kernel, launch, out, paths, run_bits, steps); },
          [&](std::size_t i) {
            const auto id = static_cast<Word>(i);
            return stirred(id, steps, (id >> run_bits) % paths);
          });
      curve.series[is_uniform ? 1 : 0].points.push_back({1.0 * paths, 1000 * seconds});
    }
  }
  curve.finding = fmt::format("A kernel {} if neighbours split {} ways, rather than whole groups.",
                              effect_of(last_ratio(curve)), curve.series[0].points.back().x);
  return curve;
}

Curve banks_cost(BenchContext& bench) {
  const Kernel kernel = build_experiments(bench).kernel("banks");
  const GridBlock launch = many_groups(bench, kernel);
  const Buffer<Word> out{bench.context(), items_of(launch)};
  const Word rounds = bench.is_simulator ? 1 : 64;
  const double bytes = static_cast<double>(out.size_bytes()) * bank_reads * rounds;

  Curve curve{.title = "Bank conflicts in local memory",
              .x = {"distance between neighbours' reads", "words", true},
              .y = {"bandwidth", "GB/s"},
              .series = {{"padded to an odd distance"}, {"unpadded"}}};
  for (Word distance = 1; distance <= bank_lanes; distance *= 2) {
    for (const bool is_padded : {true, false}) {
      const Word stride = is_padded ? distance | 1 : distance;
      const double seconds = checked_seconds(
          bench, "local memory's banks", out,
          [&] { bench.queue.launch(kernel, launch, out, stride, 0, rounds); },
          [&](std::size_t i) {
            const Word first = static_cast<Word>(i % bank_lanes) * stride;
            return rounds * (2 * first + bank_reads - 1) * (bank_reads / 2);
          });
      curve.series[is_padded ? 0 : 1].points.push_back({1.0 * distance, bytes / seconds / 1e9});
    }
  }
  curve.finding = fmt::format("Reading down a column {} with rows of {} words, rather than {}.",
                              effect_of(last_ratio(curve)), bank_lanes, bank_lanes + 1);
  return curve;
}

Curve occupancy_cost(BenchContext& bench) {
  const Program program = build_experiments(bench);
  const std::size_t units = bench.device().compute_units;
  constexpr std::size_t most_groups = 32;
  // The same work for each unit, however many work-items share it.
  const std::size_t unit_rounds = bench.is_simulator ? 1 << 10 : bench.is_cpu ? 1 << 16 : 1 << 19;

  Curve curve{.title = "Occupancy against speed",
              .x = {"work-items on each compute unit", "", true},
              .y = {"rate", "GFLOP/s"},
              .series = {{"one chain of multiply-adds"}, {"four independent chains"}}};
  const std::array kernels{program.kernel("one_chain"), program.kernel("four_chains")};
  const std::size_t warp = std::max<std::size_t>(bench.device().warp_width, 32);
  const std::size_t group = bench.group_for(kernels[1], bench.group_for(kernels[0], warp));
  for (std::size_t items = group; items <= most_groups * group; items *= 2) {
    const Buffer<Word> out{bench.context(), units * items};
    const auto rounds = static_cast<Word>(std::max<std::size_t>(unit_rounds / items, 1));
    const double flops = 2.0 * static_cast<double>(out.size()) * rounds * round_steps;
    for (const Word chains : {1U, 4U}) {
      const std::size_t which = chains == 1 ? 0 : 1;
      const double seconds = checked_seconds(
          bench, "occupancy", out,
          [&] {
            bench.queue.launch(kernels[which], Grid{out.size() / group}, Block{group}, out, 1.0F,
                               rounds);
          },
          [&](std::size_t i) {
            return rounds * round_steps + chains * (chains - 1) / 2 + (i % 2 == 1 ? chains : 0);
          });
      curve.series[which].points.push_back({static_cast<double>(items), flops / seconds / 1e9});
    }
  }
  const std::vector<costs::Sample>& single = curve.series[0].points;
  curve.finding = fmt::format(
      "One chain {} with {} work-items on each unit, rather than {}; with {}, running four {}.",
      effect_of(single.front().y / single.back().y), single.back().x, group, group,
      effect_of(single.front().y / curve.series[1].points.front().y));
  return curve;
}

}  // namespace weft::profile
