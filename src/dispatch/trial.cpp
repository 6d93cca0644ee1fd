#include "dispatch/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "runtime/buffer.hpp"

namespace weft::dispatch {
namespace {

/// About this many operations of the reference are spent on one output.
constexpr double reference_budget = 1 << 24;
constexpr double min_samples = 2048;
constexpr double max_samples = 1 << 17;

/// A random index. A quarter of its coordinates lie near an edge, where tiles are partial.
Shape sample_index(const Shape& shape, std::mt19937_64& random) {
  Shape index = shape;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const std::size_t near = random() % std::min<std::size_t>(shape[i], 4);
    switch (random() % 8) {
      case 0: index[i] = near; break;
      case 1: index[i] = shape[i] - 1 - near; break;
      default: index[i] = random() % shape[i];
    }
  }
  return index;
}

}  // namespace

Trial::Trial(Queue& queue, const Operation& operation, Case test_case)
    : queue_{queue}, operation_{operation}, case_{std::move(test_case)} {
  const auto operands = std::span{case_.problem.operands}.first(operation.operands.size());
  for (const Operand& operand : operands) {
    // An absurd size is refused before the host tries to hold it.
    runtime::check_allocation(
        *runtime::core_of(queue.context()),
        base::checked_multiply(operand.layout.end(), size_of(operand.type), "an operand's size"));
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    HostArray& host = before_.emplace_back(operands[i]);
    if (i < operation.inputs || case_.reads_outputs) host.randomize(i);
    const Layout& layout = operands[i].layout;
    views_.emplace_back(queue.upload(host.bytes()).as(Type::of(operands[i].type)), layout.shape,
                        layout.strides, layout.offset);
  }
  for (const View& view : views_) view_pointers_.push_back(&view);
  reference_ = operation.reference(case_, before_);
}

Call Trial::call(const Variant& variant, const suite::Settings& settings) const {
  return {operation_,   view_pointers_, case_.scalars, case_.problem.attributes,
          variant.name, settings};
}

std::string Trial::verify(const Call& call) {
  for (std::size_t i = operation_.inputs; i < views_.size(); ++i) restore(i);
  execute(queue_, call).wait();
  std::string failure;
  for (std::size_t i = views_.size(); i-- > 0 && failure.empty();) failure = check_operand(i);
  // One variant's fault must not be blamed on the next.
  for (std::size_t i = 0; i < operation_.inputs && !failure.empty(); ++i) restore(i);
  return failure;
}

void Trial::restore(std::size_t operand) {
  queue_.write(Buffer<std::byte>{views_[operand].buffer()}, before_[operand].bytes());
}

HostArray Trial::download(std::size_t operand) {
  HostArray now{before_[operand].operand()};
  queue_.read(Buffer<std::byte>{views_[operand].buffer()}, now.bytes());
  return now;
}

std::string Trial::check_operand(std::size_t operand) {
  const std::string_view name = operation_.operands[operand];
  HostArray now = download(operand);
  if (operand < operation_.inputs) {
    const bool same =
        std::memcmp(now.bytes().data(), before_[operand].bytes().data(), now.bytes().size()) == 0;
    return same ? "" : fmt::format("the input '{}' was changed", name);
  }
  if (std::string wrong = compare(operand, now); !wrong.empty()) return wrong;
  if (const auto place = now.find_nan()) {
    return fmt::format(
        "entry {} of the buffer of '{}' is NaN: it was not written, or came from outside an input",
        *place, name);
  }
  if (const auto place = now.take_stray_write()) {
    return fmt::format("entry {} of the buffer of '{}' was written, but lies outside the view",
                       *place, name);
  }
  return {};
}

std::string Trial::compare(std::size_t operand, const HostArray& result) const {
  const Layout& layout = result.operand().layout;
  const std::size_t count = layout.count();
  const double work_each =
      (operation_.cost(case_.problem).flops + 1) / static_cast<double>(count + 1);
  const auto samples =
      static_cast<std::size_t>(std::clamp(reference_budget / work_each, min_samples, max_samples));
  std::mt19937_64 random{count};
  for (std::size_t i = 0; i < std::min(count, samples); ++i) {
    const Shape index =
        count <= samples ? index_of(i, layout.shape) : sample_index(layout.shape, random);
    const Expected expected = reference_(operand, index);
    if (std::abs(result[index] - expected.value) <= expected.tolerance) continue;
    return fmt::format("{}[{}] is {}, but should be {} within {:.2g}", operation_.operands[operand],
                       base::join(index, ", ", [](std::size_t at) { return std::to_string(at); }),
                       result[index], expected.value, expected.tolerance);
  }
  return {};
}

std::vector<const Variant*> variants_for(const Operation& operation, const Problem& problem,
                                         const DeviceInfo& device, std::string_view name) {
  if (!name.empty()) return {&find_variant(operation, name)};
  std::vector<const Variant*> variants;
  for (const Variant* variant : operation.variants) {
    if (variant->why_not(problem, device).empty()) variants.push_back(variant);
  }
  return variants;
}

}  // namespace weft::dispatch
