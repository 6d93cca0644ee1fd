// What the cases of convolution and pooling share.
#pragma once

#include "ops/common/images/images.hpp"

namespace weft::verify::images {

using namespace ops::images;

/// How a case lays out its images.
enum class ImageStorage {
  nchw,
  nhwc,
  /// NHWC, as a part of larger images with more channels. Runs of 16 bytes stay aligned.
  cropped,
  /// NCHW from an odd offset, with gaps between all neighbours.
  scattered,
};

using ops::images::to_string;
std::string_view to_string(ImageStorage storage);

dispatch::Operand stored_images(Scalar type, const Shape& shape, ImageStorage storage);

/// How far a result may be from `value`, if it was within `tolerance` and then rounded to a type.
double after_rounding(Scalar type, double value, double tolerance);

}  // namespace weft::verify::images
