#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "spirv/c_writer.hpp"

namespace weft::spirv {
namespace {

struct BuiltInRow {
  spv::BuiltIn built_in;
  // $ stands for the dimension.
  std::string_view expression;
  const char* feature = nullptr;
};

constexpr BuiltInRow built_ins[] = {
    {spv::BuiltIn::GlobalInvocationId, "get_global_id($)"},
    {spv::BuiltIn::LocalInvocationId, "get_local_id($)"},
    {spv::BuiltIn::WorkgroupId, "get_group_id($)"},
    {spv::BuiltIn::GlobalSize, "get_global_size($)"},
    {spv::BuiltIn::WorkgroupSize, "get_local_size($)"},
    // Groups are uniform in OpenCL C 1.2.
    {spv::BuiltIn::EnqueuedWorkgroupSize, "get_local_size($)"},
    {spv::BuiltIn::NumWorkgroups, "get_num_groups($)"},
    {spv::BuiltIn::GlobalOffset, "get_global_offset($)"},
    {spv::BuiltIn::WorkDim, "get_work_dim()"},
    {spv::BuiltIn::LocalInvocationIndex,
     "((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + "
     "get_local_id(0))"},
    {spv::BuiltIn::GlobalLinearId,
     "(((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) - "
     "get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0))"},
    {spv::BuiltIn::SubgroupSize, "get_sub_group_size()", "cl_khr_subgroups"},
    {spv::BuiltIn::SubgroupMaxSize, "get_max_sub_group_size()", "cl_khr_subgroups"},
    {spv::BuiltIn::NumSubgroups, "get_num_sub_groups()", "cl_khr_subgroups"},
    {spv::BuiltIn::NumEnqueuedSubgroups, "get_enqueued_num_sub_groups()", "cl_khr_subgroups"},
    {spv::BuiltIn::SubgroupId, "get_sub_group_id()", "cl_khr_subgroups"},
    {spv::BuiltIn::SubgroupLocalInvocationId, "get_sub_group_local_id()", "cl_khr_subgroups"},
};

// Constants may share parts, so a small module can describe a vast text.
constexpr std::size_t max_data_bytes = std::size_t{64} << 20;

bool is_composite_constant(Op op) {
  return op == OpConstantComposite || op == OpSpecConstantComposite || op == OpCompositeConstruct;
}

bool is_aggregate(const Instruction& type) {
  return type.op == OpTypeStruct || type.op == OpTypeArray;
}

std::string sampler_flags(const Instruction& sampler) {
  constexpr std::array addressing{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"};
  return fmt::format("CLK_ADDRESS_{} | CLK_NORMALIZED_COORDS_{} | CLK_FILTER_{}",
                     addressing.at(sampler[0]), sampler[1] != 0 ? "TRUE" : "FALSE",
                     sampler[2] != 0 ? "LINEAR" : "NEAREST");
}

// The bytes of an array of characters from `first` to its first zero, as a C literal.
std::string quoted_characters(const Definitions& definitions, const Instruction& array,
                              std::size_t first) {
  const Instruction& type = definitions[array.type];
  if (type.op != OpTypeArray || definitions.shape(type[0]).bits != 8) return {};
  if (array.op == OpConstantNull) return "\"\"";
  std::string text = "\"";
  for (std::size_t at = first; at < array.size(); ++at) {
    const auto byte = definitions.constant(array[at]);
    if (!byte) return {};
    if (*byte == 0) return text + '"';
    const auto character = static_cast<char>(*byte);
    if (character == '\n') {
      text += "\\n";
    } else if (*byte < ' ' || *byte > '~') {
      text += fmt::format("\\{:03o}", *byte);
    } else {
      // A question mark could start a trigraph.
      if (character == '"' || character == '\\' || character == '?') text += '\\';
      text += character;
    }
  }
  return {};
}

class GlobalWriter {
 public:
  explicit GlobalWriter(Writer& writer) : writer_{writer}, definitions_{writer.definitions} {
    for (const Function& function : writer.module.functions) {
      for_each_instruction(function, [&](const Instruction& user) {
        for_each_id(user, [&](Id id) {
          const Instruction* operand = definitions_.find(id);
          if (operand && is_composite_constant(operand->op)) used_as_values_.insert(id);
        });
      });
    }
  }

  std::string run() {
    for (const Instruction& global : writer_.module.globals) {
      if (global.type == 0) continue;
      if (is_undefined(global)) undefined_.insert(global.result);
      writer_.body.instruction = &global;
      at_instruction(writer_.module, global, 0, [&] {
        std::string value = value_of(global);
        if (!value.empty()) writer_.global_values[global.result] = std::move(value);
      });
    }
    return std::move(text_);
  }

 private:
  std::string claim_name(const Instruction& global) {
    return writer_.global_names.claim(writer_.module.name(global.result), global.result);
  }

  // Declares what needs a declaration. Empty for what may only be part of an initialiser.
  std::string value_of(const Instruction& global) {
    const Id id = global.result;
    const Shape shape = definitions_.shape(global.type);
    if (const auto bits = definitions_.constant(id)) return writer_.literal(shape, *bits);
    if (global.op == OpUndef && is_image_or_sampler(definitions_[global.type])) return {};
    if (global.op == OpConstantNull || global.op == OpUndef) return writer_.zero(global.type);
    if (global.op == OpVariable) return declare_variable(global);
    if (global.op == OpConstantSampler) {
      std::string name = claim_name(global);
      text_ += fmt::format("constant sampler_t {} = {};\n", name, sampler_flags(global));
      return name;
    }
    if (!is_composite_constant(global.op)) return constant_address(global);
    if (writer_.module.decoration(id, Decoration::BuiltIn)) refuse("a constant that is a built-in");
    if (shape.is_vector()) return vector_literal(global, shape);
    if (!used_as_values_.contains(id) || global.op == OpCompositeConstruct) return {};
    std::string name = claim_name(global);
    text_ += fmt::format("constant {} {} = ", writer_.types.name(global.type), name);
    write_initialiser(id);
    text_ += ";\n";
    return name;
  }

  std::string vector_literal(const Instruction& vector, Shape shape) const {
    const bool is_splat = std::ranges::count(vector.operands, Operand{vector[0]}) == shape.lanes;
    const std::span lanes = std::span{vector.operands}.first(is_splat ? 1 : vector.size());
    const std::string list = base::join(lanes, ", ", [&](Operand lane) {
      return (shape.kind == Shape::Kind::boolean ? "-(int)" : "") + writer_.value(lane.word);
    });
    return fmt::format("({})({})", writer_.types.name(shape), list);
  }

  // Its generic form is the same as its own.
  bool casts_global_pointer(const Instruction& cast) const {
    return (cast.op == OpPtrCastToGeneric || cast.op == OpGenericCastToPtr) &&
           address_space(definitions_.storage_of(cast[0])) == "global" &&
           address_space(definitions_.storage_of(cast.result)) == "global";
  }

  std::string constant_address(const Instruction& operation) const {
    constexpr std::size_t max_length = 4096;
    std::string address;
    if (is_access_chain(operation.op)) {
      address = address_of(writer_, operation);
    } else if (definitions_[operation.type].op == OpTypePointer &&
               (operation.op == OpBitcast || operation.op == OpConvertUToPtr ||
                casts_global_pointer(operation))) {
      address =
          fmt::format("({}){}", writer_.types.name(operation.type), writer_.value(operation[0]));
    }
    if (address.empty() || address.size() > max_length) refuse("this operation in constant data");
    return address;
  }

  // llvm-spirv writes an undefined struct as a constant of undefined members.
  bool is_undefined(const Instruction& global) const {
    if (!is_composite_constant(global.op)) return global.op == OpUndef;
    for (std::size_t index = 0; index < global.size(); ++index) {
      if (!undefined_.contains(global[index])) return false;
    }
    return true;
  }

  bool is_imported(Id id) const {
    const Instruction* linkage = writer_.module.decoration(id, Decoration::LinkageAttributes);
    return linkage &&
           linkage->as<spv::LinkageType>(linkage->size() - 1) == spv::LinkageType::Import;
  }

  std::string declare_variable(const Instruction& variable) {
    const auto storage = variable.as<StorageClass>(0);
    if (storage == StorageClass::Input) return {};
    const std::string name = claim_name(variable);
    if (storage == StorageClass::Workgroup) {
      if (variable.size() > 1 && !undefined_.contains(variable[1])) {
        refuse("a local variable with an initial value");
      }
      return '&' + name;
    }
    if (storage == StorageClass::CrossWorkgroup) {
      writer_.require("__opencl_c_program_scope_global_variables");
    } else if (storage != StorageClass::UniformConstant) {
      refuse("a private variable at program scope");
    }
    text_ += declarator(writer_, variable, name);
    if (variable.size() > 1) {
      text_ += " = ";
      write_initialiser(variable[1]);
    } else if (storage == StorageClass::UniformConstant || is_imported(variable.result)) {
      fail("the variable '{}' is used, but not defined", writer_.module.name(variable.result));
    }
    text_ += ";\n";
    return '&' + name;
  }

  // The parser has bounded the nesting.
  void write_initialiser(Id id) {
    if (text_.size() > max_data_bytes) {
      refuse(fmt::format("over {} of constant data", base::format_bytes(max_data_bytes)));
    }
    const Instruction& constant = definitions_[id];
    const Instruction& type = definitions_[constant.type];
    if (!is_aggregate(type)) {
      const auto bits = definitions_.constant(id);
      const bool is_narrow = bits && type.op == OpTypeInt && type[0] < 32;
      text_ += is_narrow ? std::to_string(*bits) : writer_.value(id);
      return;
    }
    if (!is_composite_constant(constant.op)) {
      text_ += "{}";
      return;
    }
    constexpr std::size_t parts_per_line = 8;
    text_ += type.op == OpTypeArray ? "{{" : "{";
    for (std::size_t index = 0; index < constant.size(); ++index) {
      if (index != 0) text_ += index % parts_per_line == 0 ? ",\n    " : ", ";
      write_initialiser(constant[index]);
    }
    text_ += type.op == OpTypeArray ? "}}" : "}";
  }

  Writer& writer_;
  const Definitions& definitions_;
  std::unordered_set<Id> used_as_values_;
  std::unordered_set<Id> undefined_;
  std::string text_;
};

}  // namespace

std::string write_globals(Writer& writer) {
  return GlobalWriter{writer}.run();
}

std::string built_in_value(Writer& writer, Id variable, std::string_view lane) {
  const Instruction& definition = writer.definitions[variable];
  if (definition.op != OpVariable || definition.as<StorageClass>(0) != StorageClass::Input)
    return {};
  const auto built_in = writer.module.decoration_value(variable, Decoration::BuiltIn);
  const auto* row = std::ranges::find(built_ins, static_cast<spv::BuiltIn>(built_in.value_or(0)),
                                      &BuiltInRow::built_in);
  if (row == std::end(built_ins)) {
    refuse(fmt::format("the built-in variable '{}'", writer.module.name(variable)));
  }
  if (row->feature) writer.require(row->feature);
  const Shape shape = writer.definitions.shape(writer.definitions.pointee_of(variable));
  const std::size_t dimension = row->expression.find('$');
  if (shape.kind != Shape::Kind::integer ||
      shape.lanes != (dimension == std::string_view::npos ? 1 : 3)) {
    fail("the built-in variable %{} has the wrong type", variable);
  }
  const auto call = [&](std::string_view index) {
    std::string text{row->expression};
    return shape.is_vector() ? text.replace(dimension, 1, index) : text;
  };
  if (!lane.empty()) return call(lane);
  const std::string type = writer.types.name(shape);
  return shape.is_vector() ? fmt::format("({})({}, {}, {})", type, call("0"), call("1"), call("2"))
                           : fmt::format("({}){}", type, call(""));
}

std::string string_literal(const Writer& writer, Id pointer) {
  constexpr unsigned max_steps = 8;
  const Definitions& definitions = writer.definitions;
  std::uint64_t first = 0;
  for (unsigned step = 0; step < max_steps; ++step) {
    const Instruction& source = definitions[pointer];
    if (source.op == OpVariable) {
      if (source.as<StorageClass>(0) != StorageClass::UniformConstant || source.size() < 2) break;
      return quoted_characters(definitions, definitions[source[1]], first);
    }
    if (is_access_chain(source.op)) {
      // Only the last index may move, and only by characters.
      for (std::size_t at = 1; at < source.size(); ++at) {
        const auto index = definitions.constant(source[at]);
        const bool may_move =
            at + 1 == source.size() && definitions.shape(definitions.pointee_of(pointer)).bits == 8;
        if (!index || (*index != 0 && !may_move)) return {};
        first += *index;
      }
    } else if (source.op != OpBitcast && source.op != OpCopyObject) {
      break;
    }
    pointer = source[0];
  }
  return {};
}

}  // namespace weft::spirv
