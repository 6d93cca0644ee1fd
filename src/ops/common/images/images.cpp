#include "ops/common/images/images.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "dispatch/operation.hpp"

namespace weft {
namespace ops::images {
namespace {

/// 2^64 (2^bits - divisor) / divisor + 1, where 2^bits is the first power of two from the divisor
/// on: the multiplier of Granlund and Montgomery's division by invariant integers.
std::uint64_t division_multiplier(std::uint64_t divisor) {
  std::uint64_t remainder = std::bit_ceil(divisor) - divisor;
  std::uint64_t quotient = 0;
  for (int bit = 0; bit < 64; ++bit) {
    remainder *= 2;
    quotient = 2 * quotient + remainder / divisor;
    remainder %= divisor;
  }
  return quotient + 1;
}

}  // namespace

std::string to_string(const Size2d& size) {
  return fmt::format("{}x{}", size.height, size.width);
}

Layout channels_last_layout(const Shape& shape) {
  const Shape strides = Layout::packed({shape[0], shape[2], shape[3], shape[1]}).strides;
  return {shape, {strides[0], strides[3], strides[1], strides[2]}};
}

bool Images::is_channels_last() const {
  const Shape& strides = layout().strides;
  return channels() > 1 && (height() == 1 || strides[1] < strides[2]) &&
         (width() == 1 || strides[1] < strides[3]);
}

bool Images::has_channel_packs(std::size_t pack) const {
  const auto is_aligned = [&](std::size_t dimension) {
    return layout().shape[dimension] == 1 || layout().strides[dimension] % pack == 0;
  };
  return layout().strides[1] == 1 && channels() % pack == 0 && layout().offset % pack == 0 &&
         is_aligned(0) && is_aligned(2) && is_aligned(3);
}

kernels::WeftImages Images::record() const {
  const Shape& strides = layout().strides;
  const auto stride = [&](std::size_t axis) { return static_cast<std::int64_t>(strides[axis]); };
  return {.end = Layout{layout().shape, strides}.end(),
          .image_stride = stride(0),
          .channel_stride = stride(1),
          .row_stride = stride(2),
          .column_stride = stride(3),
          .height = height(),
          .width = width()};
}

Size2d Window::positions(std::string_view operation, const Shape& input) const {
  const auto require_range = [&](std::string_view name, const Size2d& value, std::size_t least) {
    if (std::min(value.height, value.width) >= least &&
        std::max(value.height, value.width) <= max_image_extent)
      return;
    throw InvalidArgument{fmt::format("{}: the {} is {}, and must be from {} to 2^30 each way",
                                      operation, name, to_string(value), least)};
  };
  require_range("image", {input[2], input[3]}, 0);
  require_range("window", size, 1);
  require_range("stride", stride, 1);
  require_range("dilation", dilation, 1);
  require_range("padding", padding, 0);
  const Size2d padded{input[2] + 2 * padding.height, input[3] + 2 * padding.width};
  require_range("padded image", padded, 0);
  if (input[1] > max_image_extent) {
    throw InvalidArgument{fmt::format("{}: the input ({}) has more than 2^30 channels", operation,
                                      weft::to_string(input))};
  }

  const Size2d reach{(size.height - 1) * dilation.height + 1,
                     (size.width - 1) * dilation.width + 1};
  if (reach.height > padded.height || reach.width > padded.width) {
    throw InvalidArgument{
        fmt::format(
            "{}: the window spans {} pixels, but the input ({}) has only {} with its padding",
            operation, to_string(reach), weft::to_string(input), to_string(padded)),
        "shapes are NxCxHxW in any layout; channels_last() makes the view of an NHWC buffer"};
  }
  return {(padded.height - reach.height) / stride.height + 1,
          (padded.width - reach.width) / stride.width + 1};
}

kernels::WeftWindow Window::record() const {
  return {.height = size.height,
          .width = size.width,
          .stride_y = stride.height,
          .stride_x = stride.width,
          .padding_y = padding.height,
          .padding_x = padding.width,
          .dilation_y = dilation.height,
          .dilation_x = dilation.width};
}

kernels::WeftDivisor divisor(std::size_t value) {
  return {
      .value = value, .shift = std::bit_width(value - 1), .multiplier = division_multiplier(value)};
}

void require_images(std::string_view operation, std::string_view name, const Shape& shape,
                    std::string_view form) {
  if (shape.rank() == 4) return;
  throw InvalidArgument{fmt::format("{}: '{}' has the shape {}, and must be {}", operation, name,
                                    weft::to_string(shape), form),
                        "give it four dimensions, with a size of 1 for any that it lacks"};
}

void require_one_real_type(std::string_view operation, std::span<const std::string_view> names,
                           const dispatch::Problem& problem) {
  const Scalar type = problem.operands[0].type;
  if (type != Scalar::f16 && type != Scalar::bf16 && type != Scalar::f32 && type != Scalar::f64) {
    throw InvalidArgument{fmt::format("{} takes f16, bf16, f32 or f64, but '{}' is {}", operation,
                                      names[0], weft::to_string(type))};
  }
  for (std::size_t i = 1; i < names.size(); ++i) {
    const dispatch::Operand& operand = problem.operands[i];
    if (operand.type == type || operand == dispatch::Operand{}) continue;
    throw InvalidArgument{
        fmt::format("{}: '{}' is {}, but '{}' is {}", operation, names[0], weft::to_string(type),
                    names[i], weft::to_string(operand.type)),
        "give them one type"};
  }
}

std::size_t cpu_vector_width(const DeviceInfo& device) {
  return std::bit_floor(std::clamp<std::size_t>(device.float_vector_width, 4, 16));
}

}  // namespace ops::images

View channels_last(const RawBuffer& buffer, const Shape& shape) {
  ops::images::require_images("channels_last", "shape", shape);
  return {buffer, shape, ops::images::channels_last_layout(shape).strides};
}

}  // namespace weft
