#include <algorithm>
#include <bit>
#include <map>
#include <unordered_set>

#include "spirv/definitions.hpp"
#include "spirv/graph.hpp"
#include "spirv/passes.hpp"

// Within a function, generic pointers that flow into each other form a class, which collects the
// spaces that are cast into it. Callees come first, so a call can join its arguments as the callee
// joins its parameters. Then, from the kernels down, each call passes its spaces to a copy of the
// callee. A class must end with one space.
namespace weft::spirv {
namespace {

using Spaces = unsigned;
constexpr Spaces in_private = 1, in_global = 2, in_local = 4;
constexpr Spaces in_any = in_private | in_global | in_local;
// Memory other than plain variables counts as a single place, which all such pointers share.
constexpr Spaces as_in_memory = 8;

// Copying functions can multiply a module; this is far beyond what real programs need.
constexpr std::size_t max_copied_instructions = 2'000'000;

Spaces spaces_of(StorageClass storage) {
  if (storage == StorageClass::CrossWorkgroup) return in_global;
  if (storage == StorageClass::Workgroup) return in_local;
  return storage == StorageClass::Function ? in_private : in_any;
}

// The classes of one function. Its own id stands for the pointer that it returns.
class Classes {
 public:
  bool contains(Id id) const { return nodes_.contains(id); }

  std::size_t of(Id id) {
    const auto [node, is_new] = nodes_.try_emplace(id, spaces.size());
    if (is_new) spaces.resize(sets_.add() + 1);
    return sets_.root(node->second);
  }

  void add(Id id, Spaces more) {
    const std::size_t root = of(id);
    spaces[root] |= more;
  }

  void join(Id id, Id other) {
    const std::size_t joined = of(other);
    add(id, spaces[joined]);
    sets_.merge(joined, of(id));
  }

  std::vector<Spaces> spaces;

 private:
  std::unordered_map<Id, std::size_t> nodes_;
  DisjointSets sets_;
};

// A call's result and arguments, each with the callee's id for it.
std::vector<std::pair<Id, Id>> call_slots(const Instruction& call, const Function& callee) {
  std::vector<std::pair<Id, Id>> slots{{call.result, callee.id()}};
  for (std::size_t index = 0; index < callee.parameters.size(); ++index) {
    slots.emplace_back(call[index + 1], callee.parameters[index].result);
  }
  return slots;
}

class Resolver {
 public:
  explicit Resolver(Module& module)
      : module_{module}, definitions_{module}, functions_{functions_by_id(module)} {
    for (const Instruction& type : module.globals) {
      if (type.op != OpTypePointer) continue;
      pointer_types_[{type.as<StorageClass>(0), type[1]}] = type.result;
      if (type.as<StorageClass>(0) == StorageClass::Generic) generic_types_.insert(type.result);
    }
  }

  void run() {
    if (generic_types_.empty()) return;
    for (const Instruction& global : module_.globals) {
      if (global.op == OpPtrCastToGeneric)
        in_memory_ |= spaces_of(definitions_.storage_of(global[0]));
    }
    for (const Function& function : module_.functions) classify(function);
    for (const EntryPoint& entry : module_.entry_points) {
      instance_of(entry.function, classes_[entry.function].spaces, {});
    }
    std::vector<Function> resolved;
    while (resolved.size() < instances_.size()) {
      resolved.push_back(instantiate(Instance{instances_[resolved.size()]}));
    }
    module_.functions = std::move(resolved);
    std::ranges::move(new_types_, std::back_inserter(module_.globals));
    keep_reachable_functions(module_);
  }

 private:
  struct Instance {
    Id original;
    Id id;
    std::vector<Spaces> spaces;
  };

  // Null and undefined pointers suit every space, so they belong to no class.
  bool is_tracked(Id id) const {
    const Instruction* value = definitions_.find(id);
    return value && generic_types_.contains(value->type) && value->op != OpConstantNull &&
           value->op != OpUndef;
  }

  // The variables that are only loaded and stored, and so can be classed with what they hold.
  static std::unordered_set<Id> plain_variables(const Function& function) {
    std::unordered_set<Id> plain;
    for (const Instruction& variable : function.blocks.front().code) {
      if (variable.op == OpVariable && variable.size() == 1) plain.insert(variable.result);
    }
    for_each_instruction(function, [&](const Instruction& user) {
      for (std::size_t at = user.op == OpLoad || user.op == OpStore; at < user.size(); ++at) {
        if (user.operands[at].is_id) plain.erase(user[at]);
      }
    });
    return plain;
  }

  void classify(const Function& function) {
    Classes& classes = classes_[function.id()];
    const std::unordered_set<Id> plain = plain_variables(function);
    if (is_tracked(function.id())) classes.of(function.id());
    for (const Instruction& parameter : function.parameters) {
      if (is_tracked(parameter.result)) classes.of(parameter.result);
    }
    for_each_instruction(function, [&](const Instruction& instruction) {
      const Id result = is_tracked(instruction.result) ? instruction.result : 0;
      if (result != 0) classes.of(result);
      const auto access = [&](Id value, Id place) {
        if (!is_tracked(value)) return;
        plain.contains(place) ? classes.join(value, place) : classes.add(value, as_in_memory);
      };
      switch (instruction.op) {
        case OpFunctionCall: return classify_call(instruction, classes);
        case OpLoad: return access(instruction.result, instruction[0]);
        case OpStore: return access(instruction[1], instruction[0]);
        case OpVariable:
        case OpCompositeConstruct:
        case OpCompositeInsert: return for_each_id(instruction, [&](Id id) { access(id, 0); });
        case OpCompositeExtract: return access(instruction.result, 0);
        case OpReturnValue:
          if (is_tracked(instruction[0])) classes.join(function.id(), instruction[0]);
          return;
        default: break;
      }
      if (result == 0) return;
      if (instruction.op == OpPtrCastToGeneric) {
        classes.add(result, spaces_of(definitions_.storage_of(instruction[0])));
      } else if (instruction.op == OpConvertUToPtr ||
                 (instruction.op == OpBitcast &&
                  !generic_types_.contains(definitions_[instruction[0]].type))) {
        classes.add(result, in_any);
      }
      for_each_id(instruction, [&](Id source) {
        if (is_tracked(source)) classes.join(result, source);
      });
    });
    for (const Spaces spaces : classes.spaces) {
      if ((spaces & as_in_memory) != 0) in_memory_ |= spaces & in_any;
    }
  }

  void classify_call(const Instruction& call, Classes& classes) {
    Classes& callee = classes_[call[0]];
    std::unordered_map<std::size_t, Id> first_in_class;
    for (const auto& [actual, formal] : call_slots(call, *functions_.at(call[0]))) {
      if (!is_tracked(actual)) continue;
      const std::size_t formal_class = callee.of(formal);
      classes.add(actual, callee.spaces[formal_class]);
      classes.join(actual, first_in_class.try_emplace(formal_class, actual).first->second);
    }
  }

  Spaces settle(Spaces spaces) const {
    return (spaces & in_any) | ((spaces & as_in_memory) != 0 ? in_memory_ : 0);
  }

  Id instance_of(Id function, std::vector<Spaces> spaces, const std::vector<Spaces>& key) {
    const auto [found, is_new] = instance_ids_.try_emplace({function, key}, function);
    if (!is_new) return found->second;
    if (!instantiated_.insert(function).second) {
      found->second = module_.new_id();
      module_.names[found->second] = module_.name(function);
      for (const Block& block : functions_.at(function)->blocks) copied_ += block.code.size();
      if (copied_ > max_copied_instructions) refuse("so many combinations of generic pointers");
    }
    instances_.push_back({function, found->second, std::move(spaces)});
    return found->second;
  }

  Function instantiate(const Instance& instance) {
    Function function = *functions_.at(instance.original);
    Classes& classes = classes_[instance.original];
    const auto retype = [&](Instruction& value) {
      if (!is_tracked(value.result)) return;
      at_instruction(module_, value, instance.original, [&] {
        value.type = named_pointer(value.type, instance.spaces[classes.of(value.result)]);
      });
    };
    retype(function.head);
    function.head.result = instance.id;
    std::ranges::for_each(function.parameters, retype);
    for_each_instruction(function, [&](Instruction& instruction) {
      retype(instruction);
      if (instruction.op != OpFunctionCall) return;
      Classes& callee = classes_[instruction[0]];
      std::vector<Spaces> spaces = callee.spaces, key;
      for (const auto& [actual, formal] : call_slots(instruction, *functions_.at(instruction[0]))) {
        if (!callee.contains(formal)) continue;
        key.push_back(is_tracked(actual) ? settle(instance.spaces[classes.of(actual)]) : 0);
        spaces[callee.of(formal)] |= key.back();
      }
      instruction.operands[0].word = instance_of(instruction[0], std::move(spaces), key);
    });
    return function;
  }

  Id named_pointer(Id generic_type, Spaces collected) {
    const Spaces spaces = settle(collected);
    if (std::popcount(spaces) > 1) {
      refuse("a generic pointer that may point into more than one address space");
    }
    // With no space at all, it is null or came from the host, which can only point to global
    // memory.
    const StorageClass storage = spaces == in_private ? StorageClass::Function
                                 : spaces == in_local ? StorageClass::Workgroup
                                                      : StorageClass::CrossWorkgroup;
    const Id pointee = definitions_[generic_type][1];
    Id& type = pointer_types_[{storage, pointee}];
    if (type == 0) {
      type = module_.new_id();
      new_types_.push_back({OpTypePointer, 0, type, {literal_operand(storage), {pointee}}});
    }
    return type;
  }

  Module& module_;
  Definitions definitions_;
  std::unordered_map<Id, Function*> functions_;
  std::unordered_set<Id> generic_types_;
  std::map<std::pair<StorageClass, Id>, Id> pointer_types_;
  std::vector<Instruction> new_types_;
  std::unordered_map<Id, Classes> classes_;
  Spaces in_memory_ = 0;
  std::vector<Instance> instances_;
  std::map<std::pair<Id, std::vector<Spaces>>, Id> instance_ids_;
  std::unordered_set<Id> instantiated_;
  std::size_t copied_ = 0;
};

}  // namespace

void resolve_generic_pointers(Module& module) {
  Resolver{module}.run();
}

}  // namespace weft::spirv
