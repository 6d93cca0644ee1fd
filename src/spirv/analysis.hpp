#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include <weft/spirv.hpp>

#include "spirv/definitions.hpp"

/// From words to a valid, specialised module, and what can be read off it.
namespace weft::spirv {

/// Builds the representation. What has no bearing on results is left out: debug information,
/// lifetime markers, merge instructions and unreachable blocks.
Module parse(std::span<const std::uint32_t> words);

/// Part of `parse`: puts a function's blocks and phis in the form that Function and Block promise.
void order_blocks(Function& function);

/// Moves variables to the function's start. llvm-spirv declares its temporaries where it needs
/// them.
void hoist_variables(Function& function);

/// llvm-spirv makes each kernel an ordinary function, and enters it through a wrapper. This points
/// the entry at the function where it can, and sees that no entry's function has another use.
void unwrap_entry_points(Module& module);

/// Parses, validates and unwraps.
Module read_module(std::span<const std::uint32_t> words, SpirvRules rules);

/// The indices of the functions that the entry points reach, each before its callers. Recursion is
/// a Fault.
std::vector<std::size_t> callees_first(const Module& module);

std::vector<SpecConstant> spec_constants(const Module& module);

/// Gives the specialisation constants their values, and works out the integers that follow from
/// them. If `binary` holds the words that were parsed, the values are written there too.
/// Throws InvalidArgument for an unknown constant or a value that does not fit.
void specialise(Module& module, std::span<const SpecValue> values,
                std::span<std::uint32_t> binary = {});

/// As "tile=16" or "3=0.5": one text for each distinct value.
std::string to_string(const SpecValue& value);

/// The kernels of a specialised module.
std::vector<Signature> signatures(const Module& module);

/// The group size that a kernel of a specialised module requires, if it does.
std::optional<std::array<std::uint64_t, 3>> group_size(const EntryPoint& entry,
                                                       const Definitions& definitions);

/// Whether a function other than a kernel names a variable in local memory, as an optimiser may
/// make it.
bool shares_local_variables(const Module& module);

/// Whether it calls one of these functions of OpenCL.std on vectors.
bool calls_on_vectors(const Module& module, std::span<const std::string_view> functions);

/// Whether it asks which address space a generic pointer points into, as `to_global` does.
bool tests_generic_pointers(const Module& module);

/// Something that a device must have to run a module.
struct Requirement {
  /// The name of an extension or an OpenCL C 3.0 feature, or an `address_feature`.
  std::string feature{};
  /// What asks for it.
  std::string reason{};
};

inline std::string address_feature(std::size_t bits) {
  return std::to_string(bits) + "-bit addresses";
}

/// What the declared capabilities ask of a device, whichever path the module takes.
std::vector<Requirement> capability_requirements(const Module& module);

}  // namespace weft::spirv
