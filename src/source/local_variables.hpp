#pragma once

#include <string_view>

namespace weft::source {

/// Whether OpenCL C may put a variable in local memory, and not only point there. It errs upwards.
bool may_declare_local_variable(std::string_view text);

}  // namespace weft::source
