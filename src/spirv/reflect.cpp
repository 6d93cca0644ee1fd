#include <algorithm>
#include <array>
#include <unordered_set>

#include "spirv/analysis.hpp"
#include "spirv/c_types.hpp"
#include "spirv/opencl_std.hpp"

namespace weft::spirv {
namespace {

using Attribute = spv::FunctionParameterAttribute;

// On request, llvm-spirv keeps what the source said of the parameters in strings, such as
// "kernel_arg_type.NAME.uint*,float,". This gives their items, by all that stands before them.
std::unordered_map<std::string, std::vector<std::string_view>> source_lists(const Module& module) {
  std::unordered_map<std::string, std::vector<std::string_view>> lists;
  for (const auto& [id, string] : module.strings) {
    const std::size_t dot = string.rfind('.');
    if (!string.starts_with("kernel_arg_") || dot == std::string::npos) continue;
    std::vector<std::string_view>& items = lists[string.substr(0, dot)];
    for (std::size_t first = dot + 1, end = 0; (end = string.find(',', first)) != std::string::npos;
         first = end + 1) {
      items.push_back(std::string_view{string}.substr(first, end - first));
    }
  }
  return lists;
}

class Reflector {
 public:
  explicit Reflector(const Module& module)
      : module_{module}, definitions_{module}, layouts_{lay_out_types(module, definitions_)} {
    if (!module.from_back_end) return;
    const auto functions = functions_by_id(module);
    for (const Function& function : module.functions) {
      for_each_instruction(function, [&](const Instruction& user) { note_flows(user, functions); });
    }
  }

  Parameter parameter(const Instruction& declaration, std::string_view source_type,
                      std::string_view qualifiers) const {
    const Id id = declaration.result;
    Parameter parameter{module_.name(id)};
    const Instruction& type = definitions_[declaration.type];
    if (type.op == OpTypeImage) {
      parameter.kind = Parameter::Kind::image;
      parameter.type_name = image_type_name(type);
      parameter.read_only = image_access(type) == spv::AccessQualifier::ReadOnly;
    } else if (type.op == OpTypeSampler) {
      parameter.kind = Parameter::Kind::sampler;
      parameter.type_name = "sampler_t";
    } else if (type.op != OpTypePointer || module_.has_attribute(id, Attribute::ByVal)) {
      set_type(parameter, type.op == OpTypePointer ? type[1] : type.result, source_type);
      if (parameter.type.bytes == 0) fail("a kernel cannot take {}", opcode_name(type.op));
    } else {
      parameter.kind = pointer_kind(type.as<StorageClass>(0));
      parameter.read_only = parameter.kind == Parameter::Kind::constant ||
                            qualifiers.find("const") != std::string_view::npos ||
                            module_.has_attribute(id, Attribute::NoWrite) ||
                            module_.has_attribute(id, Attribute::NoReadWrite);
      set_pointee(parameter, declaration, source_type.substr(0, source_type.rfind('*')));
      parameter.type_name += '*';
    }
    return parameter;
  }

  std::optional<Extent> required_block(const EntryPoint& entry) const {
    const auto sizes = group_size(entry, definitions_);
    if (!sizes) return std::nullopt;
    return Extent{(*sizes)[0], (*sizes)[1], (*sizes)[2]};
  }

 private:
  static Parameter::Kind pointer_kind(StorageClass storage) {
    if (storage == StorageClass::CrossWorkgroup) return Parameter::Kind::global;
    if (storage == StorageClass::UniformConstant) return Parameter::Kind::constant;
    if (storage == StorageClass::Workgroup) return Parameter::Kind::local;
    fail("a kernel's pointer must be to global, constant or local memory");
  }

  // What the source said outranks a compiler's guess, and a guess does not refuse an argument.
  void set_pointee(Parameter& parameter, const Instruction& pointer,
                   std::string_view source_type) const {
    if (const auto declared = parse_type(source_type)) {
      parameter.type = *declared;
      parameter.type_name = source_type;
    } else if (module_.from_back_end) {
      set_type(parameter, accessed_type(pointer.result), {});
      parameter.type_name = "probably " + weft::to_string(parameter.type);
    } else {
      set_type(parameter, definitions_.pointee_of(pointer.result), source_type);
    }
  }

  // LLVM's back end takes a pointer that is only passed on for one to bytes. Its first cast to
  // anything else tells more.
  Id accessed_type(Id parameter) const {
    std::vector<Id> aliases{parameter};
    std::unordered_set<Id> seen{parameter};
    for (std::size_t next = 0; next < aliases.size(); ++next) {
      const Instruction& type = definitions_.type_of(aliases[next]);
      if (type.op != OpTypePointer) continue;
      const bool is_slot = definitions_[type[1]].op == OpTypePointer;
      if (!is_slot && layouts_.at(type[1]).bytes > 1) return type[1];
      const auto [first, last] = flows_.equal_range(aliases[next]);
      for (auto flow = first; flow != last; ++flow) {
        if (seen.insert(flow->second).second) aliases.push_back(flow->second);
      }
    }
    return definitions_.pointee_of(parameter);
  }

  void note_flows(const Instruction& user,
                  const std::unordered_map<Id, const Function*>& functions) {
    if (user.op == OpFunctionCall) {
      const std::vector<Instruction>& parameters = functions.at(user[0])->parameters;
      for (std::size_t at = 0; at < parameters.size(); ++at) {
        flows_.emplace(user[at + 1], parameters[at].result);
      }
    } else if (user.op == OpStore) {
      const Instruction& slot = definitions_[user[0]];
      const Id variable = slot.op == OpBitcast ? slot[0] : slot.result;
      if (definitions_[variable].op == OpVariable) flows_.emplace(user[1], variable);
    } else if (user.op == OpLoad || user.op == OpBitcast || user.op == OpPtrCastToGeneric ||
               is_access_chain(user.op)) {
      flows_.emplace(user[0], user.result);
    }
  }

  void set_type(Parameter& parameter, Id type, std::string_view source_type) const {
    const Shape shape = definitions_.shape(type);
    const auto bytes = static_cast<std::uint32_t>(layouts_.at(type).bytes);
    const auto scalar =
        parse_scalar(fmt::format("{}{}", shape.kind == Shape::Kind::real ? 'f' : 'i', shape.bits));
    parameter.type = shape.kind == Shape::Kind::boolean && !shape.is_vector() ? Type::of(Scalar::u8)
                     : scalar ? Type::of(*scalar, shape.lanes)
                              : Type{.bytes = bytes};
    const auto declared = parse_type(source_type);
    if (scalar && declared && declared->bytes == bytes) {
      parameter.type = *declared;
      parameter.type_name = source_type;
    } else if (scalar && is_integer(*scalar)) {
      parameter.type_name = "signless " + weft::to_string(parameter.type);
      if (*scalar == Scalar::i8) parameter.type.scalar = Scalar::u8;
    } else {
      parameter.type_name = source_type.empty() ? weft::to_string(parameter.type) : source_type;
    }
  }

  const Module& module_;
  Definitions definitions_;
  std::unordered_map<Id, Layout> layouts_;
  // From a pointer to the values and variables that get it.
  std::multimap<Id, Id> flows_;
};

}  // namespace

std::optional<std::array<std::uint64_t, 3>> group_size(const EntryPoint& entry,
                                                       const Definitions& definitions) {
  if (const Instruction* mode = entry.mode(spv::ExecutionMode::LocalSize)) {
    return {{(*mode)[2], (*mode)[3], (*mode)[4]}};
  }
  const Instruction* mode = entry.mode(spv::ExecutionMode::LocalSizeId);
  if (!mode) return std::nullopt;
  const auto size = [&](std::size_t at) {
    return definitions.required_constant((*mode)[at], "a group size");
  };
  return {{size(2), size(3), size(4)}};
}

std::vector<Signature> signatures(const Module& module) {
  const Reflector reflector{module};
  auto lists = source_lists(module);
  const auto functions = functions_by_id(module);
  std::vector<Signature> kernels;
  for (const EntryPoint& entry : module.entry_points) {
    const Function& function = *functions.at(entry.function);
    const auto item = [&](const char* list, std::size_t index) {
      const std::vector<std::string_view>& items = lists[list + entry.name];
      return items.size() == function.parameters.size() ? items[index] : std::string_view{};
    };
    Signature& kernel = kernels.emplace_back(Signature{entry.name});
    for (const Instruction& parameter : function.parameters) {
      at_instruction(module, parameter, function.id(), [&] {
        const std::size_t index = kernel.parameters.size();
        kernel.parameters.push_back(reflector.parameter(parameter, item("kernel_arg_type.", index),
                                                        item("kernel_arg_type_qual.", index)));
      });
    }
    kernel.required_block = reflector.required_block(entry);
  }
  return kernels;
}

bool shares_local_variables(const Module& module) {
  std::unordered_set<Id> kernels, variables;
  for (const EntryPoint& entry : module.entry_points) kernels.insert(entry.function);
  for (const Instruction& global : module.globals) {
    bool is_local =
        global.op == OpVariable && global.as<StorageClass>(0) == StorageClass::Workgroup;
    for_each_id(global, [&](Id id) { is_local |= variables.contains(id); });
    if (is_local) variables.insert(global.result);
  }
  bool found = false;
  for (const Function& function : module.functions) {
    if (kernels.contains(function.id())) continue;
    for_each_instruction(function, [&](const Instruction& user) {
      for_each_id(user, [&](Id id) { found |= variables.contains(id); });
    });
  }
  return found;
}

bool calls_on_vectors(const Module& module, std::span<const std::string_view> functions) {
  const Definitions definitions{module};
  const auto all = std_functions();
  bool found = false;
  for (const Function& function : module.functions) {
    for_each_instruction(function, [&](const Instruction& call) {
      if (call.op != OpExtInst || !definitions.shape(call.type).is_vector()) return;
      const auto called = std::ranges::find(all, call[1], &StdFunction::number);
      found |= called != all.end() && std::ranges::count(functions, called->name) > 0;
    });
  }
  return found;
}

bool tests_generic_pointers(const Module& module) {
  bool found = false;
  for (const Function& function : module.functions) {
    for_each_instruction(function, [&](const Instruction& instruction) {
      found |= instruction.op == OpGenericCastToPtrExplicit ||
               instruction.op == OpGenericPtrMemSemantics;
    });
  }
  return found;
}

std::vector<Requirement> capability_requirements(const Module& module) {
  struct Row {
    spv::Capability capability;
    const char* name;
    const char* feature;
  };
  using enum spv::Capability;
  static constexpr std::array rows{
      Row{Float64, "Float64", "cl_khr_fp64"},
      Row{Float16, "Float16", "cl_khr_fp16"},
      Row{Int64, "Int64", "cles_khr_int64"},
      Row{Int64Atomics, "Int64Atomics", "cl_khr_int64_base_atomics"},
      Row{ImageBasic, "ImageBasic", "__opencl_c_images"},
      Row{ImageReadWrite, "ImageReadWrite", "__opencl_c_read_write_images"},
      Row{ImageMipmap, "ImageMipmap", "cl_khr_mipmap_image"},
      Row{Pipes, "Pipes", "__opencl_c_pipes"},
      Row{DeviceEnqueue, "DeviceEnqueue", "__opencl_c_device_enqueue"},
      Row{SubgroupShuffleINTEL, "SubgroupShuffleINTEL", "cl_intel_subgroups"},
  };
  std::vector<Requirement> requirements;
  for (const Instruction& declaration : module.preamble) {
    if (declaration.op != OpCapability) continue;
    // LLVM's back end declares it for halves that are only stored.
    if (module.from_back_end && declaration.as<spv::Capability>(0) == Float16) continue;
    const auto row = std::ranges::find(rows, declaration.as<spv::Capability>(0), &Row::capability);
    if (row != rows.end()) {
      requirements.push_back({row->feature, fmt::format("the capability {}", row->name)});
    }
  }
  return requirements;
}

}  // namespace weft::spirv
