#include "graph/command.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::graph {
namespace {

struct EffectsOf {
  std::vector<Effect> operator()(const SuiteCall& call) const {
    std::vector<Effect> effects;
    for (std::size_t place = 0; place < dispatch::max_operands; ++place) {
      if (call.region(place).has_memory()) effects.push_back(call.effect(place));
    }
    return effects;
  }
  // Even a pointer to const: a kernel may cast that away.
  std::vector<Effect> operator()(const Launch& launch) const {
    std::vector<Effect> effects;
    effects.reserve(launch.buffers.size());
    for (const auto& argument : launch.buffers)
      effects.push_back({argument.second.region(), Use::update});
    return effects;
  }
  std::vector<Effect> operator()(const Fill& fill) const {
    return {{fill.buffer.region(), Use::overwrite}};
  }
  std::vector<Effect> operator()(const Copy& copy) const {
    return {{copy.from.region()}, {copy.to.region(), Use::overwrite}};
  }
  std::vector<Effect> operator()(const Opaque&) const { return {}; }
};

}  // namespace

Effect SuiteCall::effect(std::size_t place) const {
  const Slot& slot = slots_.at(place);
  return {{slot.storage, key.problem.operands.at(place)}, slot.use, slot.is_pointwise};
}

void SuiteCall::set(std::size_t place, const Effect& effect) {
  key.problem.operands.at(place) = effect.region.operand;
  slots_.at(place) = {effect.region.storage, effect.use, effect.is_pointwise};
}

void SuiteCall::drop(std::size_t place) {
  slots_.at(place) = {.is_dropped = true};
}

bool SuiteCall::is_served_by(const dispatch::Plan& plan) const {
  const auto is_dropped = [&](const dispatch::Binding& binding) {
    const auto* operand = std::get_if<dispatch::OperandAt>(&binding);
    return operand != nullptr && slots_.at(operand->index).is_dropped;
  };
  return std::ranges::none_of(plan.steps, [&](const dispatch::Step& step) {
    return std::ranges::any_of(step.kernel.arguments, is_dropped);
  });
}

Region BufferRef::region() const {
  const bool is_numbers =
      type.scalar != Scalar::opaque && type.lanes == 1 && offset_bytes % type.stride() == 0;
  const Scalar element = is_numbers ? type.scalar : Scalar::u8;
  const std::size_t size = size_of(element);
  return {storage, {element, {Shape{bytes / size}, Shape{1}, offset_bytes / size}}};
}

std::string Command::name() const {
  return base::join(origins, " + ", &Origin::name);
}

std::vector<Effect> Command::effects() const {
  return std::visit(EffectsOf{}, work);
}

bool Command::is_barrier() const {
  const auto* launch = std::get_if<Launch>(&work);
  return launch != nullptr ? launch->has_unknown_memory : std::holds_alternative<Opaque>(work);
}

}  // namespace weft::graph
