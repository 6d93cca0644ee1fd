#include "base/checked.hpp"

#include <fmt/core.h>
#include <weft/error.hpp>
#include <weft/geometry.hpp>

namespace weft {

void base::throw_overflow(std::string_view what, std::size_t a, char operation, std::size_t b) {
  throw InvalidArgument{fmt::format("{} overflows: {} {} {} does not fit in {} bits", what, a,
                                    operation, b, 8 * sizeof(std::size_t)),
                        "check whether a negative number was converted to a size"};
}

void detail::throw_negative_size(long long size) {
  throw InvalidArgument{fmt::format("a size cannot be negative, but {} was given", size),
                        "check whether the calculation of it overflowed"};
}

}  // namespace weft
