#pragma once

#include <weft/ops/pool2d.hpp>

#include "dispatch/operation.hpp"
#include "ops/common/images/images.hpp"

namespace weft::ops::pool2d {

decltype(dispatch::Problem::attributes) attributes_of(Pooling pooling,
                                                      const Pool2dOptions& options);

/// A problem in pooling's own words. The window's and the stride's zeros are resolved.
struct Pool {
  explicit Pool(const dispatch::Problem& problem);

  images::Images input, output;
  images::Window window;
  bool is_max, counts_padding;
};

extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;

}  // namespace weft::ops::pool2d
