#include "verify/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "runtime/buffer.hpp"

namespace weft::verify {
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

bool agrees(double value, const Expected& expected) {
  if (std::isnan(expected.value)) return std::isnan(value);
  if (std::isinf(expected.value)) return value == expected.value;
  return std::abs(value - expected.value) <= expected.tolerance;
}

}  // namespace

Trial::Trial(Queue& queue, const Contract& contract, Case test_case)
    : queue_{queue}, contract_{contract}, case_{std::move(test_case)} {
  const auto operands = std::span{case_.problem.operands}.first(operation_.operands.size());
  for (const dispatch::Operand& operand : operands) {
    // An absurd size is refused before the host tries to hold it.
    runtime::check_allocation(
        *runtime::core_of(queue.context()),
        base::checked_multiply(operand.layout.end(), size_of(operand.type), "an operand's size"));
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    HostArray& host = before_.emplace_back(operands[i]);
    if (operands[i].is_given() && (i < operation_.inputs || case_.reads_outputs)) host.randomize(i);
  }
  if (case_.fill) case_.fill(before_);
  views_.resize(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const auto& [type, layout] = operands[i];
    view_pointers_.push_back(
        !operands[i].is_given()
            ? nullptr
            : &views_[i].emplace(queue.upload(before_[i].bytes()).as(Type::of(type)), layout.shape,
                                 layout.strides, layout.offset));
  }
  if (contract.reference != nullptr && !case_.verify_outputs)
    reference_ = contract.reference(case_, before_);
}

dispatch::Call Trial::call(const dispatch::Variant& variant, const Settings& settings) const {
  return {operation_,         view_pointers_, case_.scalars, case_.problem.options,
          case_.problem.code, variant.name,   settings};
}

std::string Trial::verify(const dispatch::Call& call) {
  return verify([&](std::span<const View* const>) { dispatch::execute(queue_, call).wait(); });
}

std::string Trial::verify(const std::function<void(std::span<const View* const>)>& run) {
  for (std::size_t i = operation_.inputs; i < views_.size(); ++i) restore(i);
  run(view_pointers_);
  std::string failure = check_outputs();
  if (failure.empty()) failure = check_inputs();
  // One variant's fault must not be blamed on the next.
  for (std::size_t i = 0; i < operation_.inputs && !failure.empty(); ++i) restore(i);
  return failure;
}

void Trial::restore(std::size_t operand) {
  if (const auto& view = views_[operand])
    queue_.upload(before_[operand].bytes(), Buffer<std::byte>{view->buffer()});
}

HostArray Trial::download(std::size_t operand) {
  HostArray now{before_[operand].operand()};
  if (const auto& view = views_[operand])
    queue_.download(Buffer<std::byte>{view->buffer()}, now.bytes());
  return now;
}

std::string Trial::check_inputs() {
  for (std::size_t i = 0; i < operation_.inputs; ++i) {
    const HostArray now = download(i);
    if (std::memcmp(now.bytes().data(), before_[i].bytes().data(), now.bytes().size()) != 0)
      return fmt::format("the input '{}' was changed", operation_.operands[i]);
  }
  return {};
}

std::string Trial::check_outputs() {
  std::vector<HostArray> after;
  after.reserve(views_.size());
  for (std::size_t i = 0; i < views_.size(); ++i)
    after.push_back(i < operation_.inputs ? HostArray{dispatch::Operand{}} : download(i));
  if (case_.verify_outputs) {
    if (std::string wrong = case_.verify_outputs(before_, after); !wrong.empty()) return wrong;
  } else if (contract_.verify_outputs != nullptr) {
    if (std::string wrong = contract_.verify_outputs(case_, before_, after); !wrong.empty())
      return wrong;
  }
  for (std::size_t i = operation_.inputs; i < views_.size(); ++i) {
    if (!views_[i]) continue;
    const std::string_view name = operation_.operands[i];
    if (reference_) {
      if (std::string wrong = compare(i, after[i]); !wrong.empty()) return wrong;
      if (const auto place = case_.yields_nan ? std::nullopt : after[i].find_nan()) {
        return fmt::format(
            "entry {} of the buffer of '{}' is NaN: it was not written, or came from outside an "
            "input",
            *place, name);
      }
    }
    if (const auto place = after[i].take_stray_write()) {
      return fmt::format("entry {} of the buffer of '{}' was written, but lies outside the view",
                         *place, name);
    }
  }
  return {};
}

std::string Trial::compare(std::size_t operand, const HostArray& result) const {
  const Layout& layout = result.operand().layout;
  const std::size_t count = layout.count();
  const double work_each =
      (contract_.cost(case_.problem).flops + 1) / static_cast<double>(count + 1);
  const auto samples =
      static_cast<std::size_t>(std::clamp(reference_budget / work_each, min_samples, max_samples));
  std::mt19937_64 random{count};
  for (std::size_t i = 0; i < std::min(count, samples); ++i) {
    const Shape index =
        count <= samples ? dispatch::index_of(i, layout.shape) : sample_index(layout.shape, random);
    const Expected expected = reference_(operand, index);
    if (agrees(result[index], expected)) continue;
    return fmt::format("{}[{}] is {}, but should be {} within {:.2g}", operation_.operands[operand],
                       base::join(index, ", ", [](std::size_t at) { return std::to_string(at); }),
                       result[index], expected.value, expected.tolerance);
  }
  return {};
}

std::vector<const dispatch::Variant*> variants_for(const dispatch::Operation& operation,
                                                   const dispatch::Problem& problem,
                                                   const DeviceInfo& device,
                                                   std::string_view name) {
  if (!name.empty()) return {&dispatch::find_variant(operation, name)};
  std::vector<const dispatch::Variant*> variants;
  for (const dispatch::Variant* variant : operation.variants) {
    if (variant->why_not(problem, device).empty()) variants.push_back(variant);
  }
  return variants;
}

}  // namespace weft::verify
