// What a built program's text tells of it and its kernels. Callers hold a kernel's mutex.
#pragma once

#include <cstddef>

#include "program/program.hpp"
#include "program/traits.hpp"

namespace weft::program {

/// The flags that the driver compiled the text with.
std::vector<std::string> text_flags(const ProgramState& program, std::size_t device_index);

/// Whether it has variables at program scope. Where only the text can tell, it errs towards yes.
bool has_variables(const ProgramState& program, std::size_t device_index);

/// What the kernel is called in the text.
const std::string& name_in(const std::string& source, const Signature& signature);

KernelTraits traits_of(const KernelState& kernel, std::size_t device_index);

/// Adds what the text shows to the kernel's limits, unless that has been done.
void learn_traits(KernelState& kernel, std::size_t device_index);

}  // namespace weft::program
