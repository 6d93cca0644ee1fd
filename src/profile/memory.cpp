// The host's side of the memory kernels in cl_kernels/profile/roofs.cl.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "base/text.hpp"
#include "profile/probe.hpp"

namespace weft::profile {
namespace {

constexpr Word streams = 4;
constexpr Word tile_rows = 8;

std::size_t piece_words(const BenchContext& bench) {
  return bench.is_cpu ? 16 : 4;
}

bool groups_are_teams(const BenchContext& bench) {
  return bench.device().type == DeviceType::cpu;
}

/// 0 + 1 + ... + (count - 1), as it wraps around in a kernel.
Word sum_below(std::uint64_t count) {
  return static_cast<Word>(count * (count - 1) / 2);
}

/// A buffer, and the kernels that go through so many bytes of it.
class Traffic {
 public:
  Traffic(BenchContext& bench, Program program, Buffer<Word> memory, Buffer<Word> sums,
          GridBlock launch)
      : bench_{&bench},
        program_{std::move(program)},
        memory_{std::move(memory)},
        sums_{std::move(sums)},
        launch_{launch} {}

  /// Adds a probe for each kind of traffic.
  void add_probes(roofline::MemoryRoof& roof, bool is_large, std::vector<Probe>& probes) const {
    const std::size_t bytes = roof.working_set_bytes;
    const Word pieces = team_pieces(bytes);
    const auto kernel = [&](const char* name) {
      return [*this, pieces, is_large, kernel = program_.kernel(name)](Word rounds) {
        bench_->queue.launch(kernel, launch_, memory_.as(Type{}), sums_.as(Type{}), pieces,
                             team_pieces(memory_.size_bytes()), Word{is_large}, 0, rounds);
      };
    };
    const auto read = kernel("global_read"), write = kernel("global_write");
    const auto copy = kernel("global_copy"), update = kernel("global_update");
    // Each kernel is checked by what `read` then finds. `write` has left piece i with i + rounds.
    const auto expect = [=, *this](std::string_view what, Word rounds, Word sum) {
      read(rounds);
      check_sum(fmt::format("{} {}", what, base::format_bytes(bytes)), teams() * rounds * sum);
    };
    const Word numbers = sum_below(pieces);
    const double amount = 1.0 * teams() * pieces * piece_bytes();

    probes.push_back({&roof.read, amount, read, [=](Word rounds) {
                        write(1);
                        expect("reading", rounds, numbers + pieces);
                      }});
    probes.push_back({&roof.write, amount, write, [=](Word rounds) {
                        write(rounds + 1);
                        expect("writing", 1, numbers + pieces * (rounds + 1));
                      }});
    probes.push_back({&roof.copy, amount, copy, [=](Word rounds) {
                        write(1);
                        copy(rounds);
                        expect("copying", 1, 2 * sum_below(pieces / 2) + pieces);
                      }});
    probes.push_back({&roof.update, 2 * amount, update, [=](Word rounds) {
                        write(1);
                        update(rounds);
                        expect("updating", 1, numbers + pieces * (1 + rounds));
                      }});
  }

 private:
  Word teams() const { return groups_are_teams(*bench_) ? static_cast<Word>(launch_.grid[0]) : 1; }
  Word piece_bytes() const { return static_cast<Word>(piece_words(*bench_) * sizeof(Word)); }
  /// A team's share of so many bytes, which a copy can cut into twice as many parts as streams.
  Word team_pieces(std::size_t bytes) const {
    constexpr Word parts = 2 * streams;
    const auto part = static_cast<Word>(bytes / piece_bytes() / teams() / parts);
    // A CPU's streams would collide in its caches if they were whole pages apart.
    return parts * (bench_->is_cpu ? (part - 1) | 1 : part);
  }

  /// Over all work-items, each component must have that sum.
  void check_sum(const std::string& what, Word sum) const {
    const std::vector<Word> sums = bench_->queue.download(sums_);
    std::vector<Word> totals(piece_words(*bench_));
    for (std::size_t i = 0; i < sums.size(); ++i) totals[i % totals.size()] += sums[i];
    check_words(what, totals, [&](std::size_t) { return sum; });
  }

  BenchContext* bench_;
  Program program_;
  Buffer<Word> memory_;
  Buffer<Word> sums_;
  GridBlock launch_;
};

Probe plain_copy_probe(BenchContext& bench, const Program& program, const Buffer<Word>& memory,
                       roofline::MemoryRoof& roof) {
  const Kernel kernel = program.kernel("plain_copy");
  const std::size_t words = roof.working_set_bytes / 2 / sizeof(Word);
  const std::size_t pieces = words / piece_words(bench);
  const auto run = [=, &bench](Word rounds) {
    for (Word round = 0; round < rounds; ++round)
      bench.queue.launch(kernel, Items{pieces}, memory.as(Type{}), pieces);
  };
  // The last words stand for all, which would take long to fetch.
  const std::size_t tail = std::min<std::size_t>(words, 1024);
  const auto check = [=, &bench](Word rounds) {
    bench.queue.fill(memory.slice(words - tail, tail), rounds);
    bench.queue.fill(memory.slice(2 * words - tail, tail), 0);
    run(rounds);
    check_words("a plain copy", bench.queue.download(memory.slice(2 * words - tail, tail)),
                [&](std::size_t) { return rounds; });
  };
  return {&roof.copy, static_cast<double>(roof.working_set_bytes), run, check};
}

Probe local_probe(BenchContext& bench, const Program& program, double& roof) {
  const Kernel kernel = program.kernel("local_read");
  const GridBlock launch = bench.one_wave(kernel);
  const Buffer<Word> sums{bench.context(), items_of(launch) * piece_words(bench)};
  const auto run = [=, &bench](Word rounds) {
    bench.queue.launch(kernel, launch, sums.as(Type{}), 0, rounds);
  };
  const auto check = [=, &bench](Word rounds) {
    bench.queue.fill(sums, 0);
    run(rounds);
    check_words("local memory", bench.queue.download(sums),
                [&](std::size_t) { return rounds * sum_below(tile_rows + 1); });
  };
  return {&roof, static_cast<double>(sums.size_bytes()) * tile_rows, run, check};
}

/// One for all four kernels. Of several waves, each would have only a part of the working set.
GridBlock traffic_launch(const BenchContext& bench, const Program& program) {
  GridBlock launch = bench.one_wave(program.kernel("global_read"));
  for (const char* name : {"global_write", "global_copy", "global_update"})
    launch.block = Block{bench.group_for(program.kernel(name), launch.block[0])};
  return launch;
}

}  // namespace

std::vector<Define> memory_defines(const BenchContext& bench) {
  return {{"FOR_CPU", bench.is_cpu},
          {"GROUPS_ARE_TEAMS", groups_are_teams(bench)},
          {"STREAMS", streams},
          {"TILE_ROWS", tile_rows}};
}

std::vector<Probe> memory_probes(BenchContext& bench, const Program& program,
                                 roofline::Roofs& roofs) {
  constexpr std::size_t nearest_cache_bytes = 16 << 10;
  const std::size_t smallest = std::bit_floor(nearest_cache_bytes * bench.device().compute_units);
  for (std::size_t bytes = std::min(smallest, bench.large_bytes); bytes <= bench.large_bytes;
       bytes *= 2) {
    roofs.memory.push_back({bytes});
  }

  const GridBlock launch = traffic_launch(bench, program);
  const Buffer<Word> memory{bench.context(), bench.large_bytes / sizeof(Word)};
  const Traffic traffic{bench, program, memory,
                        Buffer<Word>{bench.context(), items_of(launch) * piece_words(bench)},
                        launch};
  std::vector<Probe> probes{local_probe(bench, program, roofs.local_gbytes_per_s)};
  for (roofline::MemoryRoof& roof : roofs.memory) {
    // Near the size of a CPU's last cache, either way may win.
    const std::size_t bytes = roof.working_set_bytes, cache = bench.device().cache_bytes;
    if (!bench.is_cpu || bytes <= 2 * cache) traffic.add_probes(roof, false, probes);
    if (bench.is_cpu && 4 * bytes >= cache) traffic.add_probes(roof, true, probes);
    if (!bench.is_cpu) probes.push_back(plain_copy_probe(bench, program, memory, roof));
  }
  return probes;
}

}  // namespace weft::profile
