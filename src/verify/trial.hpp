#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "dispatch/executor.hpp"
#include "verify/contract.hpp"

namespace weft::verify {

/// One case with its data on the device, for any number of variants to run.
class Trial {
 public:
  Trial(Queue& queue, const Contract& contract, Case test_case);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  /// The call that runs the case. It refers to this object.
  dispatch::Call call(const dispatch::Variant& variant, const Settings& settings = {}) const;

  /// Runs the call and says what is wrong with the result; empty if nothing. Every element must be
  /// written and nothing else. Large outputs are compared on a sample.
  std::string verify(const dispatch::Call& call);
  /// The same for another way to run it, which takes the operands' views and blocks.
  std::string verify(const std::function<void(std::span<const View* const>)>& run);

 private:
  void restore(std::size_t operand);
  HostArray download(std::size_t operand);
  std::string compare(std::size_t operand, const HostArray& result) const;
  std::string check_outputs();
  std::string check_inputs();

  Queue& queue_;
  const Contract& contract_;
  const dispatch::Operation& operation_ = contract_.operation;
  Case case_;
  std::vector<HostArray> before_;
  std::vector<std::optional<View>> views_;
  std::vector<const View*> view_pointers_;
  Reference reference_;
};

/// The named variant, or else all that take the problem on the device, the preferred one first.
std::vector<const dispatch::Variant*> variants_for(const dispatch::Operation& operation,
                                                   const dispatch::Problem& problem,
                                                   const DeviceInfo& device, std::string_view name);

}  // namespace weft::verify
