#include <algorithm>
#include <array>
#include <bit>
#include <unordered_set>

#include <spirv/unified1/OpenCL.std.h>

#include "spirv/editor.hpp"
#include "spirv/passes.hpp"
#include "spirv/points_to.hpp"
#include "spirv/tagged_pointers.hpp"

// A generic pointer that can point into one address space only takes that space, and a function is
// copied for each combination that it is called with.
//
// Any other stays generic, which from here on means a *tagged* address: its top three bits name its
// space. An access through it is repeated for each space that it may have, under a predicate. A
// kernel with such a pointer also tags those that it keeps in memory or turns into integers.
namespace weft::spirv {
namespace {

// Copying functions can multiply a module; this is far beyond what real programs need.
constexpr std::size_t max_copied_instructions = 2'000'000;
// Every device has room for so much constant data.
constexpr std::uint64_t max_constant_bytes = 64 << 10;

StorageClass class_for(Spaces spaces) {
  if ((spaces & ~(in_global | at_null)) == 0) return StorageClass::CrossWorkgroup;
  const auto found = std::ranges::find(tagged_classes, spaces, spaces_of);
  return found != tagged_classes.end() ? *found : StorageClass::Generic;
}

// C++ puts its constants in global memory, where not every device allows a variable. Pointers to
// them are then resolved as generic ones are. True if any has moved.
bool move_constants_to_constant_memory(Module& module) {
  Editor editor{module};
  const auto layouts = lay_out_types(module, editor.definitions);
  std::unordered_set<Id> in_initialisers;
  for (const Instruction& global : module.globals) {
    for_each_id(global, [&](Id id) { in_initialisers.insert(id); });
  }
  std::uint64_t bytes = 0;
  std::unordered_set<Id> moved;
  for (Instruction& variable : module.globals) {
    if (variable.op != OpVariable || variable.size() < 2) continue;
    const Id type = editor.definitions.pointee_of(variable.result);
    if (variable.as<StorageClass>(0) != StorageClass::CrossWorkgroup ||
        !module.decoration(variable.result, Decoration::Constant) ||
        in_initialisers.contains(variable.result) ||
        bytes + layouts.at(type).bytes > max_constant_bytes) {
      continue;
    }
    bytes += layouts.at(type).bytes;
    variable.type = editor.pointer_type(StorageClass::UniformConstant, type);
    variable.operands[0] = literal_operand(StorageClass::UniformConstant);
    moved.insert(variable.result);
  }
  editor.finish();
  // Each follows its new type.
  std::stable_partition(module.globals.begin(), module.globals.end(),
                        [&](const Instruction& global) { return !moved.contains(global.result); });
  return !moved.empty();
}

// Clang reads a constexpr array from a copy in constant memory, through a pointer of the array's
// own space. SPIR-V has no such cast but by way of an integer.
Spaces spaces_cast_from_constant(const Module& module) {
  const Definitions definitions{module};
  Spaces spaces = 0;
  for (const Function& function : module.functions) {
    for_each_instruction(function, [&](const Instruction& cast) {
      if (cast.op != OpConvertUToPtr) return;
      const Instruction& address = definitions[cast[0]];
      if (address.op == OpConvertPtrToU &&
          definitions.storage_of(address[0]) == StorageClass::UniformConstant) {
        spaces |= spaces_of(definitions.storage_of(cast.result));
      }
    });
  }
  return spaces & (in_global | in_private);
}

// The spaces in which an instruction can use one of its pointers.
Spaces usable_spaces(const Instruction& user, std::size_t operand) {
  constexpr Spaces writable = in_private | in_local | in_global;
  switch (user.op) {
    case OpLoad:
    case OpSizeOf:
    case OpGenericPtrMemSemantics: return writable | in_constant;
    case OpStore: return writable;
    case OpCopyMemory:
    case OpCopyMemorySized: return operand == 0 ? writable : writable | in_constant;
    case OpGroupWaitEvents: return in_private;
    case OpGroupAsyncCopy: return in_local | in_global | in_constant;
    case OpExtInst:
      switch (user[1]) {
        case OpenCLLIB::Prefetch:
        case OpenCLLIB::Vloadn:
        case OpenCLLIB::Vload_half:
        case OpenCLLIB::Vload_halfn:
        case OpenCLLIB::Vloada_halfn: return writable | in_constant;
        default: return writable;
      }
    // Atomics.
    default: return in_local | in_global;
  }
}

void ask_to_inline(Function& function) {
  using enum spv::FunctionControlMask;
  std::uint32_t& control = function.head.operands.at(0).word;
  if ((control & static_cast<std::uint32_t>(DontInline)) == 0) {
    control |= static_cast<std::uint32_t>(Inline);
  }
}

// The pointers of one context.
class ResolvedPointers {
 public:
  ResolvedPointers(const Definitions& definitions, const CallContext& context,
                   Spaces may_be_constant)
      : definitions_{definitions}, context_{context}, may_be_constant_{may_be_constant} {}

  bool contains(Id id) const { return context_.spaces.contains(id); }

  // Whether its type leaves its space open.
  bool is_open(Id id) const {
    if (!contains(id)) return false;
    const StorageClass declared = definitions_.storage_of(id);
    return declared == StorageClass::Generic || (spaces_of(declared) & may_be_constant_) != 0;
  }

  Pointer operator[](Id id) const {
    if (!contains(id)) fail("%{} is not a pointer", id);
    const Spaces spaces = context_.spaces.at(id);
    return {id, is_open(id) ? class_for(spaces) : definitions_.storage_of(id),
            definitions_.pointee_of(id), spaces};
  }

  bool any_is_tagged() const {
    return std::ranges::any_of(context_.spaces, [&](const auto& entry) {
      return (*this)[entry.first].storage == StorageClass::Generic;
    });
  }

 private:
  const Definitions& definitions_;
  const CallContext& context_;
  Spaces may_be_constant_;
};

// Makes the copy of a function for one context.
class FunctionResolver {
 public:
  struct Callee {
    Id id;
    const Function* original;
    ResolvedPointers pointers;
  };

  FunctionResolver(Editor& editor, const ResolvedPointers& pointers,
                   const std::map<Id, Callee>& callees, bool uses_tags)
      : editor_{editor}, pointers_{pointers}, callees_{callees}, uses_tags_{uses_tags} {}

  Function run(Function function) {
    function_ = function.id();
    for_each_instruction(function, [&](const Instruction& phi) {
      if (phi.op != OpPhi || !pointers_.contains(phi.result)) return;
      for (std::size_t at = 0; at < phi.size(); at += 2) {
        incoming_[phi[at + 1]][phi.result] = phi[at];
      }
    });
    editor_.rewrite(function, [&](Instruction instruction, Id block) {
      if (instruction.op == OpBranch || instruction.op == OpBranchConditional ||
          instruction.op == OpSwitch) {
        for (auto& [phi, value] : incoming_[block]) value = like(value, phi);
      }
      resolve(std::move(instruction));
    });
    for_each_instruction(function, [&](Instruction& phi) {
      if (phi.op != OpPhi || !pointers_.contains(phi.result)) return;
      for (std::size_t at = 0; at < phi.size(); at += 2) {
        phi.operands[at].word = incoming_[phi[at + 1]][phi.result];
      }
    });
    retype(function.head);
    for (Instruction& parameter : function.parameters) {
      retype(parameter);
      // An object of C++ can stay in registers only if its methods are inlined.
      if (pointers_.is_open(parameter.result) && pointers_[parameter.result].spaces == in_private) {
        ask_to_inline(function);
      }
    }
    return function;
  }

 private:
  void retype(Instruction& value) {
    if (!pointers_.is_open(value.result)) return;
    const Pointer pointer = pointers_[value.result];
    value.type = editor_.pointer_type(pointer.storage, pointer.pointee);
  }

  // A pointer in the form of another.
  Id like(Id pointer, Id other) {
    return casts_.convert(pointers_[pointer], pointers_[other].storage);
  }

  void emit_copy(const Instruction& replaced, Id value) {
    editor_.emit({OpCopyObject, replaced.type, replaced.result, {{value}}});
  }

  // For a value on its way into memory or an aggregate.
  void tag_for_keeping(Id& value) {
    if (!uses_tags_ || !pointers_.is_open(value)) return;
    value = casts_.convert(pointers_[value], StorageClass::Generic);
  }

  void resolve(Instruction instruction) {
    retype(instruction);
    const Id result = instruction.result;
    const auto match_result = [&](std::size_t at) {
      if (!pointers_.contains(result)) return;
      const Id converted = like(instruction[at], result);
      instruction.operands[at].word = converted;
    };
    switch (instruction.op) {
      case OpPhi: break;
      case OpFunctionCall: resolve_call(instruction); break;
      case OpReturnValue:
        if (pointers_.contains(function_))
          instruction.operands = {{like(instruction[0], function_)}};
        break;
      case OpSelect:
        match_result(1);
        match_result(2);
        break;
      case OpCopyObject:
      case OpAccessChain:
      case OpInBoundsAccessChain:
      case OpPtrAccessChain:
      case OpInBoundsPtrAccessChain: match_result(0); break;
      case OpBitcast:
      case OpPtrCastToGeneric:
      case OpGenericCastToPtr:
      case OpConvertPtrToU:
      case OpConvertUToPtr: return resolve_cast(std::move(instruction));
      case OpGenericCastToPtrExplicit: return resolve_checked_cast(instruction);
      case OpVariable:
        if (instruction.size() < 2 || !pointers_.is_open(instruction[1])) break;
        editor_.emit({OpVariable, instruction.type, result, {instruction.operands[0]}});
        return resolve({OpStore, 0, 0, {{result}, {instruction[1]}}});
      case OpStore: tag_for_keeping(instruction.operands.at(1).word); return dispatch(instruction);
      case OpCompositeConstruct:
      case OpCompositeInsert: for_each_id(instruction, [&](Id& id) { tag_for_keeping(id); }); break;
      case OpLoad:
      case OpCompositeExtract: return resolve_read(std::move(instruction));
      default:
        if (instruction.op == OpPtrDiff || is_comparison_of_addresses(instruction.op)) {
          return resolve_comparison(std::move(instruction));
        }
        if (instruction.op == OpExtInst && instruction[1] == OpenCLLIB::Printf) break;
        return dispatch(instruction);
    }
    editor_.emit(std::move(instruction));
  }

  void resolve_call(Instruction& call) {
    const Callee& callee = callees_.at(call.result);
    call.operands[0].word = callee.id;
    for (std::size_t at = 1; at < call.size(); ++at) {
      if (!pointers_.contains(call[at])) continue;
      const Id parameter = callee.original->parameters.at(at - 1).result;
      call.operands[at].word =
          casts_.convert(pointers_[call[at]], callee.pointers[parameter].storage);
    }
  }

  void resolve_cast(Instruction cast) {
    const bool from_pointer = pointers_.contains(cast[0]);
    const bool to_pointer = pointers_.contains(cast.result);
    if (from_pointer && to_pointer) {
      return editor_.emit({OpBitcast, cast.type, cast.result, {{like(cast[0], cast.result)}}});
    }
    if (!uses_tags_ || from_pointer == to_pointer) return editor_.emit(std::move(cast));
    const bool is_narrow = editor_.module.address_bits < 64;
    if (from_pointer) {
      if (is_narrow) return editor_.emit(std::move(cast));
      return editor_.emit_result(cast.op == OpBitcast ? OpBitcast : OpUConvert,
                                 {{casts_.tagged_address(pointers_[cast[0]])}});
    }
    if (is_narrow) refuse("a 32-bit integer as a pointer, beside pointers into several spaces");
    const Id address = editor_.emit(cast.op == OpBitcast ? OpBitcast : OpUConvert,
                                    casts_.address_type(), {{cast[0]}});
    emit_copy(cast, casts_.from_integer(address, pointers_[cast.result]));
  }

  // As `to_local`, which gives null for a pointer into another space.
  void resolve_checked_cast(const Instruction& cast) {
    const Pointer source = pointers_[cast[0]];
    const Spaces kept = pointers_[cast.result].spaces & ~at_null;
    Id value = editor_.null(cast.type);
    if (kept != 0) {
      const Id converted = editor_.emit(OpBitcast, cast.type, {{like(source.id, cast.result)}});
      if ((source.spaces & ~at_null) == kept) return emit_copy(cast, converted);
      for (const StorageClass storage : classes_in(kept)) {
        value = editor_.emit(
            OpSelect, cast.type,
            {{casts_.is_tag_of(casts_.tag_in(source), storage)}, {converted}, {value}});
      }
    }
    emit_copy(cast, value);
  }

  void resolve_read(Instruction read) {
    if (!uses_tags_ || !pointers_.is_open(read.result)) return dispatch(read);
    const Instruction original = read;
    Pointer kept = pointers_[read.result];
    const StorageClass wanted = std::exchange(kept.storage, StorageClass::Generic);
    read.type = editor_.pointer_type(kept.storage, kept.pointee);
    kept.id = read.result = editor_.module.new_id();
    dispatch(read);
    emit_copy(original, casts_.convert(kept, wanted));
  }

  void resolve_comparison(Instruction test) {
    if (!pointers_.contains(test[0])) return editor_.emit(std::move(test));
    const Pointer left = pointers_[test[0]], right = pointers_[test[1]];
    if (left.storage == right.storage) return editor_.emit(std::move(test));
    const bool is_equal = test.op == OpIEqual || test.op == OpPtrEqual;
    const bool is_unequal = test.op == OpINotEqual || test.op == OpPtrNotEqual;
    if ((is_equal || is_unequal) && (left.spaces & right.spaces) == 0) {
      return emit_copy(test,
                       editor_.global(is_equal ? OpConstantFalse : OpConstantTrue, test.type));
    }
    test.operands = {{casts_.convert(left, StorageClass::Generic)},
                     {casts_.convert(right, StorageClass::Generic)}};
    editor_.emit(std::move(test));
  }

  static std::vector<StorageClass> classes_in(Spaces spaces) {
    std::vector<StorageClass> classes;
    for (const Spaces space : {in_private, in_local, in_constant, in_global}) {
      if ((spaces & space) != 0) classes.push_back(class_for(space));
    }
    return classes;
  }

  // Emits an access once for each space that its pointers, from operand `at` on, may have.
  void dispatch(const Instruction& access, std::size_t at = 0) {
    const std::size_t end = access.op == OpStore ? 1 : access.size();
    while (at < end && !(access.operands[at].is_id && pointers_.is_open(access[at]))) ++at;
    if (at == end) return editor_.emit(access);

    Pointer pointer = pointers_[access[at]];
    const Spaces usable = pointer.spaces & usable_spaces(access, at);
    // Such an access is undefined, and may be in a branch that is never taken.
    if (usable == 0 && pointer.storage != StorageClass::Function) {
      Instruction undefined = access;
      undefined.operands[at].word = casts_.convert(pointer, StorageClass::CrossWorkgroup);
      return dispatch(undefined, at + 1);
    }
    if (pointer.storage != StorageClass::Generic) return dispatch(access, at + 1);
    pointer.spaces = usable;
    const Id tag = std::has_single_bit(usable) ? 0 : casts_.tag_in(pointer);
    for (const StorageClass storage : classes_in(usable)) {
      Instruction copy = access;
      copy.operands[at].word = casts_.convert(pointer, storage);
      if (tag != 0) {
        const Id here = casts_.is_tag_of(tag, storage);
        copy.predicate = access.predicate == 0 ? here
                                               : editor_.emit(OpLogicalAnd, casts_.bool_type(),
                                                              {{access.predicate}, {here}});
      }
      dispatch(copy, at + 1);
    }
  }

  Editor& editor_;
  PointerCasts casts_{editor_};
  const ResolvedPointers& pointers_;
  const std::map<Id, Callee>& callees_;
  bool uses_tags_;
  Id function_ = 0;
  // What each block gives to the pointer phis of its successors.
  std::unordered_map<Id, std::map<Id, Id>> incoming_;
};

class ModuleResolver {
 public:
  ModuleResolver(Module& module, Spaces may_be_constant)
      : editor_{module}, may_be_constant_{may_be_constant} {}

  void run() {
    Module& module = editor_.module;
    const auto functions = functions_by_id(module);
    for (const EntryPoint& entry : module.entry_points) {
      contexts_ = trace_pointers(module, editor_.definitions, *functions.at(entry.function),
                                 may_be_constant_);
      uses_tags_ = std::ranges::any_of(
          contexts_, [&](const CallContext& one) { return pointers_of(one).any_is_tagged(); });
      instances_.assign(contexts_.size(), 0);
      instance_of(0);
    }
    editor_.finish();
    module.functions = std::move(resolved_);
  }

 private:
  ResolvedPointers pointers_of(const CallContext& context) const {
    return {editor_.definitions, context, may_be_constant_};
  }

  // Contexts that would give the same code share one copy.
  Id instance_of(std::size_t index) {
    if (instances_[index] != 0) return instances_[index];
    const CallContext& context = contexts_[index];
    const Function& original = *context.function;
    std::map<Id, FunctionResolver::Callee> callees;
    Words key{original.id(), uses_tags_ && !context.spaces.empty()};
    for (const auto& entry : context.spaces) key.push_back(entry.second);
    for (const auto& [call, callee] : context.callees) {
      key.push_back(instance_of(callee));
      callees.emplace(call, FunctionResolver::Callee{key.back(), contexts_[callee].function,
                                                     pointers_of(contexts_[callee])});
    }
    Id& id = ids_[key];
    if (id == 0) {
      id = id_for_copy_of(original);
      const ResolvedPointers pointers = pointers_of(context);
      resolved_.push_back(FunctionResolver{editor_, pointers, callees, uses_tags_}.run(original));
      resolved_.back().head.result = id;
    }
    return instances_[index] = id;
  }

  Id id_for_copy_of(const Function& original) {
    if (copied_.insert(original.id()).second) return original.id();
    for (const Block& block : original.blocks) copied_instructions_ += block.code.size();
    if (copied_instructions_ > max_copied_instructions) {
      refuse("so many combinations of generic pointers");
    }
    const Id id = editor_.module.new_id();
    editor_.module.names[id] = editor_.module.name(original.id());
    return id;
  }

  Editor editor_;
  Spaces may_be_constant_;
  // Of the current kernel.
  std::vector<CallContext> contexts_;
  std::vector<Id> instances_;
  bool uses_tags_ = false;

  std::map<Words, Id> ids_;
  std::unordered_set<Id> copied_;
  std::size_t copied_instructions_ = 0;
  // Each before its callers.
  std::vector<Function> resolved_;
};

}  // namespace

void resolve_generic_pointers(Module& module) {
  const Spaces may_be_constant = (move_constants_to_constant_memory(module) ? in_global : 0) |
                                 spaces_cast_from_constant(module);
  const auto is_generic = [](const Instruction& type) {
    return type.op == OpTypePointer && type.as<StorageClass>(0) == StorageClass::Generic;
  };
  if (may_be_constant != 0 || std::ranges::any_of(module.globals, is_generic)) {
    ModuleResolver{module, may_be_constant}.run();
  }
}

}  // namespace weft::spirv
