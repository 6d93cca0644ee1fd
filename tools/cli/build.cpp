#include <deque>
#include <functional>

#include "commands.hpp"
#include "compile.hpp"
#include "json.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

struct BuildRequest {
  std::vector<std::string> files;
  CompileOptions compile;
};

struct BuildOutcome {
  BuildRecord record;
  std::vector<std::string> kernels{};
};

/// Gives a file's program, or throws why there is none.
using AwaitProgram = std::function<Program()>;

/// Each build that is under way holds a thread and a lock.
constexpr std::size_t max_builds_under_way = 64;

AwaitProgram start_build(const Context& context, const BuildRequest& request,
                         const std::string& file) {
  try {
    return [pending = request.compile.build_async(context, file)] { return pending.get(); };
  } catch (const Error&) {
    return [error = std::current_exception()]() -> Program { std::rethrow_exception(error); };
  }
}

/// A file that fails, or cannot be read, does not stop the others.
BuildOutcome finish_build(const Context& context, const AwaitProgram& await,
                          const std::string& file) {
  try {
    const Program program = await();
    BuildOutcome outcome{program.record()};
    for (const Signature& kernel : program.signatures()) outcome.kernels.push_back(kernel.name);
    return outcome;
  } catch (const BuildError& error) {
    return {error.record()};
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    return {{.name = file,
             .time = std::chrono::system_clock::now(),
             .device = context.devices().front().info().name,
             .diagnostics = {{.message = error.what()}}}};
  }
}

void print_outcome(const BuildOutcome& outcome) {
  const BuildRecord& record = outcome.record;
  for (const std::string& note : record.notes) {
    std::fputs(printable(fmt::format("{}: note: {}\n", record.name, note)).c_str(), stderr);
  }
  if (!record.ok) return print("{}: failed\n", record.name);
  print("{}: built in {:.1f} ms (cache {}); kernels: {}\n", record.name,
        std::chrono::duration<double, std::milli>{record.duration}.count(), to_string(record.cache),
        outcome.kernels.empty() ? "none" : comma_list(outcome.kernels));
}

ExitStatus build_files(const Common& common, const BuildRequest& request) {
  const Context context = request.compile.context(common);
  ExitStatus status = done;
  std::deque<AwaitProgram> under_way;
  auto unstarted = request.files.begin();
  for (const std::string& file : request.files) {
    while (unstarted != request.files.end() && under_way.size() < max_builds_under_way)
      under_way.push_back(start_build(context, request, *unstarted++));
    const BuildOutcome outcome = finish_build(context, under_way.front(), file);
    under_way.pop_front();
    if (!outcome.record.ok) status = job_failed;
    print_diagnostics(outcome.record.diagnostics, stderr);
    if (common.json) {
      Json object = record_json(outcome.record);
      object["kernels"] = outcome.kernels;
      print_json(object);
    } else {
      print_outcome(outcome);
    }
  }
  return status;
}

}  // namespace

void add_build_command(Command& tool) {
  const auto request = std::make_shared<BuildRequest>();
  Command command = tool.subcommand("build", "Build kernel files into the cache, side by side",
                                    "  weft build add.cl\n"
                                    "  weft build -I include -D TILE=16 --json blur.cl gemm.cl");
  command.required("files", request->files, "FILE", "The files, each a program of its own");
  request->compile.add_to(command);
  command.action([request](const Common& common) { return build_files(common, *request); });
}

}  // namespace weft::cli
