#include <algorithm>

#include "base/text.hpp"
#include "spirv/c_writer.hpp"

namespace weft::spirv {
namespace {

// C's own least limit is 127; no real kernel comes near this.
constexpr std::size_t max_local_variables = 1024;

bool is_by_value(const Writer& writer, const Instruction& parameter) {
  return writer.definitions[parameter.type].op == OpTypePointer &&
         writer.module.has_attribute(parameter.result, spv::FunctionParameterAttribute::ByVal);
}

void write_call(Writer& writer, const Instruction& call) {
  const Function& callee = *writer.functions.at(call[0]);
  std::vector<std::string> arguments;
  for (const Instruction& parameter : callee.parameters) {
    const Id argument = call[arguments.size() + 1];
    arguments.push_back(is_by_value(writer, parameter) ? writer.pointee(argument)
                                                       : writer.value(argument));
  }
  for (const Id variable : writer.local_variables[callee.id()])
    arguments.push_back(writer.value(variable));
  writer.assign(call,
                fmt::format("{}({})", writer.value(callee.id()), base::join(arguments, ", ")));
}

std::string kernel_attributes(Writer& writer, const EntryPoint& entry) {
  std::string text;
  if (const auto size = group_size(entry, writer.definitions)) {
    text += fmt::format("__attribute__((reqd_work_group_size({}, {}, {})))\n", (*size)[0],
                        (*size)[1], (*size)[2]);
  }
  for (const Instruction& mode : entry.modes) {
    writer.body.instruction = &mode;
    switch (mode.as<spv::ExecutionMode>(1)) {
      case spv::ExecutionMode::LocalSizeHint:
        text += fmt::format("__attribute__((work_group_size_hint({}, {}, {})))\n", mode[2], mode[3],
                            mode[4]);
        break;
      case spv::ExecutionMode::SubgroupSize:
        writer.require("cl_intel_required_subgroup_size");
        text += fmt::format("__attribute__((intel_reqd_sub_group_size({})))\n", mode[2]);
        break;
      case spv::ExecutionMode::LocalSize:
      case spv::ExecutionMode::LocalSizeId:
      case spv::ExecutionMode::LocalSizeHintId:
      case spv::ExecutionMode::VecTypeHint:
      case spv::ExecutionMode::ContractionOff: break;
      default:
        at_instruction(writer.module, mode, 0, [&] {
          refuse(fmt::format("execution mode {} of the kernel '{}'", mode[1], entry.name));
        });
    }
  }
  return text;
}

class FunctionWriter {
 public:
  FunctionWriter(Writer& writer, const Function& function, const EntryPoint* entry)
      : writer_{writer}, function_{function}, entry_{entry}, names_{&writer.global_names} {}

  std::string run() {
    std::string head = entry_ ? kernel_attributes(writer_, *entry_) + "kernel " : "";
    if (!entry_ &&
        (function_.head[0] & static_cast<unsigned>(spv::FunctionControlMask::Inline)) != 0) {
      head += "__attribute__((always_inline)) ";
    }
    writer_.body.indent = 1;
    for (const Instruction& parameter : function_.parameters)
      within(parameter, &FunctionWriter::add_parameter);
    for_each_instruction(function_, [&](const Instruction& instruction) {
      within(instruction, &FunctionWriter::add_instruction);
    });
    add_local_variables();
    write_blocks(writer_, function_);

    // An optimiser may move a local variable's address into a static function that always gets it,
    // and not every driver finds the variable there.
    if (!entry_ && !takes_local_memory()) head.insert(0, "static ");

    head += fmt::format("{} {}(", writer_.types.name(function_.head.type),
                        writer_.value(function_.id()));
    std::string list = parameters_.empty() ? "void" : base::join(parameters_, ", ");
    if (list.size() > 72) list = "\n    " + base::join(parameters_, ",\n    ");
    return head + list + ") {\n" + writer_.body.text + "}\n";
  }

 private:
  void within(const Instruction& instruction, void (FunctionWriter::*add)(const Instruction&)) {
    writer_.body.instruction = &instruction;
    at_instruction(writer_.module, instruction, function_.id(), [&] { (this->*add)(instruction); });
  }

  bool takes_local_memory() const {
    return !writer_.local_variables[function_.id()].empty() ||
           std::ranges::any_of(function_.parameters, [&](const Instruction& parameter) {
             const Instruction& type = writer_.definitions[parameter.type];
             return type.op == OpTypePointer && type.as<StorageClass>(0) == StorageClass::Workgroup;
           });
  }

  std::string claim_name(Id id) { return names_.claim(writer_.module.name(id), id); }

  void add_parameter(const Instruction& parameter) {
    const Id id = parameter.result;
    std::string name = claim_name(id);
    if (entry_ && add_disguised_parameter(parameter, name)) return;
    if (!is_by_value(writer_, parameter)) {
      const bool is_restrict =
          writer_.definitions[parameter.type].op == OpTypePointer &&
          (writer_.module.has_attribute(id, spv::FunctionParameterAttribute::NoAlias) ||
           writer_.module.decoration(id, Decoration::Restrict) != nullptr);
      parameters_.push_back(fmt::format("{} {}{}", writer_.types.name(parameter.type),
                                        is_restrict ? "restrict " : "", name));
      writer_.body.values[id] = name;
      return;
    }
    const Id type = writer_.definitions.pointee_of(id);
    parameters_.push_back(writer_.types.name(type) + ' ' + name);
    // The source's struct may have been more aligned than its members show.
    if (writer_.module.decoration_value(id, Decoration::Alignment) >
        writer_.types.layout(type).alignment) {
      const std::string copy = names_.claim(name + "_aligned", id);
      writer_.line(fmt::format("{} = {};", declarator(writer_, parameter, copy), name));
      name = copy;
    }
    writer_.body.values[id] = '&' + name;
  }

  // A kernel of OpenCL C 1.2 takes no bool, no pointer to a pointer, and no struct that holds
  // either. It takes the same bytes as another type, and converts them. False if there is no need.
  bool add_disguised_parameter(const Instruction& parameter, const std::string& name) {
    const Definitions& definitions = writer_.definitions;
    const Id id = parameter.result;
    const bool by_value = is_by_value(writer_, parameter);
    const Id type = by_value ? definitions.pointee_of(id) : parameter.type;
    const std::string disguise = disguise_for(type);
    if (disguise.empty()) return false;
    parameters_.push_back(disguise + ' ' + name);
    const std::string& real = writer_.types.name(type);
    const std::string value = names_.claim(name + "_value", id);
    const Shape shape = definitions.shape(type);
    std::string converted = fmt::format("({}){}", real, name);
    if (shape.is_odd()) converted += " & " + writer_.literal(shape, low_bits(shape.bits));
    if (shape.kind == Shape::Kind::other) {
      converted =
          fmt::format("((union {{ {} bytes; {} value; }}){{{}}}).value", disguise, real, name);
    }
    writer_.line(fmt::format("{} = {};",
                             by_value ? declarator(writer_, parameter, value) : real + ' ' + value,
                             converted));
    writer_.body.values[id] = by_value ? '&' + value : value;
    return true;
  }

  std::string disguise_for(Id type) {
    const Instruction& definition = writer_.definitions[type];
    const Shape shape = writer_.definitions.shape(type);
    const Layout& layout = writer_.types.layout(type);
    if (is_image_or_sampler(definition)) return {};
    if (layout.bytes == 0) refuse("a kernel's parameter that is empty or opaque");
    if (definition.op == OpTypePointer) {
      const auto storage = definition.as<StorageClass>(0);
      if (address_space(storage) == "private")
        refuse("a kernel's parameter that is a private pointer");
      // NVIDIA aligns a local argument only for its type, and Clang's back end makes any a byte.
      const Layout& pointee = writer_.types.layout(definition[1]);
      if (storage == StorageClass::Workgroup && (pointee.alignment <= 1 || pointee.holds_pointer))
        return "local uint4*";
      if (!pointee.holds_pointer) return {};
      return fmt::format("{} void*", address_space(storage));
    }
    if (shape.kind == Shape::Kind::boolean) {
      if (shape.is_vector()) refuse("a kernel's parameter that is a vector of bools");
      return "uchar";
    }
    if (shape.is_odd()) return writer_.types.name(type);
    if (shape.kind != Shape::Kind::other || (!layout.holds_pointer && !layout.holds_bool))
      return {};
    if (layout.holds_pointer) writer_.require(address_feature(writer_.module.address_bits));
    return bytes_type(writer_, layout.bytes, layout.alignment);
  }

  void add_instruction(const Instruction& instruction) {
    if (instruction.op == OpVariable) {
      const std::string name = claim_name(instruction.result);
      writer_.line(declarator(writer_, instruction, name) + ';');
      writer_.body.values[instruction.result] = '&' + name;
    } else if (instruction.result != 0 && !writer_.body.values.contains(instruction.result)) {
      writer_.body.values[instruction.result] = claim_name(instruction.result);
      if (is_choice(writer_, instruction)) declare_choice(writer_, instruction);
    }
    std::set<Id>& locals = writer_.local_variables[function_.id()];
    if (instruction.op == OpFunctionCall) {
      const std::set<Id>& inherited = writer_.local_variables[instruction[0]];
      locals.insert(inherited.begin(), inherited.end());
    }
    for_each_id(instruction, [&](Id id) {
      const Instruction* variable = writer_.definitions.find(id);
      if (!variable || variable->op != OpVariable) return;
      const auto storage = variable->as<StorageClass>(0);
      if (storage == StorageClass::Workgroup) locals.insert(id);
      if (storage == StorageClass::Input && instruction.op != OpLoad) copy_built_in(*variable);
    });
    if (locals.size() > max_local_variables) refuse("so many local variables");
  }

  // A built-in has no address in C, so a pointer to it is one to a copy.
  void copy_built_in(const Instruction& variable) {
    if (writer_.body.values.contains(variable.result)) return;
    const std::string name = claim_name(variable.result);
    writer_.line(fmt::format("{} = {};", declarator(writer_, variable, name),
                             built_in_value(writer_, variable.result)));
    writer_.body.values[variable.result] = '&' + name;
  }

  void add_local_variables() {
    for (const Id id : writer_.local_variables[function_.id()]) {
      const Instruction& variable = writer_.definitions[id];
      const std::string name = writer_.pointee(id);
      if (entry_) {
        writer_.line(declarator(writer_, variable, name) + ';');
      } else {
        parameters_.push_back(writer_.types.name(variable.type) + ' ' + name);
        writer_.body.values[id] = name;
      }
    }
  }

  Writer& writer_;
  const Function& function_;
  const EntryPoint* entry_;
  NameScope names_;
  std::vector<std::string> parameters_;
};

}  // namespace

void write_instruction(Writer& writer, const Instruction& instruction) {
  if (instruction.op == OpFunctionCall) return write_call(writer, instruction);
  for (const auto family :
       {write_memory_access, write_composite, write_conversion, write_library_call,
        write_arithmetic, write_image_access, write_atomic, write_group_operation}) {
    if (family(writer, instruction)) return;
  }
  refuse(opcode_name(instruction.op));
}

std::string write_function(Writer& writer, const Function& function, const EntryPoint* entry) {
  writer.definitions.enter(function);
  return FunctionWriter{writer, function, entry}.run();
}

}  // namespace weft::spirv
