#include "spirv/module.hpp"

#include <algorithm>

#include <spirv-tools/libspirv.h>

namespace weft::spirv {

std::uint32_t Instruction::operator[](std::size_t index) const {
  if (index >= operands.size()) fail("{} has too few operands", opcode_name(op));
  return operands[index].word;
}

std::string Instruction::text(std::size_t first) const {
  std::string characters;
  for (std::size_t byte = 0;; ++byte) {
    const auto character = static_cast<char>((*this)[first + byte / 4] >> (byte % 4 * 8));
    if (character == '\0') return characters;
    characters += character;
  }
}

std::uint64_t Instruction::number(std::size_t first, std::size_t words) const {
  return (*this)[first] | (words > 1 ? std::uint64_t{(*this)[first + 1]} << 32 : 0);
}

const Instruction* EntryPoint::mode(spv::ExecutionMode mode) const {
  for (const Instruction& candidate : modes) {
    if (candidate.as<spv::ExecutionMode>(1) == mode) return &candidate;
  }
  return nullptr;
}

std::string Module::name(Id id) const {
  if (const auto found = names.find(id); found != names.end()) return found->second;
  const Instruction* linkage = decoration(id, Decoration::LinkageAttributes);
  return linkage ? linkage->text(2) : std::string{};
}

void Module::decorate(Id id, Decoration kind, std::vector<Operand> operands) {
  operands.insert(operands.begin(), {{id}, literal_operand(kind)});
  decorations[id].push_back({OpDecorate, 0, 0, std::move(operands)});
}

const Instruction* Module::decoration(Id id, Decoration kind) const {
  const auto found = decorations.find(id);
  if (found == decorations.end()) return nullptr;
  for (const Instruction& candidate : found->second) {
    if (candidate.as<Decoration>(1) == kind) return &candidate;
  }
  return nullptr;
}

std::optional<std::uint32_t> Module::decoration_value(Id id, Decoration kind) const {
  const Instruction* found = decoration(id, kind);
  return found ? std::optional{(*found)[2]} : std::nullopt;
}

bool Module::has_attribute(Id parameter, spv::FunctionParameterAttribute attribute) const {
  const auto found = decorations.find(parameter);
  return found != decorations.end() &&
         std::ranges::any_of(found->second, [&](const Instruction& candidate) {
           return candidate.as<Decoration>(1) == Decoration::FuncParamAttr &&
                  candidate.as<spv::FunctionParameterAttribute>(2) == attribute;
         });
}

bool is_access_chain(Op op) {
  return op == OpAccessChain || op == OpInBoundsAccessChain || op == OpPtrAccessChain ||
         op == OpInBoundsPtrAccessChain;
}

bool is_comparison_of_addresses(Op op) {
  return op == OpPtrEqual || op == OpPtrNotEqual || op == OpIEqual || op == OpINotEqual ||
         op == OpULessThan || op == OpULessThanEqual || op == OpUGreaterThan ||
         op == OpUGreaterThanEqual;
}

bool is_image_or_sampler(const Instruction& type) {
  return type.op == OpTypeImage || type.op == OpTypeSampler;
}

std::string opcode_name(Op op) {
  return std::string{"Op"} + spvOpcodeString(static_cast<std::uint32_t>(op));
}

std::vector<Operand> string_operands(std::string_view text) {
  std::vector operands(text.size() / 4 + 1, literal_operand(0));
  for (std::size_t byte = 0; byte < text.size(); ++byte) {
    operands[byte / 4].word |= std::uint32_t{static_cast<unsigned char>(text[byte])}
                               << (byte % 4 * 8);
  }
  return operands;
}

void encode(const Instruction& instruction, Words& words) {
  const std::size_t first = words.size();
  words.push_back(static_cast<std::uint32_t>(instruction.op));
  if (instruction.type != 0) words.push_back(instruction.type);
  if (instruction.result != 0) words.push_back(instruction.result);
  for (const Operand& operand : instruction.operands) words.push_back(operand.word);
  words[first] |= static_cast<std::uint32_t>(words.size() - first) << spv::WordCountShift;
}

std::string describe(const Module& module, const Instruction& instruction, Id function) {
  std::string place = instruction.result != 0 ? fmt::format("%{} = ", instruction.result) : "";
  place += fmt::format("{} (word {}", opcode_name(instruction.op), instruction.offset);
  if (const auto file = module.strings.find(instruction.file); file != module.strings.end()) {
    place += fmt::format(", {}:{}", file->second, instruction.line);
  }
  place += ')';
  if (function == 0) return place;
  const std::string name = module.name(function);
  return name.empty() ? fmt::format("{} in function %{}", place, function)
                      : fmt::format("{} in function '{}'", place, name);
}

void place_fault(Fault& fault, const Module& module, const Instruction& instruction, Id function) {
  fault.place = describe(module, instruction, function);
  if (const auto file = module.strings.find(instruction.file); file != module.strings.end()) {
    fault.file = file->second;
    fault.line = instruction.line;
  }
}

}  // namespace weft::spirv
