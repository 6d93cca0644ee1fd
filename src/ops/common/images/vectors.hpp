// Kernels whose work-items each make a vector of outputs: the host's side of
// ops/common/image_vectors.cl.
#pragma once

#include "ops/common/images/images.hpp"

namespace weft::ops::images {

/// What differs from one component of a vector to the next. These are the WEFT_ALONG_ values.
enum class Along { channels, rows, columns };

struct ImageVector {
  Along along;
  std::size_t count;
  /// Whether the kernel may load and store at any element, as a CPU does at little cost. Otherwise
  /// components along the channels are aligned packs, and others are taken one by one.
  bool is_for_cpu;

  /// Along the channels if both operands suit that and `channels_match`, which says that output
  /// channel i comes from input channel i alone.
  static ImageVector choose(const Images& input, const Images& output, bool channels_match,
                            bool is_for_cpu, const DeviceInfo& device);

  std::vector<Define> defines() const;
};

/// The vectors of an output, which have `vector_width` elements along one dimension.
kernels::WeftImageWalk image_walk(const Images& output, Along along, std::size_t vector_width);

/// The size of the groups of such a kernel: a power of two.
std::size_t image_group_items(const geometry::DeviceLimits& limits);

/// Whole groups of that size, with at least so many work-items.
GridBlock image_groups(std::size_t items, const geometry::DeviceLimits& limits);

}  // namespace weft::ops::images
