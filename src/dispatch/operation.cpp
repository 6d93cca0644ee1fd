#include "dispatch/operation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "device/quirks.hpp"
#include "dispatch/overlap.hpp"

namespace weft::dispatch {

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

// These variants give each core one work-item. A CPU driver that offers no vectors spreads
// work-items over them itself, as a GPU does, and may not even run such long loops to their end.
// A simulator is let through, so that it can check the kernels.
std::string needs_cpu(const Problem&, const DeviceInfo& info) {
  if (info.type != DeviceType::cpu) return "it is for CPUs";
  if (info.float_vector_width >= 4 || device::find_quirks(info.platform).is_simulator) return "";
  return "it needs a driver that offers the CPU's vector registers";
}

Shifts take_shifts(Problem& problem) {
  // No plan cares for more than a vector of 16 elements, or a sector of 32 bytes.
  constexpr std::size_t max_alignment_elements = 32;
  Shifts shifts{};
  for (std::size_t i = 0; i < max_operands; ++i) {
    std::size_t& offset = problem.operands[i].layout.offset;
    const std::size_t lowest_bit = offset & (0 - offset);
    shifts[i] = offset - lowest_bit % max_alignment_elements;
    offset -= shifts[i];
  }
  return shifts;
}

bool has_work(const Operation& operation, const Problem& problem) {
  operation.validate(problem);
  bool any = false;
  for (std::size_t i = operation.inputs; i < operation.operands.size(); ++i) {
    const Layout& layout = problem.operands[i].layout;
    if (!problem.operands[i].is_given() || layout.count() == 0) continue;
    any = true;
    if (may_repeat(layout)) {
      throw InvalidArgument{
          fmt::format("{}: the output '{}', of {} with strides {}, overlaps itself", operation.name,
                      operation.operands[i], to_string(layout.shape), to_string(layout.strides)),
          "give each of its elements a place of its own"};
    }
  }
  return any;
}

std::string why_unsupported(const Problem& problem, const DeviceInfo& device) {
  if (!device.has_int64) return "the device has no 64-bit integers, in which the suite indexes";
  const bool needs_fp64 = std::ranges::count(problem.operands, Scalar::f64, &Operand::type) > 0;
  return needs_fp64 && !device.has_fp64 ? "the device has no f64" : "";
}

std::string why_not(const Variant& variant, const Problem& problem, const DeviceInfo& device,
                    const FeatureVerdicts& why_off) {
  const std::string why = variant.why_not(problem, device);
  return why.empty() && variant.feature != nullptr ? why_off(*variant.feature) : why;
}

const Variant& choose_variant(const Operation& operation, const Variant* wanted,
                              const Problem& problem, const DeviceInfo& device,
                              const FeatureVerdicts& why_off) {
  std::string why = why_unsupported(problem, device);
  if (why.empty()) {
    for (const Variant* variant : wanted != nullptr ? std::span{&wanted, 1} : operation.variants) {
      why = why_not(*variant, problem, device, why_off);
      if (why.empty()) return *variant;
    }
  }
  const std::string which =
      wanted != nullptr ? fmt::format("the variant '{}' of ", wanted->name) : "";
  throw InvalidArgument{
      fmt::format("{}{} cannot run on {}: {}", which, operation.name, device.name, why)};
}

}  // namespace weft::dispatch
