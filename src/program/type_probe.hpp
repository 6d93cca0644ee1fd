#pragma once

#include <map>
#include <span>
#include <string>

#include "program/frontend.hpp"

namespace weft::program {

struct ProbedType {
  Type type{};
  bool is_sampler = false;
};

/// Finds out what names of types mean in a program, by compiling its declarations with a kernel
/// that reports on them; the whole text only if those do not serve. Only the driver's compiler can
/// know: a typedef may depend on its macros, and a struct's size on its layout rules. A name that
/// cannot be probed is left out.
std::map<std::string, ProbedType> probe_types(const Target& target, const std::string& text,
                                              std::span<const std::string> flags,
                                              std::span<const std::string> names);

}  // namespace weft::program
