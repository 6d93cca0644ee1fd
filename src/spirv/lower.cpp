#include "spirv/lower.hpp"

#include <algorithm>

#include "spirv/c_writer.hpp"
#include "spirv/passes.hpp"

namespace weft::spirv {
namespace {

// The functions that a kernel with ContractionOff reaches.
std::unordered_set<Id> uncontracted_functions(const Module& module) {
  std::unordered_set<Id> functions;
  for (const EntryPoint& entry : module.entry_points) {
    if (entry.mode(spv::ExecutionMode::ContractionOff)) functions.insert(entry.function);
  }
  for (std::size_t index = module.functions.size(); index-- > 0;) {
    const Function& caller = module.functions[index];
    if (!functions.contains(caller.id())) continue;
    for_each_instruction(caller, [&](const Instruction& call) {
      if (call.op == OpFunctionCall) functions.insert(call[0]);
    });
  }
  return functions;
}

void require_features_of_types(Writer& writer) {
  for (const Instruction& type : writer.module.globals) {
    writer.body.instruction = &type;
    if (type.op == OpTypeFloat && type[0] == 64) writer.require("cl_khr_fp64");
    if (type.op == OpTypeFloat && type[0] == 16 && writer.types.computes_halves()) {
      writer.require("cl_khr_fp16");
    }
    if (type.op != OpTypeImage) continue;
    writer.require("__opencl_c_images");
    if (type[2] == 1) writer.require("cl_khr_depth_images");
    if (type[4] != 0) writer.require("cl_khr_gl_msaa_sharing");
    if (image_access(type) == spv::AccessQualifier::ReadWrite) {
      writer.require("__opencl_c_read_write_images");
    }
  }
}

std::string write_functions(Writer& writer, const std::vector<std::string>& kernel_names) {
  const Module& module = writer.module;
  std::unordered_map<Id, const EntryPoint*> entries;
  for (std::size_t index = 0; index < kernel_names.size(); ++index) {
    const EntryPoint& entry = module.entry_points[index];
    entries[entry.function] = &entry;
    writer.global_values[entry.function] = kernel_names[index];
  }
  // All are named first, so that no local name can hide one.
  for (const Function& function : module.functions) {
    if (entries[function.id()]) continue;
    const std::string name = module.name(function.id());
    writer.global_values[function.id()] = writer.global_names.claim(name, function.id());
  }
  const std::unordered_set<Id> uncontracted = uncontracted_functions(module);
  std::string text;
  for (const Function& function : module.functions) {
    const bool contracts = !uncontracted.contains(function.id());
    if (contracts != writer.body.contracts) {
      text += fmt::format("\n#pragma OPENCL FP_CONTRACT {}\n", contracts ? "ON" : "OFF");
    }
    writer.body = {.function = function.id(), .contracts = contracts};
    text += '\n' + write_function(writer, function, entries[function.id()]);
  }
  return text;
}

bool is_beyond_opencl_c_1(std::string_view feature) {
  return feature == "cl_khr_subgroups" ||
         (feature.starts_with("__opencl_c_") && feature != "__opencl_c_images");
}

}  // namespace

Lowered lower(Module module) {
  for (const auto pass :
       {keep_reachable_functions, unfold_copies_of_addresses, sink_constant_operations,
        forward_opaque_variables, compare_pointers_directly, pin_addresses_between_barriers,
        remove_dead_addresses, remove_unused_globals, resolve_generic_pointers,
        remove_unused_globals}) {
    pass(module);
  }
  std::vector<std::string> kernel_names;
  kernel_names.reserve(module.entry_points.size());
  for (const EntryPoint& entry : module.entry_points) kernel_names.push_back(entry.name);
  kernel_names = kernel_identifiers(kernel_names);

  Writer writer{module, kernel_names};
  require_features_of_types(writer);
  const std::string data = write_globals(writer);
  const std::string functions = write_functions(writer, kernel_names);

  Lowered lowered{"// OpenCL C, lowered from SPIR-V by Weft.\n", kernel_names};
  std::string& source = lowered.source;
  for (const auto& [feature, reason] : writer.features) {
    lowered.requirements.push_back({feature, reason});
    lowered.needs_opencl_c_2 |= is_beyond_opencl_c_1(feature);
    if (feature.starts_with("cl_"))
      source += fmt::format("#pragma OPENCL EXTENSION {} : enable\n", feature);
  }
  if (lowered.needs_opencl_c_2) source += opencl_c_2_notice;
  source += "#pragma OPENCL FP_CONTRACT ON\n\n" + writer.types.declarations();
  for (const auto& [name, definition] : writer.support_definitions) source += definition;
  if (!data.empty()) source += '\n' + data;
  source += functions;
  return lowered;
}

}  // namespace weft::spirv
