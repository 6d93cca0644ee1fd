#pragma once

#include <weft/image.hpp>

#include "runtime/context.hpp"

namespace weft::runtime {

struct ImageState {
  std::shared_ptr<ContextCore> context;
  cl::Memory memory;
  Extent extent;
  ImageFormat format;
  std::size_t bytes = 0;
};

struct SamplerState {
  std::shared_ptr<ContextCore> context;
  cl::Sampler sampler;
};

}  // namespace weft::runtime
