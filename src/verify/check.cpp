#include <weft/suite.hpp>

#include "verify/trial.hpp"

namespace weft {

std::vector<suite::CheckResult> suite::check(Queue& queue, std::string_view name,
                                             const CheckOptions& options) {
  const verify::Contract& contract = verify::find_contract(name);
  const dispatch::Operation& operation = contract.operation;
  const DeviceInfo& device = queue.device().info();
  const dispatch::FeatureVerdicts verdicts = dispatch::feature_verdicts(queue);
  std::vector<CheckResult> results;
  for (const verify::Case& test_case : contract.contract_cases()) {
    const dispatch::Problem& problem = test_case.problem;
    if ((test_case.is_large && options.small_only) ||
        !dispatch::why_unsupported(problem, device).empty())
      continue;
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
