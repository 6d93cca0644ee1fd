// The portable variants, planned for an AMD GPU and compiled for it with clang. Nothing is run.
#include <set>

#include <weft/occupancy.hpp>

#include "support/steps.hpp"
#include "support/support.hpp"
#include "verify/contract.hpp"

namespace weft::test {

TEST_CASE("the portable variants compile for AMD") {
  SKIP_UNLESS(run({"sh", "-c", "command -v clang-15"}).status == 0, "clang-15 is not installed");
  const geometry::DeviceLimits limits = geometry::profile("mi250x");
  const DeviceInfo device = gpu_described_by(limits);
  const TempDir folder;
  // The long form takes each file with every set of defines that the contract leads to.
  std::set<std::string> compiled;
  for (const verify::Contract* contract : verify::all_contracts()) {
    for (const verify::Case& test_case : contract->contract_cases()) {
      if (!dispatch::has_work(contract->operation, test_case.problem)) continue;
      const Settings none;
      dispatch::Planner planner{device, limits, none};
      const dispatch::Plan plan =
          find_variant(contract->operation, "portable").plan(test_case.problem, planner);
      for (const dispatch::Step& step : plan.steps) {
        if (!compiled.insert(long_form() ? text_of(step) : step.file).second) continue;
        const Outcome outcome = run({"clang-15", "-x", "cl", "-cl-std=CL1.2", "-target",
                                     "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-w", "-S",
                                     "-o", "-", folder.write("kernel.cl", text_of(step))});
        INFO(step.file, " for ", test_case.description, ": ", outcome.err);
        CHECK(outcome.status == 0);
        CHECK(outcome.out.find(".amdhsa_kernel " + std::string{step.kernel.name}) !=
              std::string::npos);
      }
    }
  }
  CHECK(compiled.size() >= verify::all_contracts().size() / 2);
}

}  // namespace weft::test
