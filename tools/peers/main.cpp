// weft-peers: Weft beside other libraries, on one device in one run.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <random>

#include "comparison.hpp"

namespace peers {

// The build writes comparisons.inc, with a line for each compare_NAME(Session&) that it finds.
#define PEERS_COMPARISON(name) void compare_##name(Session& session);
#include "comparisons.inc"
#undef PEERS_COMPARISON

namespace {

struct KnownPeer {
  const char* name;
  std::unique_ptr<Peer> (*open)(weft::Queue&);
};

constexpr std::array known_peers{
    KnownPeer{"OpenBLAS", open_openblas},
    KnownPeer{"CLBlast", open_clblast},
    KnownPeer{"Boost.Compute", open_boost_compute},
    KnownPeer{"CUB", open_cub},
    KnownPeer{"cuSPARSE", open_cusparse},
    KnownPeer{"cuBLAS", open_cublas},
    KnownPeer{"cuFFT", open_cufft},
    KnownPeer{"VkFFT", open_vkfft},
    KnownPeer{"SciPy", open_scipy},
    KnownPeer{"PyTorch", open_pytorch},
    KnownPeer{"llama.cpp", open_llama_cpp},
};

struct Comparison {
  const char* name;
  void (*run)(Session&);
};

constexpr std::array comparisons{
#define PEERS_COMPARISON(name) Comparison{#name, compare_##name},
#include "comparisons.inc"
#undef PEERS_COMPARISON
};

struct Options {
  std::string device;
  std::vector<std::string> jobs;
  std::vector<std::string> with;
  std::vector<std::string> without;
  unsigned rounds = 7;
  LlmChoice llm;
  SweepChoice sweep{.seed = std::random_device{}()};
};

template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

bool is_listed(const std::vector<std::string>& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

void open_peers(Session& session, const Options& options) {
  for (const KnownPeer& known : known_peers) {
    if (!options.with.empty() && !is_listed(options.with, known.name)) continue;
    try {
      if (is_listed(options.without, known.name)) throw Absent{"left out by --without"};
      std::unique_ptr<Peer> peer = known.open(session.queue);
      fmt::print("{:<15}{}\n", known.name, peer->details());
      session.peers.emplace(known.name, std::move(peer));
    } catch (const Absent& absent) {
      fmt::print("{:<15}skipped: {}\n", known.name, absent.what());
    }
  }
}

void compare_all(const Options& options) {
  const weft::Context context{weft::select_device(options.device)};
  weft::Queue queue{context};
  const weft::DeviceInfo& info = queue.device().info();
  fmt::print("{:<15}{}, {} compute units, driver {}\n", "Device", info.name, info.compute_units,
             info.driver_version);

  Session session{
      .queue = queue, .rounds = options.rounds, .llm = options.llm, .sweep = options.sweep};
  open_peers(session, options);
  print_heading();
  for (const Comparison& comparison : comparisons) {
    if (options.jobs.empty() || is_listed(options.jobs, comparison.name)) comparison.run(session);
  }
}

void add_llm_options(CLI::App& app, LlmChoice& llm) {
  app.add_option("--llm-shape", llm.shape, "LAYERSxWIDTHxMLPxHEADSxKV_HEADSxHEAD_DIMxVOCABULARY")
      ->delimiter('x')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 1 << 24));
  app.add_option("--llm-weights", llm.weights, "Types of weights, with commas between them")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"f32", "f16", "bf16", "q8_0", "q4_0"}));
  app.add_option("--llm-activations", llm.activations, "Their type, and all of PyTorch's")
      ->check(CLI::IsMember({"f32", "f16", "bf16"}));
}

void add_sweep_options(CLI::App& app, SweepChoice& sweep) {
  app.add_option("--sweep-seed", sweep.seed, "By default a fresh one");
  app.add_option("--sweep-draws", sweep.draws, "Calls of each rare operation; common ones get more")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--sweep-only", sweep.operations, "Operations, with commas between them")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(swept_operations()));
}

int run_command_line(int argc, char** argv) {
  Options options;
  CLI::App app{"Checks and times Weft beside the other libraries that this machine has."};
  app.footer("Example: weft-peers gemm add --device gpu");
  app.add_option("jobs", options.jobs, "What to compare; by default all")
      ->check(CLI::IsMember(names_in(comparisons)));
  app.add_option("--device", options.device, "A type, an index or part of a name");
  app.add_option("--with", options.with, "A peer to take, leaving out those not named")
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(names_in(known_peers), CLI::ignore_case));
  app.add_option("--without", options.without, "A peer to leave out")
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(names_in(known_peers), CLI::ignore_case));
  app.add_option("--rounds", options.rounds, "How many turns each library takes")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  add_llm_options(app, options.llm);
  add_sweep_options(app, options.sweep);
  try {
    app.parse(argc, argv);
    compare_all(options);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return dynamic_cast<const weft::NoDeviceError*>(&error) != nullptr ? 3 : 1;
  }
}

}  // namespace
}  // namespace peers

int main(int argc, char** argv) {
  return peers::run_command_line(argc, argv);
}
