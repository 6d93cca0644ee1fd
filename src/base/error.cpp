#include <weft/error.hpp>

namespace weft {

Error::Error(const std::string& problem, const std::string& advice)
    : std::runtime_error{advice.empty() ? problem : problem + "\n  " + advice} {}

}  // namespace weft
