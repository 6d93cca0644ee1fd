#include "dispatch/plan.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "dispatch/operation.hpp"
#include "kernels/common.hpp"

namespace weft::dispatch {

ScratchAt Plan::add_zeroed_scratch(std::size_t bytes) {
  const std::size_t words = base::ceil_div(bytes, 4);
  const ScratchAt scratch = add_scratch(4 * words);
  steps.push_back({.file = "ops/common/clear.cl",
                   .kernel = kernels::clear{.words = scratch, .count = words},
                   .geometry = AtLeast{words}});
  return scratch;
}

TableAt Plan::add_table(Table table) {
  const auto same = std::ranges::find(tables, table.name, &Table::name);
  const TableAt at{static_cast<std::size_t>(same - tables.begin())};
  if (same == tables.end()) tables.push_back(std::move(table));
  return at;
}

std::size_t Planner::tunable(std::string_view name, std::size_t default_value,
                             std::initializer_list<std::int64_t> candidates) {
  const auto setting = settings.find(name);
  const auto value =
      setting == settings.end() ? static_cast<std::int64_t>(default_value) : setting->second;
  if (value != static_cast<std::int64_t>(default_value) &&
      std::ranges::count(candidates, value) == 0) {
    const auto text = [](std::int64_t candidate) { return std::to_string(candidate); };
    throw InvalidArgument{fmt::format("'{}' cannot be {}", name, value),
                          "its values are: " + base::join(candidates, ", ", text)};
  }
  tunables.reserve(8);
  tunables.push_back({std::string{name}, value});
  if (is_searching) tunables.back().candidates = candidates;
  return static_cast<std::size_t>(value);
}

void rebind_operands(Step& step, std::span<const Memory> operands) {
  const auto memory_for = [&](std::size_t index) {
    return index < operands.size() ? operands[index] : nullptr;
  };
  for (Binding& binding : step.kernel.arguments) {
    if (const auto* operand = std::get_if<OperandAt>(&binding)) {
      binding = binding_of(memory_for(operand->index));
    } else if (const auto* offset = std::get_if<OffsetAt>(&binding)) {
      binding =
          binding_of(offset_in(memory_for(offset->index), offset->planned, offset->unit_elements));
    }
  }
}

void add_part(Plan& plan, const Planner& planner, const Part& part) {
  const Operation& operation = part.operation;
  if (!has_work(operation, part.problem)) return;
  const Variant* wanted = part.variant.empty() ? nullptr : &find_variant(operation, part.variant);
  const Settings none;
  Planner own_planner{planner.device, planner.limits, none, planner.why_off};
  const Variant& variant =
      choose_variant(operation, wanted, part.problem, planner.device, planner.why_off);
  add_planned_part(plan, variant.plan(part.problem, own_planner), part);
}

void add_planned_part(Plan& plan, Plan own, const Part& part) {
  const std::size_t first_step = plan.steps.size();
  for (std::size_t i = 0; i < own.scratch_bytes.size(); ++i) {
    if (i == plan.part_scratches.size()) plan.part_scratches.push_back(plan.add_scratch(0));
    std::size_t& bytes = plan.scratch_bytes[plan.part_scratches[i].index];
    bytes = std::max(bytes, own.scratch_bytes[i]);
  }
  for (Step& step : own.steps) {
    for (Binding& binding : step.kernel.arguments) {
      if (auto* scratch = std::get_if<ScratchAt>(&binding)) {
        *scratch = plan.part_scratches[scratch->index];
      } else if (auto* table = std::get_if<TableAt>(&binding)) {
        *table = plan.add_table(own.tables[table->index]);
      } else if (const auto* scalar = std::get_if<ScalarAt>(&binding)) {
        binding = binding_of(part.scalars.at(scalar->index));
      }
    }
    rebind_operands(step, part.operands);
    if (step.readback) {
      step.readback->status = plan.part_scratches[step.readback->status.index];
      step.readback->decide = [first_step, decide = step.readback->decide](const Status& status) {
        const auto next = decide(status);
        return next ? first_step + *next : next;
      };
    }
    plan.steps.push_back(std::move(step));
  }
}

}  // namespace weft::dispatch
