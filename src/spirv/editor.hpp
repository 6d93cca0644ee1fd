#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "spirv/definitions.hpp"

namespace weft::spirv {

/// Rewrites functions an instruction at a time, and makes the types and constants that the new code
/// needs. Until `finish`, an id that was there before keeps its old definition.
class Editor {
 public:
  explicit Editor(Module& module);

  /// Calls `replace` on each instruction and its block's label. What it emits takes that place.
  template <class Replace>
  void rewrite(Function& function, Replace&& replace) {
    for (Block& block : function.blocks) {
      for (const Instruction& instruction : replaced_.emplace_back(std::move(block.code))) {
        current_ = &instruction;
        at_instruction(module, instruction, function.id(),
                       [&] { replace(instruction, block.label); });
      }
      block.code = std::exchange(code_, {});
    }
  }

  /// What follows the instruction that is being replaced. Null at its block's end.
  const Instruction* next() const {
    return current_ == &replaced_.back().back() ? nullptr : current_ + 1;
  }

  void emit(Instruction instruction);
  /// The same with a new result, which it gives.
  Id emit(Op op, Id type, std::vector<Operand> operands);
  /// Emits the last of the instructions that replace the current one, which takes over its result.
  void emit_result(Op op, std::vector<Operand> operands);
  /// The value as another type of the same size.
  Id bit_cast(Id value, Id type);

  /// The type or constant that this describes, which is made if the module lacks it.
  Id global(Op op, Id type, std::vector<Operand> operands = {});
  /// For bools and integers, and vectors of them.
  Id type(Shape shape);
  Id pointer_type(StorageClass storage, Id pointee);
  Id integer(unsigned bits, std::uint64_t value);
  Id null(Id type) { return global(OpConstantNull, type); }

  /// Adds the new types and constants to the module. Nothing may be called afterwards.
  void finish();

  Module& module;
  Definitions definitions;

 private:
  using Key = std::tuple<Op, Id, Words>;

  static Key key_of(const Instruction& global);

  std::map<Key, Id> known_globals_;
  // `definitions` points into these three.
  std::deque<Instruction> new_globals_;
  std::deque<Instruction> new_values_;
  std::deque<std::vector<Instruction>> replaced_;
  std::vector<Instruction> code_;
  const Instruction* current_ = nullptr;
};

}  // namespace weft::spirv
