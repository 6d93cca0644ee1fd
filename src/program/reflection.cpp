#include "program/reflection.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "program/driver.hpp"
#include "program/type_probe.hpp"

namespace weft::program {
namespace {

/// The name of the value's type, or of the type pointed to.
std::string element_name(const Parameter& parameter) {
  const std::string_view name = parameter.type_name;
  return std::string{base::trim(name.substr(0, name.rfind('*')))};
}

Parameter::Kind kind_of(const Parameter& parameter, cl_kernel_arg_address_qualifier address,
                        cl_kernel_arg_access_qualifier access) {
  using Kind = Parameter::Kind;
  if (parameter.type_name == "sampler_t") return Kind::sampler;
  if (!parameter.type_name.ends_with('*')) {
    const bool is_image = parameter.type_name.starts_with("image") &&
                          parameter.type_name.ends_with("_t") &&
                          address == CL_KERNEL_ARG_ADDRESS_GLOBAL;
    if (is_image || access != CL_KERNEL_ARG_ACCESS_NONE) return Kind::image;
  }
  switch (address) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: return Kind::global;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: return Kind::constant;
    case CL_KERNEL_ARG_ADDRESS_LOCAL: return Kind::local;
    default: return Kind::value;
  }
}

/// Without a type name if the driver tells nothing; such a parameter goes unchecked.
Parameter read_parameter(const cl::Kernel& kernel, cl_uint index) {
  Parameter parameter;
  cl_kernel_arg_address_qualifier address = 0;
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier qualifiers = 0;
  if (kernel.getArgInfo(index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &address) != CL_SUCCESS ||
      kernel.getArgInfo(index, CL_KERNEL_ARG_TYPE_NAME, &parameter.type_name) != CL_SUCCESS) {
    return {};
  }
  kernel.getArgInfo(index, CL_KERNEL_ARG_NAME, &parameter.name);
  kernel.getArgInfo(index, CL_KERNEL_ARG_ACCESS_QUALIFIER, &access);
  kernel.getArgInfo(index, CL_KERNEL_ARG_TYPE_QUALIFIER, &qualifiers);
  parameter.name = base::trim(parameter.name);
  parameter.type_name = base::trim(parameter.type_name);
  parameter.kind = kind_of(parameter, address, access);
  parameter.type = parse_type(element_name(parameter)).value_or(Type{});
  parameter.read_only = parameter.kind == Parameter::Kind::constant ||
                        (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 ||
                        access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  return parameter;
}

Signature read_signature(const Target& target, const cl::Program& program, std::string name) {
  cl_int status = CL_SUCCESS;
  const cl::Kernel kernel{program, name.c_str(), &status};
  device::check(status, "clCreateKernel", "reading the signature of '" + name + "'");
  Signature signature{.name = std::move(name)};
  const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  for (cl_uint i = 0; i < count; ++i) signature.parameters.push_back(read_parameter(kernel, i));
  const auto block =
      kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(target.device.state()->handle);
  if (block[0] != 0) signature.required_block = Extent{block[0], block[1], block[2]};
  return signature;
}

/// Drivers report typedefs and structs by name alone. The compiler is asked what they are.
void resolve_named_types(const Target& target, std::span<const std::string> flags,
                         cache::Entry& entry) {
  std::vector<Parameter*> unresolved;
  std::vector<std::string> names;
  for (Signature& signature : entry.kernels) {
    for (Parameter& parameter : signature.parameters) {
      const std::string name = element_name(parameter);
      if (parameter.type != Type{} || name.empty() || name == "void" ||
          parameter.kind == Parameter::Kind::image || parameter.kind == Parameter::Kind::sampler) {
        continue;
      }
      unresolved.push_back(&parameter);
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
  }
  if (names.empty()) return;
  const auto types = probe_types(target, entry.source, flags, names);
  for (Parameter* parameter : unresolved) {
    const auto found = types.find(element_name(*parameter));
    if (found == types.end()) continue;
    parameter->type = found->second.type;
    if (found->second.is_sampler) parameter->kind = Parameter::Kind::sampler;
  }
  for (const std::string& name : names) {
    if (!types.contains(name)) {
      entry.notes.push_back("the size of '" + name +
                            "' is unknown, so arguments of it go unchecked");
    }
  }
}

/// For Quirks::builtin_prefix.
void restore_names(std::string_view prefix, cache::Entry& entry) {
  const auto is_renamed = [&](const std::string& name) {
    return !prefix.empty() && name.starts_with(prefix) &&
           entry.source.find(name) == std::string::npos;
  };
  for (Signature& kernel : entry.kernels) {
    if (is_renamed(kernel.name))
      kernel.symbol = std::exchange(kernel.name, kernel.name.substr(prefix.size()));
    for (Parameter& parameter : kernel.parameters) {
      if (is_renamed(parameter.name)) parameter.name.erase(0, prefix.size());
    }
  }
}

std::vector<Signature> read_signatures(const Target& target, const cl::Program& program) {
  std::vector<Signature> signatures;
  for (std::string& name : kernel_names(program)) {
    signatures.push_back(read_signature(target, program, std::move(name)));
  }
  return signatures;
}

Compiled compile_with_names(const Target& target, std::string text,
                            std::span<const std::string> flags) {
  std::vector<std::string> with_names{flags.begin(), flags.end()};
  with_names.emplace_back("-cl-kernel-arg-info");
  Compiled compiled = compile_text(target, std::move(text), with_names);
  if (compiled.program.get() != nullptr)
    compiled.entry.kernels = read_signatures(target, compiled.program);
  return compiled;
}

/// For Quirks::arg_info_needs_parameters. Builds the program without names, and takes those from a
/// copy in which each kernel that has no parameter is given one.
Compiled compile_names_apart(const Target& target, std::string text,
                             std::span<const std::string> flags) {
  Compiled compiled = compile_text(target, std::move(text), flags);
  if (compiled.program.get() == nullptr) return compiled;
  cache::Entry& entry = compiled.entry;
  entry.kernels = read_signatures(target, compiled.program);

  std::string padding;
  for (const Signature& kernel : entry.kernels) {
    if (kernel.parameters.empty())
      padding += fmt::format("#define {0}(...) {0}(int weft_unused)\n", kernel.name);
  }
  const auto named = compile_with_names(target, padding + entry.source, flags).entry.kernels;
  for (Signature& kernel : entry.kernels) {
    const auto twin = std::ranges::find(named, kernel.name, &Signature::name);
    if (!kernel.parameters.empty() && twin != named.end()) kernel = *twin;
  }
  return compiled;
}

}  // namespace

Compiled compile_and_reflect(const Target& target, std::string text,
                             std::span<const std::string> flags, TypeProbe probe) {
  Compiled compiled = compile_with_names(target, std::move(text), flags);
  // That fault shows after the source has passed, so the error has no place in it.
  const auto is_placed_error = [](const Diagnostic& diagnostic) {
    return diagnostic.severity == Diagnostic::Severity::error && diagnostic.line != 0;
  };
  if (compiled.program.get() == nullptr &&
      target.device.state()->quirks.arg_info_needs_parameters &&
      std::ranges::none_of(compiled.entry.diagnostics, is_placed_error)) {
    compiled = compile_names_apart(target, std::move(compiled.entry.source), flags);
  }
  restore_names(target.device.state()->quirks.builtin_prefix, compiled.entry);
  if (probe == TypeProbe::run) resolve_named_types(target, flags, compiled.entry);
  return compiled;
}

}  // namespace weft::program
