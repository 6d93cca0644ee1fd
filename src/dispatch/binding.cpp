#include "dispatch/binding.hpp"

namespace weft::dispatch {
namespace {

struct ArgumentOf {
  const Bound& bound;
  std::span<const std::byte> records;

  Argument operator()(OperandAt at) const { return bound.operands[at.index]; }
  Argument operator()(const OffsetAt& at) const { return at.shifted(bound.shifts[at.index]); }
  Argument operator()(ScratchAt at) const { return bound.scratch[at.index]; }
  Argument operator()(TableAt at) const { return bound.tables[at.index]->memory.get(); }
  Argument operator()(ScalarAt at) const { return bound.scalars[at.index].argument(); }
  Argument operator()(RecordAt at) const { return RawValue{at.type, &records[at.start]}; }
  Argument operator()(const Argument& argument) const { return argument; }
};

}  // namespace

std::span<const Argument> arguments_of(const Step& step, const Bound& bound, StepArguments& room) {
  const std::vector<Binding>& bindings = step.kernel.arguments;
  for (std::size_t i = 0; i < bindings.size(); ++i)
    room.at(i) = std::visit(ArgumentOf{bound, step.kernel.records}, bindings[i]);
  return {room.data(), bindings.size()};
}

}  // namespace weft::dispatch
