#include <string>

#include <weft/geometry.hpp>

namespace weft {

std::string to_string(const Extent& extent) {
  std::string text = std::to_string(extent[0]);
  for (unsigned d = 1; d < extent.dimensions; ++d) text += 'x' + std::to_string(extent[d]);
  return text;
}

}  // namespace weft
