#include "spirv/passes.hpp"

#include <algorithm>
#include <unordered_set>

#include "spirv/analysis.hpp"
#include "spirv/editor.hpp"

namespace weft::spirv {
namespace {

bool makes_address(Op op) {
  return is_access_chain(op) || op == OpBitcast || op == OpPtrCastToGeneric ||
         op == OpConvertPtrToU || op == OpVariable;
}

template <class Predicate>
void erase_instructions(Function& function, Predicate&& predicate) {
  for (Block& block : function.blocks) std::erase_if(block.code, predicate);
}

// The globals that are, or are made from, the address of a variable in global memory.
std::unordered_set<Id> global_addresses(const Module& module) {
  std::unordered_set<Id> addresses;
  for (const Instruction& global : module.globals) {
    if (global.op != OpVariable) {
      for_each_id(global, [&](Id part) {
        if (addresses.contains(part)) addresses.insert(global.result);
      });
    } else if (global.as<StorageClass>(0) == StorageClass::CrossWorkgroup) {
      addresses.insert(global.result);
    }
  }
  return addresses;
}

const Instruction& behind_bit_casts(const Definitions& definitions, Id pointer) {
  const Instruction* value = &definitions[pointer];
  while (value->op == OpBitcast || (value->op == OpSpecConstantOp && value->as<Op>(0) == OpBitcast))
    value = &definitions[value->operands.back().word];
  return *value;
}

void store_parts(Editor& editor, Id place, Id value, const std::unordered_set<Id>& addresses) {
  // Constants may share parts, so a small module can describe a vast object.
  constexpr Id max_ids = Id{1} << 22;
  if (editor.module.bound > max_ids) refuse("so many addresses in constant data");
  const Instruction& whole = editor.definitions[value];
  const bool is_composite = whole.op == OpConstantComposite || whole.op == OpSpecConstantComposite;
  if (!is_composite || !addresses.contains(value))
    return editor.emit({OpStore, 0, 0, {{place}, {value}}});
  for (std::size_t index = 0; index < whole.size(); ++index) {
    const Id type = editor.pointer_type(editor.definitions.storage_of(place),
                                        editor.definitions[whole[index]].type);
    const Id part =
        editor.emit(OpInBoundsAccessChain, type, {{place}, {editor.integer(32, index)}});
    store_parts(editor, part, whole[index], addresses);
  }
}

}  // namespace

void keep_reachable_functions(Module& module) {
  const auto functions = functions_by_id(module);
  const std::vector<std::size_t> reached = callees_first(module);
  for (const std::size_t index : reached) {
    const Function& caller = module.functions[index];
    for_each_instruction(caller, [&](const Instruction& call) {
      if (call.op != OpFunctionCall || !functions.at(call[0])->blocks.empty()) return;
      Fault fault{fmt::format("the function '{}' is called, but not defined", module.name(call[0])),
                  "link its module with spirv-link; if it is declared inline, compile with "
                  "-fgnu89-inline"};
      place_fault(fault, module, call, caller.id());
      throw Fault{std::move(fault)};
    });
  }
  std::vector<Function> kept;
  kept.reserve(reached.size());
  for (const std::size_t index : reached) kept.push_back(std::move(module.functions[index]));
  module.functions = std::move(kept);
}

void unfold_copies_of_addresses(Module& module) {
  const std::unordered_set<Id> addresses = global_addresses(module);
  const auto holds_address = [&](const Instruction& data) {
    return data.op == OpVariable && data.as<StorageClass>(0) == StorageClass::UniformConstant &&
           data.size() > 1 && addresses.contains(data[1]);
  };
  if (std::ranges::none_of(module.globals, holds_address)) return;
  Editor editor{module};
  const Definitions& definitions = editor.definitions;
  const auto layouts = lay_out_types(module, definitions);
  for (Function& function : module.functions) {
    editor.rewrite(function, [&](const Instruction& copy, Id) {
      if (copy.op != OpCopyMemorySized) return editor.emit(copy);
      const Instruction& data = behind_bit_casts(definitions, copy[1]);
      if (!holds_address(data)) return editor.emit(copy);
      const Id type = definitions[data[1]].type;
      if (definitions.constant(copy[2]) != layouts.at(type).bytes) return editor.emit(copy);
      const Id pointer = editor.pointer_type(definitions.storage_of(copy[0]), type);
      store_parts(editor, editor.bit_cast(copy[0], pointer), data[1], addresses);
    });
  }
  editor.finish();
}

void sink_constant_operations(Module& module) {
  // The operations, and the composites built from them, with their places among the globals.
  std::unordered_map<Id, std::size_t> computed;
  for (std::size_t index = 0; index < module.globals.size(); ++index) {
    Instruction& global = module.globals[index];
    bool is_computed = global.op == OpSpecConstantOp;
    if (is_computed) {
      global.op = global.as<Op>(0);
      global.operands.erase(global.operands.begin());
    } else if (global.op == OpConstantComposite || global.op == OpSpecConstantComposite) {
      for_each_id(global, [&](Id part) { is_computed |= computed.contains(part); });
      if (is_computed) global.op = OpCompositeConstruct;
    }
    if (is_computed) computed[global.result] = index;
  }
  if (computed.empty()) return;

  for (Function& function : module.functions) {
    std::vector<std::size_t> needed;
    std::unordered_set<Id> seen;
    const auto need = [&](Id id) {
      if (computed.contains(id) && seen.insert(id).second) needed.push_back(computed[id]);
    };
    for_each_instruction(function, [&](const Instruction& user) { for_each_id(user, need); });
    // The list grows as it is walked.
    for (std::size_t next = 0; next < needed.size();)
      for_each_id(module.globals[needed[next++]], need);
    std::ranges::sort(needed);
    std::vector<Instruction> code;
    code.reserve(needed.size());
    for (const std::size_t index : needed) code.push_back(module.globals[index]);
    std::ranges::move(function.blocks.front().code, std::back_inserter(code));
    function.blocks.front().code = std::move(code);
  }
}

void forward_opaque_variables(Module& module) {
  std::unordered_set<Id> opaque_types, pointer_types;
  std::unordered_map<Id, Id> value_in;  // By variable; 0 until it is stored to.
  const auto note_variable = [&](const Instruction& variable) {
    if (variable.op == OpVariable && pointer_types.contains(variable.type)) {
      value_in[variable.result] = variable.size() > 1 ? variable[1] : 0;
    }
  };
  for (const Instruction& global : module.globals) {
    if (is_image_or_sampler(global)) opaque_types.insert(global.result);
    if (global.op == OpTypePointer && opaque_types.contains(global[1])) {
      pointer_types.insert(global.result);
    }
    note_variable(global);
  }
  if (pointer_types.empty()) return;

  for (Function& function : module.functions) {
    std::unordered_map<Id, Id> replacements;
    for_each_instruction(function, [&](Instruction& instruction) {
      for_each_id(instruction, [&](Id& id) {
        if (replacements.contains(id)) id = replacements[id];
      });
      note_variable(instruction);
      const bool is_access = instruction.op == OpLoad || instruction.op == OpStore;
      if (!is_access || !value_in.contains(instruction[0])) return;
      Id& value = value_in[instruction[0]];
      at_instruction(module, instruction, function.id(), [&] {
        if (instruction.op == OpLoad ? value == 0 : value != 0 && value != instruction[1]) {
          refuse("an image or sampler variable that is not set exactly once");
        }
      });
      if (instruction.op == OpLoad) replacements[instruction.result] = value;
      if (instruction.op == OpStore) value = instruction[1];
      instruction.op = OpNop;
    });
    erase_instructions(function, [](const Instruction& access) { return access.op == OpNop; });
  }
}

void compare_pointers_directly(Module& module) {
  const Definitions definitions{module};
  const auto pointer_behind = [&](Id integer) -> Id {
    const Instruction& cast = definitions[integer];
    const bool is_whole = definitions.shape(cast.type).bits >= module.address_bits;
    return cast.op == OpConvertPtrToU && is_whole ? cast[0] : 0;
  };
  for (Function& function : module.functions) {
    for_each_instruction(function, [&](Instruction& comparison) {
      if (!is_comparison_of_addresses(comparison.op)) return;
      const Id left = pointer_behind(comparison[0]), right = pointer_behind(comparison[1]);
      if (left != 0 && right != 0) comparison.operands = {{left}, {right}};
    });
  }
}

void remove_dead_addresses(Module& module) {
  std::vector<std::uint32_t> uses(module.bound);
  for (Function& function : module.functions) {
    std::vector<Instruction*> addresses;
    for_each_instruction(function, [&](Instruction& user) {
      if (makes_address(user.op)) addresses.push_back(&user);
      for_each_id(user, [&](Id id) { ++uses.at(id); });
    });
    // Backwards, a use goes before its definition is judged.
    for (; !addresses.empty(); addresses.pop_back()) {
      Instruction& address = *addresses.back();
      if (uses[address.result] != 0) continue;
      for_each_id(address, [&](Id id) { --uses[id]; });
      address.op = OpNop;
    }
    erase_instructions(function, [](const Instruction& dead) { return dead.op == OpNop; });
  }
}

void remove_unused_globals(Module& module) {
  std::unordered_map<Id, const Instruction*> globals;
  for (const Instruction& global : module.globals) globals[global.result] = &global;
  std::vector<bool> is_used(module.bound);
  std::vector<const Instruction*> pending;
  const auto mark = [&](Id id) {
    if (id == 0 || id >= is_used.size() || is_used[id]) return;
    is_used[id] = true;
    if (const auto found = globals.find(id); found != globals.end())
      pending.push_back(found->second);
  };
  const auto mark_all = [&](const Instruction& user) {
    mark(user.type);
    for_each_id(user, mark);
  };
  for (const EntryPoint& entry : module.entry_points) std::ranges::for_each(entry.modes, mark_all);
  std::vector<Id> sunk;
  for (const Function& function : module.functions) {
    mark(function.head.type);
    std::ranges::for_each(function.parameters, mark_all);
    // A constant operation that was sunk into the function needs its global no longer.
    for_each_instruction(function, [&](const Instruction& local) {
      if (!globals.contains(local.result) || local.result == 0 || is_used[local.result]) return;
      is_used[local.result] = true;
      sunk.push_back(local.result);
    });
    for_each_instruction(function, mark_all);
  }
  for (const Id id : sunk) is_used[id] = false;
  while (!pending.empty()) {
    const Instruction* global = pending.back();
    pending.pop_back();
    mark_all(*global);
  }
  std::erase_if(module.globals, [&](const Instruction& global) {
    return !is_used[global.op == OpTypeForwardPointer ? global[0] : global.result];
  });
}

}  // namespace weft::spirv
