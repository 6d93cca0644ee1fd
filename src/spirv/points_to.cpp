#include "spirv/points_to.hpp"

#include <algorithm>
#include <deque>

// An inclusion-based points-to analysis. It is field-sensitive, by byte offsets, and since OpenCL
// has no recursion, context-sensitive by following each call on its own.
//
// Addresses are followed through pointers, aggregates and integers of their width. One that goes
// anywhere else is *exposed*, and data of unknown origin may be any exposed address.
namespace weft::spirv {
namespace {

constexpr std::size_t max_call_depth = 256;
// Beyond so many instructions, further calls of a function share one context.
constexpr std::size_t max_traced_instructions = 200'000;
// Beyond so many, further stores to an object count as stores to all of it.
constexpr std::size_t max_cells = 512;
constexpr std::int64_t max_offset = std::int64_t{1} << 32;

// The offsets into an object at which something may lie, both ends included.
struct Interval {
  std::int64_t first = 0;
  std::int64_t last = max_offset;

  auto operator<=>(const Interval&) const = default;

  bool is_exact() const { return first == last; }
  bool overlaps(Interval other) const { return first <= other.last && other.first <= last; }
  Interval operator+(Interval step) const {
    const Interval moved{first + step.first, last + step.last};
    return moved.first >= 0 && moved.last < max_offset ? moved : Interval{};
  }
  // The bytes that an access at these offsets covers.
  Interval covering(std::uint64_t bytes) const {
    const auto size = static_cast<std::int64_t>(std::clamp<std::uint64_t>(bytes, 1, max_offset));
    return {first, std::min(last + size - 1, max_offset)};
  }
};

// By object: what a value may be the address of.
using Targets = std::map<std::size_t, Interval>;

// The objects that are no variable. The last four stand for the rest of their address space.
enum : std::size_t { unknown_data, null_object, any_private, any_local, any_constant, any_global };

Targets only(std::size_t object) {
  return {{object, {}}};
}

std::size_t rest_of(Spaces space) {
  if ((space & in_global) != 0) return any_global;
  return space == in_private ? any_private : space == in_local ? any_local : any_constant;
}

// Offsets that grow are widened to the whole object at once, so that loops converge.
bool merge_targets(Targets& into, const Targets& more) {
  bool grew = false;
  for (const auto& [object, offsets] : more) {
    const auto [known, is_new] = into.try_emplace(object, offsets);
    const bool widens = offsets.first < known->second.first || offsets.last > known->second.last;
    if (widens) known->second = {};
    grew |= is_new || widens;
  }
  return grew;
}

Targets displaced(Targets targets, Interval step) {
  for (auto& target : targets) target.second = target.second + step;
  return targets;
}

class PointsTo {
 public:
  PointsTo(const Module& module, const Definitions& definitions, Spaces may_be_constant)
      : module_{module},
        definitions_{definitions},
        layouts_{lay_out_types(module, definitions)},
        functions_{functions_by_id(module)},
        may_be_constant_{may_be_constant} {}

  std::vector<CallContext> run(const Function& kernel) {
    // What the host or an earlier launch left can only point to global memory.
    const Targets from_host{{null_object, {}}, {any_global, {}}};
    store(only(any_global), max_offset, from_host);
    store(only(any_constant), max_offset, from_host);
    Frame& root = frames_.emplace_back(Frame{{&kernel}});
    for (const Instruction& parameter : kernel.parameters) {
      const Id id = parameter.result;
      if (is_by_value(id)) {
        store(variable(root, id), max_offset, from_host);
      } else if (is_pointer(id) && definitions_.storage_of(id) != StorageClass::CrossWorkgroup) {
        define(root, id, only(rest_of(spaces_of(definitions_.storage_of(id)))));
      } else {
        define(root, id, from_host);
      }
    }
    for (changed_ = true; std::exchange(changed_, false);) {
      ++round_;
      for (const Instruction& global : module_.globals) {
        if (global.type != 0) evaluate(globals_, global, 0);
      }
      trace(root, 0);
    }
    std::vector<CallContext> contexts;
    contexts.reserve(frames_.size());
    for (const Frame& frame : frames_) contexts.push_back(summarise(frame));
    return contexts;
  }

 private:
  struct Object {
    Spaces space = 0;
    // What was stored, by the bytes that it may cover.
    std::map<Interval, Targets> cells{};
  };

  struct Frame {
    CallContext context{};
    std::unordered_map<Id, Targets> values{};
    std::size_t round = 0;
  };

  bool is_pointer(Id id) const {
    const Instruction* value = definitions_.find(id);
    return value && value->type != 0 && definitions_[value->type].op == OpTypePointer;
  }

  bool is_by_value(Id parameter) const {
    return is_pointer(parameter) &&
           module_.has_attribute(parameter, spv::FunctionParameterAttribute::ByVal);
  }

  bool can_hold_address(Id type) const {
    const Instruction& definition = definitions_[type];
    return definition.op == OpTypePointer || definition.op == OpTypeStruct ||
           definition.op == OpTypeArray ||
           (definition.op == OpTypeInt && definition[0] == module_.address_bits);
  }

  std::uint64_t bytes_of(Id type) const { return layouts_.at(type).bytes; }

  Targets targets(const Frame& frame, Id id) const {
    const Instruction* value = definitions_.find(id);
    if (!value || value->type == 0 || value->op == OpUndef) return {};
    if (value->op == OpConstantNull) return only(null_object);
    if (const auto bits = definitions_.constant(id)) {
      return only(*bits != 0 && can_hold_address(value->type) ? unknown_data : null_object);
    }
    if (!can_hold_address(value->type)) return only(unknown_data);
    for (const Frame* scope : {&frame, &globals_}) {
      if (const auto found = scope->values.find(id); found != scope->values.end()) {
        return found->second;
      }
    }
    return {};
  }

  void expose(const Targets& addresses) {
    for (const auto& target : addresses) {
      if (target.first > null_object) changed_ |= merge_targets(exposed_, only(target.first));
    }
  }

  void define(Frame& frame, Id id, Targets value) {
    if (!can_hold_address(definitions_[id].type)) return expose(value);
    if (is_pointer(id)) {
      const Spaces declared = spaces_of(definitions_.storage_of(id));
      const Spaces allowed = (declared & may_be_constant_) != 0 ? declared | in_constant : declared;
      if (value.erase(unknown_data) != 0) {
        merge_targets(value, exposed_);
        merge_targets(value, {{null_object, {}}, {rest_of(declared), {}}});
      }
      std::erase_if(value, [&](const auto& target) {
        return (objects_[target.first].space & (allowed | at_null)) == 0;
      });
    }
    changed_ |= merge_targets(frame.values[id], value);
  }

  // Each variable is an object of its own in each context.
  Targets variable(Frame& frame, Id id) {
    if (!frame.values.contains(id)) {
      frame.values[id] = {{objects_.size(), {0, 0}}};
      objects_.push_back({spaces_of(definitions_.storage_of(id))});
    }
    return frame.values[id];
  }

  Targets load(const Targets& places, std::uint64_t bytes) const {
    Targets value;
    for (const auto& [object, offsets] : places) {
      for (const auto& [covered, content] : objects_[object].cells) {
        if (covered.overlaps(offsets.covering(bytes))) merge_targets(value, content);
      }
    }
    return value;
  }

  void store(const Targets& places, std::uint64_t bytes, const Targets& value) {
    for (const auto& [object, offsets] : places) {
      if (object == null_object) continue;
      auto& cells = objects_[object].cells;
      const Interval covered = offsets.covering(bytes);
      const bool fits = cells.size() < max_cells || cells.contains(covered);
      changed_ |= merge_targets(cells[fits ? covered : Interval{}], value);
    }
  }

  // From a known offset, each cell keeps its place within the copy.
  void copy(const Targets& to, const Targets& from, std::uint64_t bytes) {
    for (const auto& [object, offsets] : from) {
      if (!offsets.is_exact()) {
        store(to, bytes, load({{object, offsets}}, bytes));
        continue;
      }
      const Interval source = offsets.covering(bytes);
      for (const auto& [covered, content] : std::map{objects_[object].cells}) {
        if (!covered.overlaps(source)) continue;
        const std::int64_t first = std::max(covered.first, source.first);
        const auto size = static_cast<std::uint64_t>(std::min(covered.last, source.last) - first);
        store(displaced(to, {first - source.first, first - source.first}), size + 1, content);
      }
    }
  }

  std::optional<std::int64_t> constant_offset(Id index, std::uint64_t stride) const {
    const auto bits = definitions_.constant(index);
    if (!bits) return std::nullopt;
    const std::int64_t count = sign_extend(*bits, definitions_.shape_of(index).bits);
    if (count < -max_offset / 2 || count > max_offset / 2) return std::nullopt;
    return std::clamp(count * static_cast<std::int64_t>(stride), -max_offset, max_offset);
  }

  Targets follow_chain(Targets base, const Instruction& chain) const {
    const bool has_element = chain.op == OpPtrAccessChain || chain.op == OpInBoundsPtrAccessChain;
    Id type = definitions_.pointee_of(chain[0]);
    for (std::size_t at = 1; at < chain.size(); ++at) {
      const bool is_element = has_element && at == 1;
      const Id whole = type;
      Interval step;
      if (!is_element && definitions_[whole].op == OpTypeStruct) {
        const std::uint64_t member = definitions_.required_constant(chain[at], "a member's index");
        type = definitions_.part_type(whole, member);
        step.first = step.last = static_cast<std::int64_t>(layouts_.at(whole).offsets[member]);
      } else {
        if (!is_element) type = definitions_.part_type(whole, 0);
        if (const auto offset = constant_offset(chain[at], bytes_of(type))) {
          step = {*offset, *offset};
        } else if (bytes_of(whole) > bytes_of(type) && !layouts_.at(type).holds_pointer) {
          // An index into an array of numbers leaves the pointers beside that array alone.
          step.last = static_cast<std::int64_t>(bytes_of(whole) - bytes_of(type));
        }
      }
      base = displaced(std::move(base), step);
    }
    return base;
  }

  std::size_t frame_for(const Function& function) {
    const auto [first, is_new] = first_frames_.try_emplace(function.id(), frames_.size());
    if (!is_new && traced_ > max_traced_instructions) return first->second;
    for (const Block& block : function.blocks) traced_ += block.code.size();
    frames_.push_back({{&function}});
    return frames_.size() - 1;
  }

  void call(Frame& caller, const Instruction& call, std::size_t depth) {
    if (depth == max_call_depth) refuse("generic pointers in calls that nest so deeply");
    const Function& function = *functions_.at(call[0]);
    const auto [index, is_new] = caller.context.callees.try_emplace(call.result);
    if (is_new) index->second = frame_for(function);
    Frame& callee = frames_[index->second];
    for (std::size_t at = 0; at < function.parameters.size(); ++at) {
      const Id parameter = function.parameters[at].result;
      Targets argument = targets(caller, call[at + 1]);
      if (is_by_value(parameter)) {
        copy(variable(callee, parameter), argument, bytes_of(definitions_.pointee_of(parameter)));
      } else {
        define(callee, parameter, std::move(argument));
      }
    }
    trace(callee, depth + 1);
    define(caller, call.result, targets(callee, function.id()));
  }

  // For an instruction that may do anything with its operands, and with what they point to.
  void escape(Frame& frame, const Instruction& instruction) {
    for_each_id(instruction, [&](Id id) {
      const Targets operand = targets(frame, id);
      if (!is_pointer(id)) return expose(operand);
      expose(load(operand, max_offset));
      store(operand, max_offset, only(unknown_data));
    });
    if (instruction.result != 0) define(frame, instruction.result, only(unknown_data));
  }

  void evaluate(Frame& frame, const Instruction& instruction, std::size_t depth) {
    const Id result = instruction.result;
    const auto operand = [&](std::size_t at) { return targets(frame, instruction[at]); };
    if (is_access_chain(instruction.op)) {
      return define(frame, result, follow_chain(operand(0), instruction));
    }
    switch (instruction.op) {
      case OpFunctionCall: return call(frame, instruction, depth);
      case OpReturnValue: return define(frame, frame.context.function->id(), operand(0));
      case OpVariable: {
        const bool is_global = instruction.as<StorageClass>(0) == StorageClass::CrossWorkgroup;
        if (is_global) define(frame, result, only(any_global));
        const Targets place = variable(frame, result);
        if (instruction.size() > 1) store(place, max_offset, operand(1));
        return;
      }
      case OpLoad: return define(frame, result, load(operand(0), bytes_of(instruction.type)));
      case OpStore:
        return store(operand(0), bytes_of(definitions_[instruction[1]].type), operand(1));
      case OpCopyMemory:
        return copy(operand(0), operand(1), bytes_of(definitions_.pointee_of(instruction[0])));
      case OpCopyMemorySized:
        return copy(operand(0), operand(1),
                    definitions_.constant(instruction[2]).value_or(max_offset));
      case OpSelect: define(frame, result, operand(1)); return define(frame, result, operand(2));
      case OpGenericCastToPtrExplicit: define(frame, result, only(null_object)); [[fallthrough]];
      case OpPhi:
      case OpCopyObject:
      case OpCopyLogical:
      case OpBitcast:
      case OpPtrCastToGeneric:
      case OpGenericCastToPtr:
      case OpConvertPtrToU:
      case OpConvertUToPtr:
      case OpConstantComposite:
      case OpSpecConstantComposite:
      case OpCompositeConstruct:
      case OpCompositeInsert:
      case OpCompositeExtract:
        return for_each_id(instruction, [&](Id id) { define(frame, result, targets(frame, id)); });
      case OpIAdd:
      case OpISub:
      case OpBitwiseAnd:
      case OpBitwiseOr:
        // A constant moves or aligns an address within its object.
        if (!definitions_.constant(instruction[1])) return escape(frame, instruction);
        return define(frame, result, displaced(operand(0), {}));
      case OpConstant:
      case OpConstantNull:
      case OpUndef: return;
      case OpPtrDiff:
      case OpSizeOf:
      case OpGenericPtrMemSemantics: return define(frame, result, only(unknown_data));
      default:
        if (!is_comparison_of_addresses(instruction.op)) escape(frame, instruction);
    }
  }

  void trace(Frame& frame, std::size_t depth) {
    if (std::exchange(frame.round, round_) == round_) return;
    const Function& function = *frame.context.function;
    for_each_instruction(function, [&](const Instruction& instruction) {
      at_instruction(module_, instruction, function.id(),
                     [&] { evaluate(frame, instruction, depth); });
    });
  }

  CallContext summarise(const Frame& frame) const {
    CallContext context = frame.context;
    const auto note = [&](Id id) {
      if (!is_pointer(id) || context.spaces.contains(id)) return;
      Spaces& spaces = context.spaces[id];
      for (const auto& target : targets(frame, id)) spaces |= objects_[target.first].space;
      // Null is a global pointer like any other.
      if ((spaces & in_global) != 0) spaces |= at_null;
    };
    note(context.function->id());
    for (const Instruction& parameter : context.function->parameters) note(parameter.result);
    for_each_instruction(*context.function, [&](const Instruction& instruction) {
      note(instruction.result);
      for_each_id(instruction, note);
    });
    return context;
  }

  const Module& module_;
  const Definitions& definitions_;
  std::unordered_map<Id, Layout> layouts_;
  std::unordered_map<Id, const Function*> functions_;
  Spaces may_be_constant_;
  std::vector<Object> objects_{{}, {at_null}, {in_private}, {in_local}, {in_constant}, {in_global}};
  Targets exposed_;
  Frame globals_;
  std::deque<Frame> frames_;
  std::unordered_map<Id, std::size_t> first_frames_;
  std::size_t traced_ = 0;
  std::size_t round_ = 0;
  bool changed_ = false;
};

}  // namespace

Spaces spaces_of(StorageClass storage) {
  switch (storage) {
    case StorageClass::CrossWorkgroup: return in_global;
    case StorageClass::UniformConstant: return in_constant;
    case StorageClass::Workgroup: return in_local;
    case StorageClass::Generic: return in_private | in_local | in_constant | in_global;
    default: return in_private;
  }
}

std::vector<CallContext> trace_pointers(const Module& module, const Definitions& definitions,
                                        const Function& kernel, Spaces may_be_constant) {
  return PointsTo{module, definitions, may_be_constant}.run(kernel);
}

}  // namespace weft::spirv
