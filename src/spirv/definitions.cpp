#include "spirv/definitions.hpp"

#include <algorithm>

namespace weft::spirv {

Definitions::Definitions(const Module& module) : table_(module.bound) {
  for (const Instruction& global : module.globals) table_[global.result] = &global;
  for (const Function& function : module.functions) enter(function);
  table_[0] = nullptr;
}

void Definitions::enter(const Function& function) {
  table_[function.id()] = &function.head;
  for (const Instruction& parameter : function.parameters) table_[parameter.result] = &parameter;
  for_each_instruction(function, [&](const Instruction& instruction) {
    if (instruction.result != 0) table_[instruction.result] = &instruction;
  });
}

void Definitions::add(const Instruction& definition) {
  table_.resize(std::max<std::size_t>(table_.size(), definition.result + 1));
  table_[definition.result] = &definition;
}

const Instruction& Definitions::operator[](Id id) const {
  const Instruction* definition = find(id);
  if (!definition) fail("%{} is not defined as a type or a value", id);
  return *definition;
}

Shape Definitions::shape(Id type) const {
  const Instruction* definition = find(type);
  if (!definition) return {};
  unsigned lanes = 1;
  if (definition->op == OpTypeVector) {
    lanes = (*definition)[1];
    definition = &(*this)[(*definition)[0]];
  }
  switch (definition->op) {
    case OpTypeBool: return {Shape::Kind::boolean, 1, lanes};
    case OpTypeInt: return {Shape::Kind::integer, (*definition)[0], lanes};
    case OpTypeFloat: return {Shape::Kind::real, (*definition)[0], lanes};
    case OpTypePointer: return {Shape::Kind::pointer, 0, lanes};
    default: return {};
  }
}

Id Definitions::part_type(Id composite_type, std::uint64_t index) const {
  const Instruction& type = (*this)[composite_type];
  if (type.op == OpTypeStruct) return type[index];
  if (type.op != OpTypeArray && type.op != OpTypeVector) fail("%{} has no parts", composite_type);
  return type[0];
}

std::optional<std::uint64_t> Definitions::constant(Id id) const {
  const Instruction& definition = (*this)[id];
  const Shape type = shape(definition.type);
  switch (definition.op) {
    case OpConstant:
    case OpSpecConstant: return definition.number(0, definition.size()) & low_bits(type.bits);
    case OpConstantTrue:
    case OpSpecConstantTrue: return 1;
    case OpConstantFalse:
    case OpSpecConstantFalse: return 0;
    case OpConstantNull:
      if (type.bits != 0 && !type.is_vector()) return 0;
      return std::nullopt;
    default: return std::nullopt;
  }
}

std::uint64_t Definitions::required_constant(Id id, std::string_view role) const {
  const auto value = constant(id);
  if (!value) refuse(fmt::format("{} that is not a constant (%{})", role, id));
  return *value;
}

const Instruction& Definitions::pointer_type(Id pointer) const {
  const Instruction& type = type_of(pointer);
  if (type.op != OpTypePointer) fail("%{} is not a pointer", pointer);
  return type;
}

std::unordered_map<Id, Layout> lay_out_types(const Module& module, const Definitions& definitions) {
  constexpr std::uint64_t max_bytes = 0xffff'ffff;
  const auto round_up = [](std::uint64_t bytes, std::uint64_t unit) {
    return (bytes + unit - 1) / unit * unit;
  };
  std::unordered_map<Id, Layout> layouts;
  const Layout pointer{module.address_bits / 8, module.address_bits / 8, true};
  for (const Instruction& type : module.globals) {
    Layout layout;
    if (type.op == OpTypeForwardPointer) {
      layouts[type[0]] = pointer;
    } else if (type.op == OpTypePointer) {
      layout = pointer;
    } else if (type.op == OpTypeArray) {
      const std::uint64_t length = definitions.required_constant(type[1], "an array length");
      if (length == 0) fail("the array type %{} has no elements", type.result);
      const Layout& element = layouts[type[0]];
      layout = {element.bytes * std::min(length, max_bytes + 1), element.alignment,
                element.holds_pointer, element.holds_bool};
    } else if (type.op == OpTypeStruct) {
      const bool packed = module.decoration(type.result, Decoration::CPacked) != nullptr;
      for (const Operand& member_type : type.operands) {
        const Layout& member = layouts[member_type.word];
        const std::uint64_t alignment = packed ? 1 : member.alignment;
        layout.bytes =
            layout.offsets.emplace_back(round_up(layout.bytes, alignment)) + member.bytes;
        layout.alignment = std::max(layout.alignment, alignment);
        layout.holds_pointer |= member.holds_pointer;
        layout.holds_bool |= member.holds_bool;
      }
      layout.bytes = round_up(layout.bytes, layout.alignment);
    } else if (const Shape shape = definitions.shape(type.result); shape.bits != 0) {
      layout.bytes = std::uint64_t{shape.held_bits()} / 8 * (shape.lanes == 3 ? 4 : shape.lanes);
      layout.alignment = std::max<std::uint64_t>(layout.bytes, 1);
      layout.holds_bool = shape.kind == Shape::Kind::boolean;
    }
    if (layout.bytes > max_bytes) fail("the type %{} takes more than 4 GiB", type.result);
    if (type.type == 0) layouts[type.result] = layout;
  }
  return layouts;
}

}  // namespace weft::spirv
