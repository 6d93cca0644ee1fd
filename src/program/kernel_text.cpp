#include "program/kernel_text.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "source/flags.hpp"

namespace weft::program {
namespace {

/// Whether the flag can define macros, bring in code or change the language.
bool changes_text(std::string_view flag) {
  constexpr std::array prefixes{"-D", "-U", "--", "-x", "-std", "-cl-std=CLC++", "-cl-std=clc++"};
  return source::reads_files(flag) ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return flag.starts_with(prefix); });
}

/// Whether the driver may have compiled more than the source shows. Its variables hold flags too.
bool has_hidden_text(const DeviceProgram& program) {
  const auto holds_such_flag = [](const KeyPart& part) {
    return part.name.starts_with("environment ") &&
           std::ranges::any_of(base::split(part.value, ' '), changes_text);
  };
  return std::ranges::any_of(program.flags, changes_text) ||
         std::ranges::any_of(program.record.key_parts, holds_such_flag);
}

/// A symbol that the driver made up is not in the source.
const std::string& name_in(const std::string& source, const Signature& signature) {
  const bool has_symbol =
      !signature.symbol.empty() && source.find(signature.symbol) != std::string::npos;
  return has_symbol ? signature.symbol : signature.name;
}

source::bounds::LocalMemoryUse local_memory_use(const KernelState& kernel,
                                                std::size_t device_index) {
  const Signature& signature = *kernel.devices[device_index].signature;
  const DeviceProgram& program = kernel.program->devices[device_index];
  if (program.source.empty() && kernel.program->lower) {
    const KernelText lowered = kernel.program->lower(signature.name);
    return {lowered.text, lowered.symbol};
  }
  if (has_hidden_text(program)) return {{}, {}};
  return {program.source, name_in(program.source, signature)};
}

}  // namespace

KernelTraits traits_of(const KernelState& kernel, std::size_t device_index) {
  const DeviceProgram& program = kernel.program->devices[device_index];
  KernelTraits traits =
      read_traits(program.source, name_in(program.source, *kernel.devices[device_index].signature));
  if (has_hidden_text(program)) {
    traits.awareness = Awareness::group;
    traits.reads_global_size = traits.names_local_memory = true;
  }
  return traits;
}

void learn_traits(KernelState& kernel, std::size_t device_index) {
  DeviceKernel& own = kernel.devices[device_index];
  if (own.traits_are_read || own.limits.required_block) return;
  const KernelTraits traits = traits_of(kernel, device_index);
  own.limits.awareness = traits.awareness;
  own.limits.strided = traits.strided;
  own.limits.private_arrays = traits.private_arrays;
  if (kernel.program->cuda && traits.awareness == Awareness::group) own.limits.warp_items = 32;
  // A driver's count may be of local memory that it uses for itself.
  if (takes_local_memory(*own.signature) ||
      (own.declared_local_bytes > 0 && traits.names_local_memory)) {
    own.local_rooms = std::make_unique<LocalRooms>(local_memory_use(kernel, device_index),
                                                   own.limits.max_group_items,
                                                   own.signature->dynamic_shared.has_value());
  }
  own.traits_are_read = true;
}

}  // namespace weft::program
