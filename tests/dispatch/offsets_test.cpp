// Holds every variant, a GPU's too, to the rule that offsets are bound at the call. Nothing is run.
#include <random>

#include <weft/occupancy.hpp>

#include "support/support.hpp"
#include "verify/trial.hpp"

namespace weft::test {
namespace {

DeviceInfo device_with(const geometry::DeviceLimits& limits, DeviceType type) {
  DeviceInfo device{.type = type,
                    .global_memory_bytes = std::size_t{64} << 30,
                    .max_allocation_bytes = std::size_t{32} << 30,
                    .local_memory_bytes = limits.local_memory_bytes,
                    .has_fp64 = true,
                    .extensions = {"cl_khr_int64_base_atomics"}};
  device.float_vector_width = 8;
  device.inline_ptx = device.has_forward_progress = type == DeviceType::gpu;
  device.compute_capability = Version{9, 0};
  return device;
}

/// The programs, the kernels and the whole numbers that a call would launch them with.
std::string launches_of(const dispatch::Plan& plan, const dispatch::Shifts& shifts) {
  std::string text;
  const auto add = [&](auto number) { text.append(" ").append(std::to_string(number)); };
  for (const dispatch::Step& step : plan.steps) {
    text.append("\n").append(step.kernel.name);
    for (const Define& define : step.defines) text.append(" ").append(define.tokens());
    for (const std::byte byte : step.kernel.records) add(std::to_integer<int>(byte));
    for (const dispatch::Binding& binding : step.kernel.arguments) {
      if (const auto* offset = std::get_if<dispatch::OffsetAt>(&binding)) {
        add(offset->shifted(shifts.at(offset->index)));
      } else if (const auto* argument = std::get_if<Argument>(&binding)) {
        if (const auto* number = std::get_if<std::uint64_t>(&argument->value)) add(*number);
        if (const auto* number = std::get_if<std::int64_t>(&argument->value)) add(*number);
      }
    }
  }
  return text;
}

}  // namespace

TEST_CASE("a plan for the operands' alignments launches what one for their offsets would") {
  const geometry::DeviceLimits limits = geometry::profile("h100");
  std::mt19937_64 random{1};
  std::size_t checked = 0;
  for (const verify::Contract* contract : verify::all_contracts()) {
    const dispatch::Operation& operation = contract->operation;
    for (const verify::Case& test_case : contract->contract_cases()) {
      if (!dispatch::has_work(operation, test_case.problem)) continue;
      for (const std::size_t alignment : {1U, 4U, 64U}) {
        dispatch::Problem whole = test_case.problem;
        for (dispatch::Operand& operand : whole.operands) {
          // Quantised weights start at even bytes.
          const std::size_t unit = contract->takes_weights && operand.type == Scalar::u8 ? 2 : 1;
          if (operand.is_given())
            operand.layout.offset += unit * alignment * (64 + random() % 1000);
        }
        dispatch::Problem aligned = whole;
        const dispatch::Shifts shifts = take_shifts(aligned);
        for (const DeviceType type : {DeviceType::cpu, DeviceType::gpu}) {
          const DeviceInfo device = device_with(limits, type);
          for (const auto* variant : verify::variants_for(operation, whole, device, "")) {
            const auto plan = [&](const dispatch::Problem& problem) {
              const Settings none;
              dispatch::Planner planner{device, limits, none};
              return variant->plan(problem, planner);
            };
            INFO(operation.name, "/", variant->name, ": ", test_case.description);
            REQUIRE(variant->why_not(aligned, device) == "");
            REQUIRE(launches_of(plan(aligned), shifts) == launches_of(plan(whole), {}));
            ++checked;
          }
        }
      }
    }
  }
  CHECK(checked > 1000);
}

}  // namespace weft::test
