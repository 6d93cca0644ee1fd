#include <weft/suite.hpp>

#include "verify/prebuild.hpp"
#include "verify/trial.hpp"

namespace weft {

std::vector<suite::CheckResult> suite::check(Queue& queue, std::string_view name,
                                             const CheckOptions& options) {
  const verify::Contract& contract = verify::find_contract(name);
  const dispatch::Operation& operation = contract.operation;
  const DeviceInfo& device = queue.device().info();
  const dispatch::FeatureVerdicts verdicts = dispatch::feature_verdicts(queue);
  std::vector<verify::Case> cases = contract.contract_cases();
  std::erase_if(cases, [&](const verify::Case& test_case) {
    return (test_case.is_large && options.small_only) ||
           !dispatch::why_unsupported(test_case.problem, device).empty();
  });
  std::vector<dispatch::PlanKey> keys;
  for (const verify::Case& test_case : cases) {
    const dispatch::Problem& problem = test_case.problem;
    for (const auto* variant : verify::variants_for(operation, problem, device, options.variant))
      keys.push_back(verify::plan_key_of(queue, operation, *variant, problem));
  }
  verify::prebuild(queue, keys);

  std::vector<CheckResult> results;
  for (const verify::Case& test_case : cases) {
    const dispatch::Problem& problem = test_case.problem;
    verify::Trial trial{queue, contract, test_case};
    for (const auto* variant : verify::variants_for(operation, problem, device, options.variant)) {
      if (!dispatch::why_not(*variant, problem, device, verdicts).empty()) continue;
      CheckResult result{std::string{variant->name}, test_case.description};
      try {
        result.failure = trial.verify(trial.call(*variant));
      } catch (const Error& error) {
        result.failure = error.what();
      }
      results.push_back(std::move(result));
    }
  }
  return results;
}

}  // namespace weft
