// Rules for the suite's kernels, whose breach shows only on drivers that are seldom at hand.
#include <set>

#include "dispatch/operation.hpp"
#include "dispatch/program_cache.hpp"
#include "support/device.hpp"
#include "verify/trial.hpp"

namespace weft::test {

TEST_CASE("a CPU's kernel that runs in groups one work-item wide says so first") {
  const Device device = select_device();
  SKIP_UNLESS(dispatch::needs_cpu({}, device.info()).empty(), "the device gets no cpu variants");
  std::set<std::pair<std::string, std::string>> kernels;
  for (const verify::Contract* contract : verify::all_contracts()) {
    for (const verify::Case& test_case : contract->contract_cases()) {
      const dispatch::Problem& problem = test_case.problem;
      if (!dispatch::why_unsupported(problem, device.info()).empty() ||
          !dispatch::has_work(contract->operation, problem))
        continue;
      for (const auto* variant :
           verify::variants_for(contract->operation, problem, device.info(), "")) {
        if (!variant->name.starts_with("cpu")) continue;
        const Settings none;
        dispatch::Planner planner{device.info(), device.limits(), none};
        for (const dispatch::Step& step : variant->plan(problem, planner).steps) {
          const auto* launch = std::get_if<GridBlock>(&step.geometry);
          if (launch != nullptr && launch->block[0] == 1)
            kernels.emplace(step.file, step.kernel.name);
        }
      }
    }
  }
  std::size_t checked = 0;
  for (const auto& [file, kernel] : kernels) {
    const std::string text = dispatch::source_of({.file = file}).text;
    const std::size_t head = text.find("void " + kernel + "(");
    // A kernel that GPUs share runs in wider groups too.
    if (file.find("/cpu") == std::string::npos || head == std::string_view::npos) continue;
    const std::string start{text.substr(head, text.find(';', head) - head)};
    CHECK_CONTAINS(start, "{\n  WEFT_ONE_WIDE()");
    ++checked;
  }
  CHECK(checked > 10);
}

}  // namespace weft::test
