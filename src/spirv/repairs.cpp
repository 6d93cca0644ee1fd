#include "spirv/repairs.hpp"

#include <algorithm>
#include <unordered_set>

#include <spirv/unified1/OpenCL.std.h>

#include "spirv/analysis.hpp"

namespace weft::spirv {
namespace {

using ShapeKind = Shape::Kind;

void note_repair(Module& module, const Instruction& instruction, Id function = 0) {
  if (module.repaired.empty()) module.repaired = describe(module, instruction, function);
}

bool are_different_pointers(const Definitions& definitions, Id type, Id other) {
  return type != other && definitions[type].op == OpTypePointer &&
         definitions[other].op == OpTypePointer && definitions[type][0] == definitions[other][0];
}

// LLVM's pointers have no types, and its constant addresses count bytes whatever they start from.
bool counts_bytes(const Definitions& definitions, const Instruction& chain) {
  if (chain.as<Op>(0) != OpPtrAccessChain && chain.as<Op>(0) != OpInBoundsPtrAccessChain) {
    return false;
  }
  const Id byte = definitions[chain.type][1];
  if (definitions[byte].op != OpTypeInt || definitions[byte][0] != 8) return false;
  const Id start = definitions.pointee_of(chain[1]);
  if (chain.size() == 3) return start != byte;
  if (chain.size() != 4 || definitions.constant(chain[2]) != 0U) return false;
  const Instruction& whole = definitions[start];
  // A member's index has 32 bits.
  if (whole.op == OpTypeStruct) return definitions.shape_of(chain[3]).bits != 32;
  return (whole.op != OpTypeArray && whole.op != OpTypeVector) || whole[0] != byte;
}

// Or such an address has the type of the whole that it points into.
bool counts_bytes_in_own_type(const Definitions& definitions, const Instruction& chain) {
  return (chain.as<Op>(0) == OpPtrAccessChain || chain.as<Op>(0) == OpInBoundsPtrAccessChain) &&
         chain.size() == 4 && definitions.constant(chain[2]) == 0U &&
         definitions[chain[1]].type == chain.type;
}

bool is_byte_type(const Instruction& type) {
  return type.op == OpTypeInt && type[0] == 8;
}

// Adds the steps that give such an address, and makes it a cast of the last.
void step_by_bytes(Module& module, std::vector<Instruction>& globals, Instruction& chain,
                   StorageClass storage) {
  const auto add = [&](Op op, Id type, std::vector<Operand> operands) {
    return globals.emplace_back(Instruction{op, type, module.new_id(), std::move(operands)}).result;
  };
  const auto known = std::ranges::find_if(globals, is_byte_type);
  const Id byte = known != globals.end()
                      ? known->result
                      : add(OpTypeInt, 0, {literal_operand(8), literal_operand(0)});
  const Id type = add(OpTypePointer, 0, {literal_operand(storage), {byte}});
  const Id start = add(OpSpecConstantOp, type, {literal_operand(OpBitcast), chain.operands[1]});
  const Id end = add(OpSpecConstantOp, type, {chain.operands[0], {start}, chain.operands[3]});
  chain.operands = {literal_operand(OpBitcast), {end}};
}

void repair_constants(Module& module) {
  // So that it is there before any address needs it.
  if (module.from_back_end)
    std::stable_partition(module.globals.begin(), module.globals.end(), is_byte_type);
  const Definitions definitions{module};
  std::vector<Instruction> globals;
  for (Instruction global : module.globals) {
    const auto cast = [&](Operand& pointer, Id type) {
      if (!are_different_pointers(definitions, definitions[pointer.word].type, type)) return;
      note_repair(module, global);
      globals.push_back(
          {OpSpecConstantOp, type, module.new_id(), {literal_operand(OpBitcast), pointer}});
      pointer.word = globals.back().result;
    };
    at_instruction(module, global, 0, [&] {
      if (global.op == OpConstantNull && definitions[global.type].op == OpTypeInt) {
        // A member's index must be an OpConstant.
        global.op = OpConstant;
        global.operands.assign(definitions[global.type][0] > 32 ? 2 : 1, literal_operand(0));
      } else if (global.op == OpTypeVector && global[1] == 1 && module.from_back_end) {
        note_repair(module, global);
        global = {OpTypeStruct, 0, global.result, {global.operands[0]}, global.offset};
      } else if (global.op == OpSpecConstantOp && counts_bytes(definitions, global)) {
        global.operands = {global.operands[0], global.operands[1], global.operands.back()};
        cast(global.operands[1], global.type);
      } else if (global.op == OpSpecConstantOp && module.from_back_end &&
                 counts_bytes_in_own_type(definitions, global)) {
        note_repair(module, global);
        step_by_bytes(module, globals, global, definitions.storage_of(global.result));
      } else if (global.op == OpVariable && global.size() > 1) {
        cast(global.operands[1], definitions.pointee_of(global.result));
      } else if (global.op == OpConstantComposite || global.op == OpSpecConstantComposite) {
        for (std::size_t index = 0; index < global.size(); ++index) {
          cast(global.operands[index], definitions.part_type(global.type, index));
        }
      }
    });
    globals.push_back(std::move(global));
  }
  module.globals = std::move(globals);
}

// An alignment passes through a signed byte.
void repair_alignments(Module& module) {
  constexpr auto negated = static_cast<std::uint32_t>(-128);
  for (auto& entry : module.decorations) {
    for (Instruction& decoration : entry.second) {
      if (decoration.as<Decoration>(1) != Decoration::Alignment || decoration[2] != negated)
        continue;
      decoration.operands[2].word = 128;
      if (module.repaired.empty()) module.repaired = "an alignment";
    }
  }
}

// The back end may guess a variable's type from its use too, and so declare an array of pointers as
// one pointer, or a pointer as one byte. This gives the bytes that each such variable needs, as its
// lifetime markers, its casts and its alignment show them.
std::unordered_map<Id, std::uint64_t> shrunken_variables(const Module& module,
                                                         const Definitions& definitions) {
  std::unordered_map<Id, std::uint64_t> needed;
  if (!module.from_back_end) return needed;
  const auto layouts = lay_out_types(module, definitions);
  const auto bytes_at = [&](Id pointer) {
    return layouts.at(definitions.pointee_of(pointer)).bytes;
  };
  for (const Function& function : module.functions) {
    for_each_instruction(function, [&](const Instruction& pointer) {
      if (pointer.op != OpVariable && pointer.op != OpBitcast) return;
      const Id variable = pointer.op == OpBitcast ? pointer[0] : pointer.result;
      if (definitions[variable].op != OpVariable || definitions[variable].size() != 1 ||
          definitions.storage_of(variable) != StorageClass::Function ||
          definitions[pointer.type].op != OpTypePointer) {
        return;
      }
      std::uint64_t bytes = bytes_at(pointer.result);
      if (const auto marked = module.lifetime_bytes.find(pointer.result);
          marked != module.lifetime_bytes.end()) {
        bytes = std::max<std::uint64_t>(bytes, marked->second);
      }
      if (bytes == 1) bytes = module.decoration_value(variable, Decoration::Alignment).value_or(1);
      if (bytes_at(variable) != 0 && bytes > bytes_at(variable))
        needed[variable] = std::max(needed[variable], bytes);
    });
  }
  return needed;
}

// Each of these emits the replacement for a faulty instruction, and is false for a sound one.
class CodeRepairer {
 public:
  explicit CodeRepairer(Editor& editor) : editor_{editor} {
    for (const Function& function : editor.module.functions) {
      if (function.blocks.empty()) imports_.insert(function.id());
    }
  }

  bool repair(const Instruction& instruction) {
    switch (instruction.op) {
      case OpFunctionCall:
        return imports_.contains(instruction[0]) && expand_imported_builtin(editor_, instruction);
      case OpVariable: return shrunken_variable(instruction);
      case OpUConvert:
      case OpSConvert:
      case OpFConvert: return conversion_to_own_type(instruction);
      case OpBitwiseAnd:
      case OpBitwiseOr:
      case OpBitwiseXor: return mixed_widths(instruction);
      case OpAny:
      case OpAll: return test_of_sign_bits(instruction);
      case OpIEqual: return equality_of_reals(instruction);
      case OpAtomicCompareExchange:
      case OpAtomicCompareExchangeWeak: return compare_exchange(instruction);
      case OpImageQueryFormat: return channel_type_from_zero(instruction);
      case OpVectorShuffle: return undefined_image_size(instruction);
      case OpControlBarrier: return barrier_beyond_group(instruction);
      case OpExtInst: return library_call(instruction);
      default: return false;
    }
  }

 private:
  bool shrunken_variable(const Instruction& variable) {
    const auto bytes = needed_bytes_.find(variable.result);
    if (bytes == needed_bytes_.end()) return false;
    const Id array = editor_.global(
        OpTypeArray, 0,
        {{editor_.type({ShapeKind::integer, 8})}, {editor_.integer(32, bytes->second)}});
    const Id room = editor_.emit(OpVariable, editor_.pointer_type(StorageClass::Function, array),
                                 variable.operands);
    Module& module = editor_.module;
    const std::uint32_t alignment =
        module.decoration_value(variable.result, Decoration::Alignment).value_or(8);
    module.decorate(room, Decoration::Alignment, {literal_operand(alignment)});
    editor_.emit_result(OpBitcast, {{room}});
    return true;
  }

  bool conversion_to_own_type(const Instruction& conversion) {
    if (definitions_[conversion[0]].type != conversion.type) return false;
    editor_.module.decorations.erase(conversion.result);
    editor_.emit_result(OpCopyObject, conversion.operands);
    return true;
  }

  bool mixed_widths(const Instruction& operation) {
    const Shape result = definitions_.shape(operation.type);
    const auto differs = [&](Operand operand) {
      const Shape shape = definitions_.shape_of(operand.word);
      return shape.kind == ShapeKind::integer && shape.bits != result.bits;
    };
    if (std::ranges::none_of(operation.operands, differs)) return false;
    std::vector<Operand> operands = operation.operands;
    for (Operand& operand : operands) {
      if (differs(operand)) operand.word = editor_.emit(OpUConvert, operation.type, {operand});
    }
    editor_.emit_result(operation.op, std::move(operands));
    return true;
  }

  // OpenCL C's `any` and `all`, with the integers that they were given.
  bool test_of_sign_bits(const Instruction& test) {
    const Shape shape = definitions_.shape_of(test[0]);
    if (shape.kind != ShapeKind::integer) return false;
    const Id signs = editor_.emit(OpSLessThan, editor_.type({ShapeKind::boolean, 1, shape.lanes}),
                                  {{test[0]}, {editor_.null(definitions_[test[0]].type)}});
    editor_.emit_result(shape.is_vector() ? test.op : OpCopyObject, {{signs}});
    return true;
  }

  Id bits_of(Id value) {
    return editor_.bit_cast(value, editor_.type(definitions_.shape_of(value).as_integer()));
  }

  // It follows a compare-and-exchange of reals.
  bool equality_of_reals(const Instruction& test) {
    const Instruction& left = definitions_[test[0]];
    if (definitions_.shape(left.type).kind != ShapeKind::real ||
        (left.op != OpAtomicCompareExchange && left.op != OpAtomicCompareExchangeWeak)) {
      return false;
    }
    editor_.emit_result(OpIEqual, {{bits_of(test[0])}, {bits_of(test[1])}});
    return true;
  }

  // It takes only integers, and SPIR-V 1.4 dropped its weak form.
  bool compare_exchange(const Instruction& atomic) {
    const Shape shape = definitions_.shape(atomic.type);
    if (shape.kind != ShapeKind::real) {
      if (atomic.op == OpAtomicCompareExchange || editor_.module.version < 0x10400) return false;
      editor_.emit_result(OpAtomicCompareExchange, atomic.operands);
      return true;
    }
    const Id type = editor_.type(shape.as_integer());
    const Id pointer =
        editor_.bit_cast(atomic[0], editor_.pointer_type(definitions_.storage_of(atomic[0]), type));
    const Id found = editor_.emit(OpAtomicCompareExchange, type,
                                  {{pointer},
                                   {atomic[1]},
                                   {atomic[2]},
                                   {atomic[3]},
                                   {bits_of(atomic[4])},
                                   {bits_of(atomic[5])}});
    editor_.emit_result(OpBitcast, {{found}});
    return true;
  }

  // `work_group_barrier` gets its memory's scope as that of its execution too.
  bool barrier_beyond_group(const Instruction& barrier) {
    constexpr auto group = static_cast<std::uint64_t>(spv::Scope::Workgroup);
    if (barrier[0] != barrier[1] || definitions_.constant(barrier[0]).value_or(group) >= group) {
      return false;
    }
    editor_.emit_result(OpControlBarrier,
                        {{editor_.integer(32, group)}, {barrier[1]}, {barrier[2]}});
    return true;
  }

  // `get_image_dim` gives a volume a fourth size of zero.
  bool undefined_image_size(const Instruction& shuffle) {
    const Instruction& sizes = definitions_[shuffle[0]];
    if (!editor_.module.from_back_end ||
        (sizes.op != OpImageQuerySize && sizes.op != OpImageQuerySizeLod) || shuffle.size() != 6 ||
        shuffle[5] != undefined_lane) {
      return false;
    }
    std::vector<Operand> operands = shuffle.operands;
    operands[1].word = editor_.null(sizes.type);
    operands[5].word = definitions_.shape(sizes.type).lanes;
    editor_.emit_result(OpVectorShuffle, std::move(operands));
    return true;
  }

  // SPIR-V numbers channel types from zero, and the back end leaves out the step to OpenCL's.
  bool channel_type_from_zero(const Instruction& query) {
    constexpr std::uint64_t first_type = 0x10d0;
    if (!editor_.module.from_back_end) return false;
    const auto is_the_step = [&](const Instruction& sum) {
      return sum.op == OpIAdd && sum[0] == query.result &&
             definitions_.constant(sum[1]) == first_type;
    };
    // A back end that takes it does so at once.
    if (const Instruction* next = editor_.next(); next && is_the_step(*next)) return false;
    editor_.emit_result(OpIAdd, {{editor_.emit(query.op, query.type, query.operands)},
                                 {editor_.integer(32, first_type)}});
    return true;
  }

  bool library_call(const Instruction& call) {
    switch (call[1]) {
      case OpenCLLIB::Printf: return wrong_pointee(call, 2, editor_.type({ShapeKind::integer, 8}));
      case OpenCLLIB::Vloadn: return wrong_pointee(call, 3, definitions_.part_type(call.type, 0));
      case OpenCLLIB::Vstoren:
        return wrong_pointee(call, 4, definitions_.part_type(definitions_[call[2]].type, 0));
      case OpenCLLIB::Ldexp: return scalar_exponent(call);
      default: return false;
    }
  }

  bool wrong_pointee(const Instruction& user, std::size_t at, Id pointee) {
    if (definitions_.pointee_of(user[at]) == pointee) return false;
    std::vector<Operand> operands = user.operands;
    operands[at].word = editor_.bit_cast(
        user[at], editor_.pointer_type(definitions_.storage_of(user[at]), pointee));
    editor_.emit_result(user.op, std::move(operands));
    return true;
  }

  bool scalar_exponent(const Instruction& call) {
    const Shape result = definitions_.shape(call.type);
    if (!result.is_vector() || result.lanes > 16 || definitions_.shape_of(call[3]).is_vector()) {
      return false;
    }
    std::vector<Operand> operands = call.operands;
    operands[3].word =
        editor_.emit(OpCompositeConstruct, editor_.type({ShapeKind::integer, 32, result.lanes}),
                     std::vector(result.lanes, operands[3]));
    editor_.emit_result(OpExtInst, std::move(operands));
    return true;
  }

  Editor& editor_;
  const Definitions& definitions_ = editor_.definitions;
  std::unordered_set<Id> imports_;
  std::unordered_map<Id, std::uint64_t> needed_bytes_ =
      shrunken_variables(editor_.module, definitions_);
};

}  // namespace

void repair(Module& module) {
  repair_alignments(module);
  repair_constants(module);
  Editor editor{module};
  CodeRepairer repairer{editor};
  for (Function& function : module.functions) {
    editor.rewrite(function, [&](const Instruction& instruction, Id) {
      if (!repairer.repair(instruction)) return editor.emit(instruction);
      note_repair(module, instruction, function.id());
    });
  }
  editor.finish();
  for (Function& function : module.functions) hoist_variables(function);
}

}  // namespace weft::spirv
