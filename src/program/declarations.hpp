#pragma once

#include <string>
#include <string_view>

namespace weft::program {

/// OpenCL C with a semicolon for the body of each function, in macros too, and with all its
/// directives. Nothing is expanded, so this can take a struct's body for a function's. The result
/// then does not compile, or leaves that struct incomplete: no type gets another meaning.
std::string without_function_bodies(std::string_view text);

}  // namespace weft::program
