#include <algorithm>

#include "spirv/analysis.hpp"

namespace weft::spirv {
namespace {

// The function to which this one only passes its parameters, or 0.
Id forwarded_to(const Function& function) {
  const std::vector<Instruction>& code = function.blocks.front().code;
  if (code.size() != 2 || code[0].op != OpFunctionCall || code[1].op != OpReturn) return 0;
  const bool passes_all =
      code[0].type == function.head.type &&
      std::ranges::equal(std::span{code[0].operands}.subspan(1), function.parameters, {},
                         &Operand::word, &Instruction::result);
  return passes_all ? code[0][0] : 0;
}

void copy_name(Module& module, Id from, Id to) {
  const std::string name = module.name(from);
  if (!name.empty()) module.names.try_emplace(to, name);
}

void copy_decorations(Module& module, Id from, Id to) {
  const std::vector<Instruction> copies = module.decorations[from];
  std::vector<Instruction>& all = module.decorations[to];
  all.insert(all.end(), copies.begin(), copies.end());
}

Function wrapper_for(Module& module, const Function& function) {
  Function wrapper{function.head, function.parameters};
  wrapper.head.result = module.new_id();
  Instruction call{OpFunctionCall, function.head.type, module.new_id(), {{function.id()}}};
  for (const Instruction& parameter : function.parameters)
    call.operands.push_back({parameter.result});
  wrapper.blocks.push_back({module.new_id(), {call, {OpReturn}}});
  return wrapper;
}

}  // namespace

void unwrap_entry_points(Module& module) {
  std::unordered_map<Id, std::size_t> uses;
  for (const EntryPoint& entry : module.entry_points) ++uses[entry.function];
  for (const Function& function : module.functions) {
    for_each_instruction(function, [&](const Instruction& call) {
      if (call.op == OpFunctionCall) ++uses[call[0]];
    });
  }
  const auto functions = functions_by_id(module);
  std::vector<Function> wrappers;
  for (EntryPoint& entry : module.entry_points) {
    const Function& outer = *functions.at(entry.function);
    if (outer.blocks.empty()) fail("the kernel '{}' has no body", entry.name);
    if (uses[entry.function] > 1) {
      entry.function = wrappers.emplace_back(wrapper_for(module, outer)).id();
    } else if (const Id callee = forwarded_to(outer)) {
      const Function& inner = *functions.at(callee);
      const bool unwraps = uses[callee] == 1 && !inner.blocks.empty();
      for (std::size_t index = 0; index < outer.parameters.size(); ++index) {
        const Id outside = outer.parameters[index].result, inside = inner.parameters[index].result;
        copy_name(module, inside, outside);
        copy_name(module, outside, inside);
        if (unwraps) copy_decorations(module, outside, inside);
      }
      if (unwraps) entry.function = callee;
    }
  }
  std::ranges::move(wrappers, std::back_inserter(module.functions));
}

}  // namespace weft::spirv
