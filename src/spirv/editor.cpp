#include "spirv/editor.hpp"

#include <algorithm>

namespace weft::spirv {

Editor::Editor(Module& module) : module{module}, definitions{module} {
  for (const Instruction& global : module.globals) {
    if (global.type == 0 || global.op == OpConstant || global.op == OpConstantNull) {
      known_globals_.try_emplace(key_of(global), global.result);
    }
  }
}

Editor::Key Editor::key_of(const Instruction& global) {
  Words words(global.size());
  std::ranges::transform(global.operands, words.begin(), &Operand::word);
  return {global.op, global.type, std::move(words)};
}

void Editor::emit(Instruction instruction) {
  instruction.offset = current_->offset;
  instruction.file = current_->file;
  instruction.line = current_->line;
  code_.push_back(std::move(instruction));
}

Id Editor::emit(Op op, Id type, std::vector<Operand> operands) {
  emit({op, type, module.new_id(), std::move(operands)});
  definitions.add(new_values_.emplace_back(code_.back()));
  return code_.back().result;
}

void Editor::emit_result(Op op, std::vector<Operand> operands) {
  emit({op, current_->type, current_->result, std::move(operands)});
}

Id Editor::bit_cast(Id value, Id type) {
  return definitions[value].type == type ? value : emit(OpBitcast, type, {{value}});
}

Id Editor::global(Op op, Id type, std::vector<Operand> operands) {
  Instruction wanted{op, type, 0, std::move(operands)};
  Id& id = known_globals_[key_of(wanted)];
  if (id == 0) {
    id = wanted.result = module.new_id();
    definitions.add(new_globals_.emplace_back(std::move(wanted)));
  }
  return id;
}

Id Editor::type(Shape shape) {
  const Id lane = shape.kind == Shape::Kind::boolean
                      ? global(OpTypeBool, 0)
                      : global(OpTypeInt, 0, {literal_operand(shape.bits), literal_operand(0)});
  return shape.is_vector() ? global(OpTypeVector, 0, {{lane}, literal_operand(shape.lanes)}) : lane;
}

Id Editor::pointer_type(StorageClass storage, Id pointee) {
  return global(OpTypePointer, 0, {literal_operand(storage), {pointee}});
}

Id Editor::integer(unsigned bits, std::uint64_t value) {
  std::vector words{literal_operand(value)};
  if (bits > 32) words.push_back(literal_operand(value >> 32));
  return global(OpConstant, type({Shape::Kind::integer, bits}), std::move(words));
}

void Editor::finish() {
  std::ranges::move(new_globals_, std::back_inserter(module.globals));
}

}  // namespace weft::spirv
