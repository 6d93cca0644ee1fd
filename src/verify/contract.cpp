#include "verify/contract.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>
#include <weft/suite.hpp>

#include "base/text.hpp"

namespace weft {
namespace verify {

#define WEFT_OPERATION(name)      \
  namespace name {                \
  extern const Contract contract; \
  }
#include "operations.inc"
#undef WEFT_OPERATION

std::span<const Contract* const> all_contracts() {
  static constexpr const Contract* contracts[] = {
#define WEFT_OPERATION(name) &name::contract,
#include "operations.inc"
#undef WEFT_OPERATION
  };
  return contracts;
}

const Contract& find_contract(std::string_view operation) {
  const auto contracts = all_contracts();
  const auto name_of = [](const Contract* contract) { return contract->operation.name; };
  const auto found = std::ranges::find(contracts, operation, name_of);
  if (found != contracts.end()) return **found;
  throw InvalidArgument{fmt::format("the suite has no operation '{}'", operation),
                        "its operations are: " + base::join(contracts, ", ", name_of)};
}

double bytes_of(const dispatch::Problem& problem) {
  double bytes = 0;
  for (const auto& [type, layout] : problem.operands)
    bytes += static_cast<double>(layout.count()) * static_cast<double>(size_of(type));
  return bytes;
}

Cost traffic_cost(const dispatch::Problem& problem) {
  return {0, bytes_of(problem)};
}

std::vector<std::size_t> streaming_shape(const DeviceInfo& device) {
  const std::size_t wanted = std::size_t{1} << (device.type == DeviceType::cpu ? 24 : 28);
  return {std::min(wanted, std::bit_floor(device.global_memory_bytes / 64))};
}

std::vector<std::size_t> streaming_matrix_shape(const DeviceInfo& device) {
  constexpr std::size_t columns = 4096;
  return {streaming_shape(device)[0] / columns, columns};
}

}  // namespace verify

std::vector<suite::OperationInfo> suite::operations() {
  std::vector<OperationInfo> infos;
  for (const verify::Contract* contract : verify::all_contracts()) {
    const dispatch::Operation& operation = contract->operation;
    OperationInfo info{std::string{operation.name}, std::string{contract->shape_form}};
    for (const auto* variant : operation.variants) info.variants.emplace_back(variant->name);
    info.forms.assign(contract->forms.begin(), contract->forms.end());
    infos.push_back(std::move(info));
  }
  return infos;
}

}  // namespace weft
