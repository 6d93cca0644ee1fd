#include "spirv/c_types.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace weft::spirv {
namespace {

constexpr std::array moving_ops{OpLoad,
                                OpStore,
                                OpPhi,
                                OpSelect,
                                OpBitcast,
                                OpFConvert,
                                OpCopyObject,
                                OpCopyLogical,
                                OpUndef,
                                OpVariable,
                                OpFunctionCall,
                                OpReturnValue,
                                OpCompositeConstruct,
                                OpCompositeExtract,
                                OpCompositeInsert,
                                OpVectorShuffle,
                                OpVectorExtractDynamic,
                                OpVectorInsertDynamic};

bool has_half_arithmetic(const Module& module, const Definitions& definitions) {
  const auto is_half = [&](Id type) { return definitions.shape(type).is_half(); };
  if (std::ranges::none_of(module.globals, is_half, &Instruction::result)) return false;
  bool found = false;
  for (const Function& function : module.functions) {
    for_each_instruction(function, [&](const Instruction& instruction) {
      if (std::ranges::find(moving_ops, instruction.op) != moving_ops.end()) return;
      found |= is_half(instruction.type);
      for_each_id(instruction, [&](Id id) {
        if (const Instruction* operand = definitions.find(id)) found |= is_half(operand->type);
      });
    });
  }
  return found;
}

std::string with_lanes(std::string_view scalar, unsigned lanes) {
  return lanes == 1 ? std::string{scalar} : std::string{scalar} + std::to_string(lanes);
}

std::string_view without_tag(std::string_view name) {
  for (const std::string_view tag : {"struct.", "union.", "class."}) {
    if (name.starts_with(tag)) return name.substr(tag.size());
  }
  return name;
}

}  // namespace

std::string_view address_space(StorageClass storage) {
  switch (storage) {
    // A pointer that is still generic is only kept, moved and compared, so only its size matters.
    case StorageClass::Generic:
    case StorageClass::CrossWorkgroup: return "global";
    case StorageClass::UniformConstant: return "constant";
    case StorageClass::Workgroup: return "local";
    case StorageClass::Input:
    case StorageClass::Function: return "private";
    default: refuse(fmt::format("storage class {}", static_cast<unsigned>(storage)));
  }
}

std::string image_type_name(const Instruction& image) {
  const auto dimensions = image.as<spv::Dim>(1);
  if (dimensions == spv::Dim::Buffer) return "image1d_buffer_t";
  if (dimensions > spv::Dim::Dim3D) fail("an OpenCL image has one to three dimensions");
  return fmt::format("image{}d{}{}{}_t", image[1] + 1, image[3] != 0 ? "_array" : "",
                     image[4] != 0 ? "_msaa" : "", image[2] == 1 ? "_depth" : "");
}

spv::AccessQualifier image_access(const Instruction& image) {
  return image.size() > 7 ? image.as<spv::AccessQualifier>(7) : spv::AccessQualifier::ReadOnly;
}

CTypes::CTypes(const Module& module, const Definitions& definitions, NameScope& names)
    : module_{module},
      definitions_{definitions},
      layouts_{lay_out_types(module, definitions)},
      computes_halves_{has_half_arithmetic(module, definitions)} {
  // All names come first, because a struct may hold a pointer type that is declared after it.
  for (const Instruction& type : module.globals) {
    if (type.type != 0 || type.result == 0) continue;
    at_instruction(module, type, 0, [&] { name_type(type, names); });
  }
  for (const Instruction& type : module.globals) {
    if (type.op != OpTypeStruct && type.op != OpTypeArray) continue;
    at_instruction(module, type, 0, [&] { define_aggregate(type); });
  }
}

void CTypes::name_type(const Instruction& type, NameScope& names) {
  Entry named;
  const Shape shape = definitions_.shape(type.result);
  const auto declare_struct = [&](const std::string& wanted) {
    named.name = names.claim(wanted, type.result);
    if (!named.holds_events) declarations_ += fmt::format("typedef struct {0} {0};\n", named.name);
  };
  switch (type.op) {
    case OpTypeVoid: named.name = "void"; break;
    case OpTypeBool:
    case OpTypeVector: named.name = name(shape); break;
    case OpTypeInt:
    case OpTypeFloat: {
      named.name = name(shape);
      named.memory_name = fmt::format("{}{}", type.op == OpTypeInt ? 'u' : 'f', shape.bits);
      declarations_ +=
          fmt::format("typedef {} __attribute__((may_alias)) {};\n", named.name, named.memory_name);
      break;
    }
    case OpTypePointer:
      if (is_image_or_sampler(definitions_[type[1]])) refuse("a pointer to an image or a sampler");
      named.name = pointer_to(type[1], type.as<StorageClass>(0));
      break;
    case OpTypeArray: {
      if (is_image_or_sampler(definitions_[type[0]])) refuse("an array of images or samplers");
      named.holds_events = entry(type[0]).holds_events;
      const bool is_pointer = definitions_[type[0]].op == OpTypePointer;
      declare_struct(fmt::format("{}_x{}", is_pointer ? "pointer" : memory_name(type[0]),
                                 definitions_.required_constant(type[1], "an array length")));
      break;
    }
    case OpTypeStruct:
    case OpTypeOpaque: {
      const std::string wanted = type.op == OpTypeOpaque ? type.text(0) : module_.name(type.result);
      declare_struct(wanted.empty() ? fmt::format("struct{}", type.result)
                                    : std::string{without_tag(wanted)});
      break;
    }
    case OpTypeImage: {
      constexpr std::array qualifiers{"read_only ", "write_only ", "read_write "};
      named.name =
          qualifiers.at(static_cast<std::size_t>(image_access(type))) + image_type_name(type);
      break;
    }
    case OpTypeSampler: named.name = "sampler_t"; break;
    case OpTypeEvent: named = {.name = "event_t", .holds_events = true}; break;
    // A sampled image is only ever taken apart again, and a function's type is never written.
    case OpTypeSampledImage:
    case OpTypeFunction: return;
    default: refuse("this type");
  }
  if (named.memory_name.empty()) named.memory_name = named.name;
  entries_[type.result] = std::move(named);
}

void CTypes::define_aggregate(const Instruction& type) {
  Entry& aggregate = entries_[type.result];
  if (type.op == OpTypeArray) {
    const std::string& element = memory_name(type[0]);
    const std::uint64_t length = definitions_.required_constant(type[1], "an array length");
    declarations_ +=
        aggregate.holds_events
            ? fmt::format("typedef {} {}[{}];\n", element, aggregate.name, length)
            : fmt::format("struct {} {{ {} e[{}]; }};\n", aggregate.name, element, length);
    return;
  }
  const bool packed = module_.decoration(type.result, Decoration::CPacked) != nullptr;
  declarations_ +=
      fmt::format("struct {}{} {{\n", packed ? "__attribute__((packed)) " : "", aggregate.name);
  NameScope members;
  for (std::uint32_t index = 0; index < type.size(); ++index) {
    if (entry(type[index]).holds_events) refuse("a struct that holds an event");
    if (is_image_or_sampler(definitions_[type[index]]))
      refuse("a struct that holds an image or a sampler");
    const auto wanted = module_.member_names.find({type.result, index});
    aggregate.members.push_back(members.claim(
        wanted != module_.member_names.end() ? wanted->second : fmt::format("m{}", index), index));
    declarations_ += fmt::format("  {} {};\n", memory_name(type[index]), aggregate.members.back());
  }
  declarations_ += "};\n";
}

const CTypes::Entry& CTypes::entry(Id type) const {
  const auto found = entries_.find(type);
  if (found == entries_.end()) refuse(fmt::format("this use of the type %{}", type));
  return found->second;
}

const Layout& CTypes::layout(Id type) const {
  const auto found = layouts_.find(type);
  if (found == layouts_.end()) fail("%{} is not a type", type);
  return found->second;
}

std::string CTypes::signed_name(Shape shape) const {
  constexpr std::array names{"char", "short", "int", "long"};
  const auto rank = static_cast<std::size_t>(std::countr_zero(shape.held_bits() / 8));
  return with_lanes(names[rank], shape.lanes);
}

std::string CTypes::name(Shape shape) const {
  if (shape.lanes > 4 && shape.lanes != 8 && shape.lanes != 16) {
    refuse(fmt::format("a vector of {} lanes", shape.lanes));
  }
  switch (shape.kind) {
    case Shape::Kind::boolean: return shape.is_vector() ? with_lanes("int", shape.lanes) : "bool";
    case Shape::Kind::integer: return 'u' + signed_name(shape);
    case Shape::Kind::real:
      if (shape.is_half()) return with_lanes(computes_halves_ ? "half" : "ushort", shape.lanes);
      return with_lanes(shape.bits == 32 ? "float" : "double", shape.lanes);
    default: fail("an operand is neither a number nor a vector of numbers");
  }
}

std::string CTypes::pointer_to(Id type, StorageClass storage) const {
  const bool is_pointer = definitions_[type].op == OpTypePointer;
  return is_pointer ? fmt::format("{} {}*", memory_name(type), address_space(storage))
                    : fmt::format("{} {}*", address_space(storage), memory_name(type));
}

std::string CTypes::member(Id struct_type, std::uint64_t index) const {
  const std::vector<std::string>& members = entry(struct_type).members;
  if (index >= members.size()) fail("the struct %{} has no member {}", struct_type, index);
  return '.' + members[index];
}

std::string CTypes::element(Id array_type, std::string_view index) const {
  return fmt::format("{}[{}]", entry(array_type).holds_events ? "" : ".e", index);
}

}  // namespace weft::spirv
