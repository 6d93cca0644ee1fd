#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <spirv/unified1/spirv.hpp11>

#include "spirv/fault.hpp"

/// The one representation that every pass reads and writes: SPIR-V's own instructions, grouped into
/// functions and blocks. Every accessor checks, so a malformed module gives a Fault, not a crash.
namespace weft::spirv {

using Id = std::uint32_t;
using Words = std::vector<std::uint32_t>;
using spv::Decoration;
using spv::Op;
using spv::StorageClass;
using enum spv::Op;

/// In OpVectorShuffle.
constexpr std::uint32_t undefined_lane = 0xffff'ffff;

/// One word of an instruction's operands. Strings and wide numbers take several.
struct Operand {
  std::uint32_t word = 0;
  bool is_id = true;

  friend bool operator==(const Operand&, const Operand&) = default;
};

template <class T>
constexpr Operand literal_operand(T value) {
  return {static_cast<std::uint32_t>(value), false};
}

struct Instruction {
  Op op = OpNop;
  Id type = 0;
  Id result = 0;
  /// What follows the result's type and id.
  std::vector<Operand> operands{};
  /// Where it came from: its word in the binary, and the OpLine in force, if there is one.
  std::uint32_t offset = 0;
  Id file = 0;
  std::uint32_t line = 0;
  /// If set, a bool without which it does nothing. Several may then share one result.
  Id predicate = 0;

  std::size_t size() const { return operands.size(); }
  std::uint32_t operator[](std::size_t index) const;
  template <class Enum>
  Enum as(std::size_t index) const {
    return static_cast<Enum>((*this)[index]);
  }
  /// The string that starts at an operand.
  std::string text(std::size_t first) const;
  /// The number of one or two words that starts at an operand.
  std::uint64_t number(std::size_t first, std::size_t words) const;
};

struct Block {
  Id label = 0;
  /// Phis first, and never empty: the last instruction branches or returns.
  std::vector<Instruction> code{};
  /// If the block heads a loop: how many blocks the loop has, all in a row from this one.
  std::size_t loop_blocks = 0;
  /// How often to unroll that loop; 0 for fully.
  std::optional<std::uint32_t> unroll{};
};

/// Ids that are local to a function may recur in another: a pass that copies code keeps its ids,
/// and with them its names and decorations.
struct Function {
  Instruction head{};
  std::vector<Instruction> parameters{};
  /// Each after its dominators, and all reachable. None if the function is imported.
  std::vector<Block> blocks{};

  Id id() const { return head.result; }
};

struct EntryPoint {
  std::string name{};
  Id function = 0;
  /// Its OpExecutionMode and OpExecutionModeId instructions.
  std::vector<Instruction> modes{};

  const Instruction* mode(spv::ExecutionMode mode) const;
};

struct Module {
  std::uint32_t version = 0;
  /// Above every id in use.
  Id bound = 1;
  unsigned address_bits = 0;
  /// Whether LLVM's own back end made it, which has no types for pointers and guesses them.
  bool from_back_end = false;
  /// Where the first fault was that `repair` mended. Empty if there was none.
  std::string repaired{};
  /// Capabilities, extensions, imported instruction sets and the memory model.
  std::vector<Instruction> preamble{};
  std::vector<EntryPoint> entry_points{};
  std::map<Id, std::string> strings{};
  std::unordered_map<Id, std::string> names{};
  std::map<std::pair<Id, std::uint32_t>, std::string> member_names{};
  /// OpDecorate instructions by their target, with groups dissolved.
  std::unordered_map<Id, std::vector<Instruction>> decorations{};
  /// The sizes that lifetime markers gave, by their pointer.
  std::unordered_map<Id, std::uint32_t> lifetime_bytes{};
  /// Types, constants and variables, each after what it refers to (but for forward pointers).
  std::vector<Instruction> globals{};
  std::vector<Function> functions{};

  Id new_id() { return bound++; }
  /// The id's OpName, or else its linkage name, or else nothing.
  std::string name(Id id) const;
  void decorate(Id id, Decoration kind, std::vector<Operand> operands = {});
  const Instruction* decoration(Id id, Decoration kind) const;
  /// The first operand of a decoration.
  std::optional<std::uint32_t> decoration_value(Id id, Decoration kind) const;
  bool has_attribute(Id parameter, spv::FunctionParameterAttribute attribute) const;
};

/// Calls `visit` on each instruction in a function's blocks.
template <class AnyFunction, class Visit>
void for_each_instruction(AnyFunction& function, Visit&& visit) {
  for (auto& block : function.blocks) {
    for (auto& instruction : block.code) visit(instruction);
  }
}

/// Calls `visit` on each id among an instruction's operands.
template <class AnyInstruction, class Visit>
void for_each_id(AnyInstruction& instruction, Visit&& visit) {
  for (auto& operand : instruction.operands) {
    if (operand.is_id) visit(operand.word);
  }
}

/// The pointers are to const if the module is.
template <class AnyModule>
auto functions_by_id(AnyModule& module) {
  std::unordered_map<Id, decltype(module.functions.data())> functions;
  for (auto& function : module.functions) functions[function.id()] = &function;
  return functions;
}

bool is_access_chain(Op op);
/// Whether it may take two pointers, once `compare_pointers_directly` has run.
bool is_comparison_of_addresses(Op op);
bool is_image_or_sampler(const Instruction& type);
std::string opcode_name(Op op);
/// A string as the operands that `Instruction::text` reads.
std::vector<Operand> string_operands(std::string_view text);
void encode(const Instruction& instruction, Words& words);

/// As "%12 = OpLoad (word 310, blur.cl:7) in function 'blur'".
std::string describe(const Module& module, const Instruction& instruction, Id function = 0);

void place_fault(Fault& fault, const Module& module, const Instruction& instruction, Id function);

/// Runs `action`, and places its Fault at an instruction.
template <class Action>
void at_instruction(const Module& module, const Instruction& instruction, Id function,
                    Action&& action) {
  try {
    action();
  } catch (Fault& fault) {
    if (fault.place.empty()) place_fault(fault, module, instruction, function);
    throw;
  }
}

}  // namespace weft::spirv
