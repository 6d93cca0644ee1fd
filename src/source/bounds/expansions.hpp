#pragma once

#include <string_view>
#include <vector>

#include "source/lexer.hpp"

namespace weft::source::bounds {

/// The tokens that a compiler may get from a self-contained text of OpenCL C. There are several if
/// conditionals test a driver's own macros: for none of those tests passing, for all, and for each
/// alone. Empty if the text cannot be preprocessed here.
std::vector<std::vector<Token>> expansions(std::string_view text);

}  // namespace weft::source::bounds
