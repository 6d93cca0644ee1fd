// The variants that only NVIDIA's GPUs run, planned for an H100 and compiled with clang. Nothing is
// run.
#include <set>

#include <weft/occupancy.hpp>

#include "support/ptx.hpp"
#include "support/steps.hpp"
#include "support/support.hpp"
#include "verify/trial.hpp"

namespace weft::test {

TEST_CASE("the variants for NVIDIA compile") {
  SKIP_UNLESS(run({"sh", "-c", "command -v clang-15"}).status == 0, "clang-15 is not installed");
  const geometry::DeviceLimits limits = geometry::profile("h100");
  DeviceInfo device = gpu_described_by(limits);
  device.inline_ptx = device.has_forward_progress = true;
  device.compute_capability = {9, 0};
  const TempDir folder;
  std::set<std::string> compiled;
  for (const verify::Contract* contract : verify::all_contracts()) {
    for (const verify::Case& test_case : contract->contract_cases()) {
      if (!dispatch::has_work(contract->operation, test_case.problem)) continue;
      for (const auto* variant :
           verify::variants_for(contract->operation, test_case.problem, device, "")) {
        if (variant->name != "nvidia" && variant->name != "mma" && variant->name != "hopper")
          continue;
        const Settings none;
        dispatch::Planner planner{device, limits, none};
        for (const dispatch::Step& step : variant->plan(test_case.problem, planner).steps) {
          if (!compiled.insert(long_form() ? text_of(step) : step.file).second) continue;
          const Outcome outcome =
              run({"clang-15", "-x", "cl", "-cl-std=CL1.2", "-target", "nvptx64-nvidia-nvcl",
                   "-march=sm_80", "-Dasm=__asm__", "-Xclang", "-cl-ext=+cl_khr_int64_base_atomics",
                   "-w", "-fsyntax-only", folder.write("kernel.cl", text_of(step))});
          INFO(step.file, " for ", test_case.description, ": ", outcome.err);
          CHECK(outcome.status == 0);
        }
      }
    }
  }
  CHECK(compiled.size() > 12);
}

TEST_CASE("Volta and Turing get the variants that have only their instructions, and Pascal none") {
  SKIP_UNLESS(run({"sh", "-c", "command -v clang-15"}).status == 0, "clang-15 is not installed");
  const geometry::DeviceLimits limits = geometry::profile("a100");
  DeviceInfo device = gpu_described_by(limits);
  device.inline_ptx = device.has_forward_progress = true;
  for (const unsigned capability : {61U, 70U, 75U}) {
    device.compute_capability = {static_cast<int>(capability / 10),
                                 static_cast<int>(capability % 10)};
    std::set<std::string> operations;
    std::set<std::string> compiled;
    for (const verify::Contract* contract : verify::all_contracts()) {
      for (const verify::Case& test_case : contract->contract_cases()) {
        if (!dispatch::has_work(contract->operation, test_case.problem)) continue;
        for (const auto* variant :
             verify::variants_for(contract->operation, test_case.problem, device, "")) {
          if (variant->name != "nvidia") continue;
          operations.emplace(contract->operation.name);
          const Settings none;
          dispatch::Planner planner{device, limits, none};
          for (const dispatch::Step& step : variant->plan(test_case.problem, planner).steps) {
            if (!compiled.insert(long_form() ? text_of(step) : step.file).second) continue;
            INFO(step.file, " for ", test_case.description);
            CHECK(checked_ptx(text_of(step), capability).find("cp.async") == std::string::npos);
          }
        }
      }
    }
    const std::set<std::string> from_volta{"sample", "scan", "scatter_add",
                                           "sort",   "spmv", "top_k"};
    CHECK(operations == (capability >= 70 ? from_volta : std::set<std::string>{}));
  }
}

}  // namespace weft::test
