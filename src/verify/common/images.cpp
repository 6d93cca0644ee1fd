#include "verify/common/images.hpp"

#include <cmath>

#include "verify/host_array.hpp"

namespace weft::verify::images {

std::string_view to_string(ImageStorage storage) {
  constexpr std::array<std::string_view, 4> names{"nchw", "nhwc", "cropped", "scattered"};
  return names.at(static_cast<std::size_t>(storage));
}

dispatch::Operand stored_images(Scalar type, const Shape& shape, ImageStorage storage) {
  switch (storage) {
    case ImageStorage::nchw: return {type, Layout::packed(shape)};
    case ImageStorage::nhwc: return {type, channels_last_layout(shape)};
    case ImageStorage::cropped: {
      const Shape whole{shape[0], shape[1] + 16, shape[2] + 1, shape[3] + 2};
      const Shape strides = channels_last_layout(whole).strides;
      return {type, {shape, strides, strides[2] + strides[3] + 8}};
    }
    default: {
      const Shape strides =
          Layout::packed({shape[0], shape[1] + 1, shape[2] + 2, 3 * shape[3] + 1}).strides;
      return {type, {shape, {strides[0], strides[1], strides[2], 3}, 5}};
    }
  }
}

double after_rounding(Scalar type, double value, double tolerance) {
  const double half_a_subnormal = type == Scalar::f16 ? 0x1p-25 : 0;
  return tolerance + unit_roundoff(type) * (std::abs(value) + tolerance) + half_a_subnormal;
}

}  // namespace weft::verify::images
