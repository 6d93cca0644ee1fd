#include <cstdio>
#include <new>

#include "commands.hpp"
#include "output.hpp"
#include "system.hpp"

namespace weft::cli {
namespace {

ExitStatus run_tool(int argc, const char* const* argv) {
  Command tool{"Build, cache, launch and time OpenCL kernels on any device.",
               "  weft devices\n"
               "  weft run add.cl add --items 512 a=iota:512 b=iota:512 c=zeros:512\n"
               "  weft bench gemm --shape 1024x1024x1024"};
  add_devices_command(tool);
  add_doctor_command(tool);

  add_build_command(tool);
  add_exec_command(tool);
  add_log_command(tool);
  add_cache_command(tool);

  add_run_command(tool);
  add_bench_command(tool);
  add_tune_command(tool);
  add_selftest_command(tool);
  add_report_command(tool);
  add_plan_command(tool);
  add_costs_command(tool);

  add_spirv_command(tool);

  const ExitStatus status = tool.run(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw FileError{"cannot write to standard output"};
  }
  return status;
}

ExitStatus fail(std::string_view message, ExitStatus status) {
  print_error(message);
  return status;
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  using namespace weft::cli;
  prepare_streams();
  try {
    return run_tool(argc, argv);
  } catch (const UsageError& error) {
    return fail(error.what(), wrong_usage);
  } catch (const weft::NoDeviceError& error) {
    return fail(error.what(), no_device);
  } catch (const std::bad_alloc&) {
    return fail("the host is out of memory", job_failed);
  } catch (const std::exception& error) {
    return fail(error.what(), job_failed);
  }
}
