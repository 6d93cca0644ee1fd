#include "dispatch/operation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace weft {

// The build writes operations.inc, with a line for each folder of src/ops.
namespace ops {
#define WEFT_OPERATION(name) extern const dispatch::Operation name##_operation;
#include "operations.inc"
#undef WEFT_OPERATION
}  // namespace ops

namespace dispatch {

std::span<const Operation* const> all_operations() {
  static constexpr const Operation* operations[] = {
#define WEFT_OPERATION(name) &ops::name##_operation,
#include "operations.inc"
#undef WEFT_OPERATION
  };
  return operations;
}

const Operation& find_operation(std::string_view name) {
  const auto operations = all_operations();
  const auto found = std::ranges::find(operations, name, &Operation::name);
  if (found != operations.end()) return **found;
  throw InvalidArgument{fmt::format("the suite has no operation '{}'", name),
                        "its operations are: " + base::join(operations, ", ", &Operation::name)};
}

const Variant& find_variant(const Operation& operation, std::string_view name) {
  const auto found = std::ranges::find(operation.variants, name, &Variant::name);
  if (found != operation.variants.end()) return **found;
  throw InvalidArgument{
      fmt::format("{} has no variant '{}'", operation.name, name),
      "its variants are: " + base::join(operation.variants, ", ", &Variant::name)};
}

std::string runs_anywhere(const Problem&, const DeviceInfo&) {
  return {};
}

std::string needs_cpu(const Problem&, const DeviceInfo& device) {
  return device.type == DeviceType::cpu ? "" : "it is for CPUs";
}

std::size_t Planner::tunable(std::string_view name, std::size_t usual,
                             std::initializer_list<std::int64_t> candidates) {
  const auto setting = settings.find(name);
  const auto value = setting == settings.end() ? static_cast<std::int64_t>(usual) : setting->second;
  if (value != static_cast<std::int64_t>(usual) && std::ranges::count(candidates, value) == 0) {
    const auto text = [](std::int64_t candidate) { return std::to_string(candidate); };
    throw InvalidArgument{fmt::format("'{}' cannot be {}", name, value),
                          "its values are: " + base::join(candidates, ", ", text)};
  }
  tunables.push_back({std::string{name}, value, candidates});
  return static_cast<std::size_t>(value);
}

}  // namespace dispatch

std::vector<suite::OperationInfo> suite::operations() {
  std::vector<OperationInfo> infos;
  for (const dispatch::Operation* operation : dispatch::all_operations()) {
    OperationInfo info{std::string{operation->name}, std::string{operation->shape_form}};
    for (const auto* variant : operation->variants) info.variants.emplace_back(variant->name);
    infos.push_back(std::move(info));
  }
  return infos;
}

}  // namespace weft
