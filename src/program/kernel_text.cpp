#include "program/kernel_text.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "program/driver.hpp"
#include "program/outline.hpp"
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

/// OpenCL C 1.x, which is the default, has no variables at program scope.
bool names_later_language(std::string_view flags) {
  return std::ranges::any_of(base::split(flags, ' '), [](std::string_view flag) {
    return flag.starts_with("-cl-std=") && !flag.starts_with("-cl-std=CL1.");
  });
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

std::vector<std::string> text_flags(const ProgramState& program, std::size_t device_index) {
  return program.translation_flags
             ? program.translation_flags(program.context->devices[device_index])
             : program.devices[device_index].flags;
}

bool has_variables(const ProgramState& program, std::size_t device_index) {
  const Device& device = program.context->devices[device_index];
  const DeviceProgram& own = program.devices[device_index];
  if (!reports_variables(own.handle, device)) return false;
  if (!device.state()->quirks.overstates_variables || own.source.empty()) return true;
  // The translator makes a CUDA-style file's variables into arguments.
  if (program.cuda) return false;
  if (std::ranges::none_of(text_flags(program, device_index), names_later_language) &&
      std::ranges::none_of(own.record.key_parts, names_later_language, &KeyPart::value)) {
    return false;
  }
  const Outline outline{own.source};
  return outline.has_state() || !outline.shows_all() || has_hidden_text(own);
}

// A symbol that the driver made up is not in the source.
const std::string& name_in(const std::string& source, const Signature& signature) {
  const bool has_symbol =
      !signature.symbol.empty() && source.find(signature.symbol) != std::string::npos;
  return has_symbol ? signature.symbol : signature.name;
}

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
