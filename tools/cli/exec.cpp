#include <weft/exec.hpp>

#include "commands.hpp"
#include "json.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

/// As a shell's.
constexpr int cannot_run = 127;

struct ExecArguments {
  std::vector<std::string> command;
  std::string trace;
};

std::string summary_of(const ExecResult& result) {
  if (!result.used_opencl) {
    return "saw no OpenCL call: the program made none, has no driver, or has a loader that takes "
           "neither OPENCL_LAYERS nor OCL_ICD_FILENAMES";
  }
  std::vector<std::string> counts;
  std::size_t builds = 0;
  for (const auto& [count, words] :
       {std::pair{result.hits, "from the cache"}, std::pair{result.misses, "compiled"},
        std::pair{result.uncached, "without the cache"}, std::pair{result.failures, "failed"}}) {
    builds += count;
    if (count > 0) counts.push_back(fmt::format("{} {}", count, words));
  }
  if (builds == 0)
    return result.used_weft ? "the program uses Weft itself" : "the program built no kernels";
  return fmt::format("{} build{}: {}{}{}", builds, builds == 1 ? "" : "s", comma_list(counts),
                     result.used_weft ? ", besides those that it made with Weft" : "",
                     result.uncached + result.failures > 0 ? "; 'weft log' says why" : "");
}

Json summary_json(const ExecResult& result) {
  return {{"used_opencl", result.used_opencl},
          {"used_weft", result.used_weft},
          {"hits", result.hits},
          {"misses", result.misses},
          {"uncached", result.uncached},
          {"failures", result.failures}};
}

ExitStatus run_with_layer(const ExecArguments& arguments, const Common& common) {
  if (arguments.command.empty())
    throw UsageError{"no program was given", "try 'weft exec -- PROGRAM ARG...'"};
  if (!common.device_selector.empty())
    throw UsageError{"--device has no effect here: the program chooses its own device"};
  const ExecResult result = exec(arguments.command, {.cache_directory = common.cache().directory,
                                                     .trace = to_path(arguments.trace)});
  if (!result.refusal.empty()) {
    print_error(result.refusal);
    exit_at_once(cannot_run);
  }
  ignore_broken_pipes();
  const std::string line =
      common.json ? json_line(summary_json(result)) : "weft: " + summary_of(result);
  write_unbuffered(error_descriptor, line + '\n');
  exit_like(result.code, result.was_signalled);
}

}  // namespace

void add_exec_command(Command& tool) {
  const auto arguments = std::make_shared<ExecArguments>();
  tool.subcommand("exec", "Run any OpenCL program with Weft's cache, records, trace and SPIR-V",
                  "  weft exec -- clpeak --kernel-latency\n"
                  "  weft exec --trace run.json -- python3 simulate.py")
      .command_line(arguments->command, "The program and its arguments, after --")
      .option("--trace", arguments->trace, "FILE", "Write a trace of its builds and commands")
      .action([arguments](const Common& common) { return run_with_layer(*arguments, common); });
}

}  // namespace weft::cli
