// What a program's structure costs: no tiling, no fusion, and no overlap with transfers.
#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include <fmt/core.h>

#include "profile/experiments.hpp"
#include "verify/trial.hpp"

namespace weft::profile {
namespace {

using costs::Curve;

/// Enqueues `stir` on whole buffers.
struct Stirrer {
  void operator()(Queue& queue, const Buffer<Word>& in, const Buffer<Word>& out, Word steps) const {
    const std::size_t items = in.size() / vector_width;
    const std::size_t block = std::min(group, items);
    queue.launch(kernel, Grid{items / block}, Block{block}, in.as(Type{}), out.as(Type{}), steps);
  }

  Kernel kernel;
  std::size_t vector_width;
  std::size_t group;
};

Stirrer make_stirrer(const BenchContext& bench, const Program& program) {
  const Kernel kernel = program.kernel("stir");
  return {kernel, stir_width(bench), bench.group_for(kernel, bench.is_simulator ? 1 : 256)};
}

/// The steps that take about as long as uploading their data.
Word balanced_steps(BenchContext& bench, const Stirrer& stir, const Pinned<Word>& host) {
  const Buffer<Word> buffer{bench.context(), host.size()};
  const double upload = bench.median_seconds([&] { bench.queue.copy(host, buffer); });
  constexpr Word most_steps = 1 << 12;
  Word steps = 1;
  while (steps < most_steps &&
         bench.median_seconds([&] { stir(bench.queue, buffer, buffer, steps); }) < 0.7 * upload) {
    steps *= 2;
  }
  return steps;
}

}  // namespace

Curve tiling_cost(BenchContext& bench) {
  const verify::Contract& gemm = verify::find_contract("gemm");
  Curve curve{.title = "Naive against tiled GEMM",
              .x = {"side of the matrices", "", true},
              .y = {"rate", "GFLOP/s", true},
              .series = {{"naive"}, {"tiled"}}};
  // The next size would take eight times as long.
  constexpr double long_seconds = 0.008;
  double naive_seconds = 0;
  const std::size_t first = bench.is_simulator ? 8 : 64;
  for (std::size_t side = first;
       side <= 2 * first || (side <= 2048 && naive_seconds < long_seconds); side *= 2) {
    const std::array shape{side, side, side};
    const verify::Case product = gemm.bench_case({shape, Scalar::f32});
    verify::Trial trial{bench.queue, gemm, product};
    const auto measure = [&](const dispatch::Variant& variant, costs::Series& series) {
      const dispatch::Call call = trial.call(variant);
      if (const std::string failure = trial.verify(call); !failure.empty())
        throw Error{fmt::format("cannot measure GEMM ({}): {}", variant.name, failure)};
      const double seconds = bench.median_seconds([&] { dispatch::execute(bench.queue, call); });
      series.points.push_back(
          {static_cast<double>(side), gemm.cost(product.problem).flops / seconds / 1e9});
      return seconds;
    };
    naive_seconds = measure(dispatch::find_variant(gemm.operation, "naive"), curve.series[0]);
    measure(dispatch::choose_variant(gemm.operation, nullptr, product.problem, bench.device()),
            curve.series[1]);
  }
  const costs::Sample naive = curve.series[0].points.back();
  curve.finding = fmt::format("At a side of {}, the suite's tiled GEMM {}.", naive.x,
                              effect_of(naive.y / curve.series[1].points.back().y));
  return curve;
}

Curve fusion_cost(BenchContext& bench) {
  const Program program = build_experiments(bench);
  const Stirrer stir = make_stirrer(bench, program);
  const std::size_t count = bench.large_bytes / 8 / sizeof(Word);
  const Buffer<Word> in{bench.context(), count}, out{bench.context(), count};
  bench.queue.launch(program.kernel("number"), Items{count}, in);

  Curve curve{.title = "Fused against unfused",
              .x = {"elementwise steps", "", true},
              .y = {"time", "ms"},
              .series = {{"a launch for each step"}, {"fused"}}};
  for (Word steps = 1; steps <= 8; steps *= 2) {
    const auto measure = [&](costs::Series& series, const Action& enqueue) {
      const double seconds = checked_seconds(bench, "fusion", out, enqueue, [&](std::size_t i) {
        return stirred(static_cast<Word>(i), steps);
      });
      series.points.push_back({1.0 * steps, 1000 * seconds});
    };
    measure(curve.series[0], [&] {
      for (Word step = 0; step < steps; ++step) stir(bench.queue, step == 0 ? in : out, out, 1);
    });
    measure(curve.series[1], [&] { stir(bench.queue, in, out, steps); });
  }
  const costs::Sample unfused = curve.series[0].points.back();
  curve.finding = fmt::format("A chain of {} steps {} in one kernel.", unfused.x,
                              effect_of(curve.series[1].points.back().y / unfused.y));
  return curve;
}

Curve overlap_cost(BenchContext& bench) {
  const Stirrer stir = make_stirrer(bench, build_experiments(bench));
  const std::size_t count = bench.large_bytes / 16 / sizeof(Word);
  const Pinned<Word> in{bench.context(), count}, out{bench.context(), count};
  std::iota(in.begin(), in.end(), Word{0});
  const Word steps = balanced_steps(bench, stir, in);
  std::vector<Queue> queues;
  while (queues.size() < 3) queues.emplace_back(bench.context(), bench.queue.device());

  Curve curve{.title = "Serial against overlapped transfers",
              .x = {"chunks", "", true},
              .y = {"time to upload, compute and download", "ms"},
              .series = {{"one queue"}, {"three queues"}}};
  for (std::size_t chunks = 1; chunks <= 16; chunks *= 2) {
    const std::size_t words = count / chunks;
    std::vector<Buffer<Word>> buffers;
    while (buffers.size() < queues.size()) buffers.emplace_back(bench.context(), words);
    for (const std::size_t used : {std::size_t{1}, queues.size()}) {
      const auto stream = [&] {
        std::vector<Event> downloads;
        for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
          Queue& queue = queues[chunk % used];
          const Buffer<Word>& buffer = buffers[chunk % used];
          queue.copy(in.slice(chunk * words, words), buffer);
          stir(queue, buffer, buffer, steps);
          downloads.push_back(queue.copy(buffer, out.slice(chunk * words, words)));
          queue.flush();
        }
        for (const Event& download : downloads) download.wait();
      };
      std::memset(out.data(), 0xff, out.span().size_bytes());
      stream();
      check_words("overlap", out.span(),
                  [&](std::size_t i) { return stirred(static_cast<Word>(i), steps); });
      curve.series[used == 1 ? 0 : 1].points.push_back(
          {static_cast<double>(chunks), 1000 * bench.median_seconds(stream)});
    }
  }
  const auto best = [&](std::size_t series) {
    return std::ranges::min(curve.series[series].points, {}, &costs::Sample::y);
  };
  curve.finding = fmt::format("The best split for three queues {}, against the best for one.",
                              effect_of(best(1).y / best(0).y));
  return curve;
}

}  // namespace weft::profile
