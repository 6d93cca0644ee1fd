// Batches of images, and windows that slide over them: the host's side of ops/common/images.cl.
#pragma once

#include <span>

#include <weft/image_batch.hpp>

#include "dispatch/plan.hpp"
#include "kernels/common.hpp"

namespace weft::ops::images {

/// Kernels count channels, and the pixels along a padded image, in 32 bits with room to spare.
inline constexpr std::size_t max_image_extent = std::size_t{1} << 30;

/// As "3x5".
std::string to_string(const Size2d& size);

/// The layout that `channels_last` gives.
Layout channels_last_layout(const Shape& shape);

/// An operand or a scratch with the shape NxCxHxW.
struct Images {
  dispatch::Memory memory;
  dispatch::Operand operand;

  static Images of(const dispatch::Problem& problem, std::size_t index) {
    return {dispatch::OperandAt{index}, problem.operands[index]};
  }

  const Layout& layout() const { return operand.layout; }
  std::size_t count() const { return layout().shape[0]; }
  std::size_t channels() const { return layout().shape[1]; }
  std::size_t height() const { return layout().shape[2]; }
  std::size_t width() const { return layout().shape[3]; }

  /// Whether there are several channels, and they lie closer together than the pixels.
  bool is_channels_last() const;
  /// Whether a pixel's channels are neighbours, in whole and aligned runs of so many.
  bool has_channel_packs(std::size_t pack) const;

  dispatch::Value offset() const { return offset_in(memory, layout().offset); }
  kernels::WeftImages record() const;
};

struct Window {
  Size2d size, stride, padding, dilation = 1;

  /// The windows that fit down and across an image. Throws InvalidArgument if none does, or if the
  /// window or the image makes no sense.
  Size2d positions(std::string_view operation, const Shape& input) const;

  kernels::WeftWindow record() const;
};

/// Prepares a number above 0 for division in a kernel.
kernels::WeftDivisor divisor(std::size_t value);

/// Throws InvalidArgument unless the shape has four dimensions, which `form` names.
void require_images(std::string_view operation, std::string_view name, const Shape& shape,
                    std::string_view form = "NxCxHxW");
/// Throws InvalidArgument unless the operands that are given share a floating-point type.
void require_one_real_type(std::string_view operation, std::span<const std::string_view> names,
                           const dispatch::Problem& problem);

/// The type in which kernels compute with a stored one.
inline Scalar value_type(Scalar stored) {
  return stored == Scalar::f64 ? Scalar::f64 : Scalar::f32;
}

/// The floats in the vectors of a CPU's kernels: 4, 8 or 16.
std::size_t cpu_vector_width(const DeviceInfo& device);

}  // namespace weft::ops::images
