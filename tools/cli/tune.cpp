#include "tune.hpp"

#include <weft/suite.hpp>

#include "commands.hpp"
#include "json.hpp"
#include "kernel_output.hpp"
#include "operations.hpp"
#include "output.hpp"
#include "output_file.hpp"

namespace weft::cli {
namespace {

constexpr double default_budget_seconds = 60;
constexpr double whole_suite_seconds = 600;

struct TuneRequest {
  std::vector<std::string> words;
  BenchmarkOptions benchmark;
  KernelTuning kernel;
  std::optional<double> budget_seconds;
  double timeout_seconds = 30;
  bool exhaustive = false;
  bool afresh = false;

  bool list = false;
  bool forget = false;
  std::optional<std::string> export_file, import_file;
  OverwriteOptions overwrite;
};

/// Nothing if the request is for a search.
std::optional<ExitStatus> manage_results(const Common& common, const TuneRequest& request) {
  const int jobs = (request.list ? 1 : 0) + (request.forget ? 1 : 0) +
                   (request.export_file ? 1 : 0) + (request.import_file ? 1 : 0);
  if (jobs == 0) return std::nullopt;
  if (jobs > 1 || !request.words.empty())
    throw UsageError{"--list, --export, --import and --forget each stand alone"};
  if (request.list) {
    print_saved(tuning::saved(common.cache()), common.json);
    return done;
  }
  const auto report = [&](const char* verb, std::size_t count) {
    common.json ? print_json({{verb, count}})
                : print("{} {} {}\n", count, count == 1 ? "result" : "results", verb);
    return done;
  };
  if (request.forget) return report("forgotten", tuning::forget(common.cache()));
  if (request.import_file)
    return report("imported", tuning::import_file(to_path(*request.import_file), common.cache()));
  const OutputFile file =
      request.overwrite.open(request.export_file.value_or(""), tuning::results_kind());
  const std::size_t count = tuning::export_file(file, common.cache());
  return file.is_standard_output() ? done : report("exported", count);
}

template <class Search>
tuning::Result search_in_view(const TuneRequest& request, double seconds, const Search& search) {
  SearchDisplay display{seconds};
  return search(tuning::Options{.budget = std::chrono::duration<double>{seconds},
                                .exhaustive = request.exhaustive,
                                .afresh = request.afresh,
                                .progress = [&](const tuning::Result& so_far) {
                                  display.show(so_far);
                                  return true;
                                }});
}

ExitStatus tune_suite(const Common& common, const TuneRequest& request) {
  const std::string name = request.words.empty() ? "" : request.words.front();
  const suite::BenchOptions benchmark = request.benchmark.parse(name);
  const auto operations = request.benchmark.operations(name);
  const double seconds =
      request.budget_seconds.value_or(name.empty() ? whole_suite_seconds : default_budget_seconds) /
      static_cast<double>(operations.size());
  Queue queue{common.context()};

  std::vector<tuning::Result> results;
  ExitStatus status = done;
  for (const suite::OperationInfo& operation : operations) {
    try {
      results.push_back(search_in_view(request, seconds, [&](const tuning::Options& options) {
        return suite::tune(queue, operation.name, benchmark, options);
      }));
    } catch (const FileError&) {
      throw;  // Nothing could be kept.
    } catch (const Error& error) {
      print_error(error.what());  // The other operations are still worth tuning.
      status = job_failed;
    }
  }
  print_searches(results, common.json);
  return status;
}

ExitStatus run_tune(const Common& common, const TuneRequest& request) {
  if (const auto status = manage_results(common, request)) return *status;
  if (!(request.budget_seconds.value_or(1) > 0) || !(request.timeout_seconds > 0))
    throw UsageError{"--budget and --timeout must be above zero"};
  const bool is_kernel = request.words.size() > 1 || request.kernel.is_used();
  if (is_kernel && request.benchmark.is_used())
    throw UsageError{
        "--shape, --dtype, --form, --variant and --set are for the suite's operations"};
  if (const auto status = tuning::supervise(std::chrono::duration<double>{request.timeout_seconds}))
    return static_cast<ExitStatus>(*status);

  if (!is_kernel) return tune_suite(common, request);
  const tuning::Result result =
      search_in_view(request, request.budget_seconds.value_or(default_budget_seconds),
                     [&](const tuning::Options& options) {
                       const OutputDiversion muted{KernelOutput::nowhere};
                       return request.kernel.run(common, request.words, options);
                     });
  print_searches({result}, common.json);
  return done;
}

}  // namespace

void add_tune_command(Command& tool) {
  const auto request = std::make_shared<TuneRequest>();
  Command command = tool.subcommand(
      "tune", "Find the fastest variant and values; later runs use them",
      "  weft tune gemm --shape 2048x2048x2048 --budget 120\n"
      "  weft tune blur.cl blur --at-least 1920,1080 --param X=8,32,64 --param ROWS=1,2,4 \\\n"
      "      --block X,4 --per-item 1,ROWS in=random:2073600 out=zeros:2073600 w=1920 h=1080\n"
      "  weft tune --export tuned.json\n"
      "\n"
      "A kernel's arguments are as for 'weft run'. After Ctrl-C the same command goes on.");
  command.option("what", request->words, "OP | FILE KERNEL ARG...", "By default, the whole suite")
      .option("--budget", request->budget_seconds, "SECONDS",
              "The time to take (default: 60, or 600 for the whole suite)")
      .option("--timeout", request->timeout_seconds, "SECONDS",
              "When a build or a launch counts as hung (default: 30)")
      .flag("--exhaustive", request->exhaustive, "Try every candidate, in order")
      .flag("--afresh", request->afresh, "Forget what earlier runs of this search tried");
  request->benchmark.add_to(command,
                            "One variant (default: time all that suit, and tune the fastest)",
                            "Start from this value of a parameter");
  request->kernel.add_to(command);
  command.flag("--list", request->list, "List the results in the cache folder")
      .option("--export", request->export_file, "FILE", "Write them all to a file")
      .option("--import", request->import_file, "FILE", "Add those of such a file")
      .flag("--forget", request->forget, "Remove them all")
      .action([request](const Common& common) { return run_tune(common, *request); });
  request->overwrite.add_to(command);
}

}  // namespace weft::cli
