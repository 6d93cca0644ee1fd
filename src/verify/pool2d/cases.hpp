#pragma once

#include "ops/pool2d/pool2d.hpp"
#include "verify/common/images.hpp"
#include "verify/contract.hpp"

namespace weft::verify::pool2d {

using namespace ops::pool2d;

Case make_case(Scalar type, Pooling pooling, const Shape& input, const Pool2dOptions& options,
               images::ImageStorage from, images::ImageStorage to);

}  // namespace weft::verify::pool2d
