#include <algorithm>
#include <utility>

#include <weft/suite.hpp>

#include "commands.hpp"
#include "json.hpp"
#include "operations.hpp"
#include "output.hpp"
#include "roofs.hpp"

namespace weft::cli {
namespace {

struct BenchRequest {
  std::string operation;
  BenchmarkOptions benchmark;
  std::size_t repeats = 0;
  bool no_roofs = false;
};

/// Billions a second.
double giga_rate(double amount, const suite::BenchResult& result) {
  return amount / result.median_ms / 1e6;
}

std::string_view dtype_of(const suite::BenchResult& result) {
  return result.weights ? to_string(*result.weights) : to_string(result.type);
}

Json bench_json(const suite::BenchResult& result) {
  const bool verified = result.failure.empty();
  const auto timed = [&](double value) { return verified ? Json(value) : Json(nullptr); };
  Json row{{"op", result.operation},
           {"shape", to_string(Shape{result.shape})},
           {"dtype", dtype_of(result)},
           {"form", result.form},
           {"variant", result.variant},
           {"median_ms", timed(result.median_ms)},
           {"verified", verified},
           {"min_ms", timed(result.min_ms)},
           {"repeats", result.repeats},
           {"gflops", timed(giga_rate(result.flops, result))},
           {"gbytes_per_s", timed(giga_rate(result.bytes, result))},
           {"settings", result.settings}};
  if (!verified) row["failure"] = result.failure;
  return row;
}

std::vector<std::string> bench_row(const suite::BenchResult& result,
                                   const std::optional<roofline::Verdict>& verdict) {
  const bool verified = result.failure.empty();
  const auto timed = [&](double value, int digits) {
    return verified && value > 0 ? fmt::format("{:.{}f}", value, digits) : "-";
  };
  return {result.form.empty() ? result.operation : result.operation + " " + result.form,
          to_string(Shape{result.shape}),
          std::string{dtype_of(result)},
          result.variant,
          timed(result.median_ms, 3),
          timed(giga_rate(result.flops, result), 1),
          timed(giga_rate(result.bytes, result), 1),
          verdict && result.flops > 0 ? rough_number(verdict->intensity) : "-",
          std::string{verdict ? to_string(verdict->roof) : "-"},
          verdict ? fmt::format("{:.1f}%", 100 * verdict->share) : "-",
          verified ? "yes" : "NO"};
}

void print_bench_results(const Common& common, const Queue& queue,
                         const std::vector<suite::BenchResult>& results, bool wants_roofs) {
  const auto is_timed = [](const suite::BenchResult& result) { return result.median_ms > 0; };
  const auto roofs = wants_roofs && std::ranges::any_of(results, is_timed) ? roofs_or_warning(queue)
                                                                           : std::nullopt;
  Json objects = Json::array();
  std::vector<std::vector<std::string>> rows{{"op", "shape", "dtype", "variant", "median ms",
                                              "GFLOP/s", "GB/s", "FLOP/B", "roof", "share",
                                              "verified"}};
  for (const suite::BenchResult& result : results) {
    std::optional<roofline::Verdict> verdict;
    if (roofs && is_timed(result)) verdict = roofline::judge(*roofs, roofline::point_of(result));
    Json& object = objects.emplace_back(bench_json(result));
    object["device"] = queue.device().info().name;
    object.update(verdict_json(verdict));
    rows.push_back(bench_row(result, verdict));
  }
  if (common.json)
    print_json(objects);
  else if (!results.empty())
    print_table(rows, "llllrrrrlrl");
}

ExitStatus run_bench(const Common& common, const BenchRequest& request) {
  suite::BenchOptions options = request.benchmark.parse(request.operation);
  options.repeats = request.repeats;
  if (!options.settings.empty() && options.variant.empty())
    throw UsageError{"--set needs --variant, since each variant has its own parameters"};
  const auto operations = request.benchmark.operations(request.operation);
  Queue queue{common.context()};
  const std::string& device = queue.device().info().name;

  std::vector<suite::BenchResult> results;
  ExitStatus status = done;
  for (const suite::OperationInfo& operation : operations) {
    if (!common.json)
      std::fputs(
          printable(fmt::format("checking and timing {} on {}\n", operation.name, device)).c_str(),
          stderr);
    try {
      for (const suite::BenchResult& result : suite::bench(queue, operation.name, options)) {
        results.push_back(result);
        if (result.failure.empty()) continue;
        print_error(fmt::format("{} ({}): {}", result.operation, result.variant, result.failure));
        status = job_failed;
      }
    } catch (const Error& error) {
      print_error(error.what());  // The other operations' rows are still worth having.
      status = job_failed;
    }
  }
  print_bench_results(common, queue, results, !request.no_roofs);
  return status;
}

}  // namespace

void add_bench_command(Command& tool) {
  const auto request = std::make_shared<BenchRequest>();
  Command command =
      tool.subcommand("bench", "Check, then time the suite; the variant that users get comes first",
                      "  weft bench\n"
                      "  weft bench gemm --shape 2048x2048x2048\n"
                      "  weft bench add --shape 1000000 --variant portable --set group=128 --json");
  command.option("operation", request->operation, "OP", "One operation (default: all)");
  request->benchmark.add_to(command, "One variant (default: all that suit the device)",
                            "Change a tunable parameter of that variant");
  command
      .option("--repeats", request->repeats, "N", "Timed calls (default: about a second's worth)")
      .flag("--no-roofs", request->no_roofs,
            "Leave out the roofs, which take seconds to measure once")
      .action([request](const Common& common) { return run_bench(common, *request); });
}

}  // namespace weft::cli
