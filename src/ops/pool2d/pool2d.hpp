#pragma once

#include <weft/ops/pool2d.hpp>

#include "dispatch/operation.hpp"
#include "ops/common/images/images.hpp"

namespace weft::ops::pool2d {

/// The kind of pooling, and those of Pool2dOptions that a plan depends on.
struct Options {
  Size2d window = 0, stride = 0, padding = 0;
  bool is_max = false;
  bool counts_padding = false;

  static Options of(Pooling pooling, const Pool2dOptions& given) {
    return {given.window, given.stride, given.padding, pooling == Pooling::max,
            given.counts_padding};
  }

  auto fields() {
    return std::tie(window.height, window.width, stride.height, stride.width, padding.height,
                    padding.width, is_max, counts_padding);
  }
};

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
