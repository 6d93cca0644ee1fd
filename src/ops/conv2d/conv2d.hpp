#pragma once

#include <weft/ops/conv2d.hpp>

#include "dispatch/operation.hpp"
#include "kernels/conv2d.hpp"
#include "ops/common/fused/epilogue.hpp"
#include "ops/common/images/images.hpp"

namespace weft::ops::conv2d {

inline constexpr std::size_t input_operand = 0, weights_operand = 1, bias_operand = 2,
                             residual_operand = 3, output_operand = 4;

/// Those of Conv2dOptions that a plan depends on.
struct Options {
  Size2d stride = 0, padding = 0, dilation = 0;
  std::size_t groups = 0;
  Activation activation = Activation::none;

  static Options of(const Conv2dOptions& given) {
    return {given.stride, given.padding, given.dilation, given.groups, given.activation};
  }

  auto fields() {
    return std::tie(stride.height, stride.width, padding.height, padding.width, dilation.height,
                    dilation.width, groups, activation);
  }
};

/// A valid problem in convolution's own words. For each group it is a product of `pixels` x `depth`
/// patches and `depth` x `filters` weights: see cl_kernels/ops/conv2d/convolution.cl.
struct Convolution {
  explicit Convolution(const dispatch::Problem& problem);

  images::Images input, weights, residual, output;
  dispatch::Operand bias;
  images::Window window;
  std::size_t groups;
  Activation activation;
  /// What a graph has fused into it.
  std::optional<fused::EpilogueCode> epilogue;

  /// The size of a group that is bundled with others: see cl_kernels/ops/conv2d/bundles.cl.
  struct OwnGroup {
    std::size_t channels, filters;
  };
  /// If this is set, what is called a group here is a bundle.
  std::optional<OwnGroup> bundled{};

  Scalar type() const { return input.operand.type; }
  /// In one group.
  std::size_t channels() const { return weights.channels(); }
  std::size_t filters() const { return weights.count() / groups; }
  std::size_t pixels() const { return output.count() * output.height() * output.width(); }
  std::size_t taps() const { return window.size.height * window.size.width; }
  std::size_t depth() const { return taps() * channels(); }
  bool has_long_sums() const { return depth() > dispatch::max_serial_terms; }
  bool has_residual() const { return residual.operand.is_given(); }

  /// For the output or the residual: whether each group's filters lie in whole and aligned runs of
  /// so many.
  bool has_filter_packs(const images::Images& images, std::size_t pack) const {
    return images.operand.is_given() && images.has_channel_packs(pack) && filters() % pack == 0;
  }

  /// Whether the residual allows a GPU vectors along the channels, which are packs of every array.
  bool suits_channel_vectors() const {
    return !has_residual() || residual.has_channel_packs(16 / size_of(type()));
  }
  /// Whether the output's pixels, as they are numbered, lie in aligned pairs.
  bool has_pixel_pairs() const;
  /// Whether each filter's weights are one run, in the order of k.
  bool has_filter_runs() const;

  /// Whether the kernels that work in tiles can take it: there is something to multiply, and they
  /// can count the pixels and the tiles in 31 bits.
  bool can_be_tiled() const;

  kernels::Convolution record() const;
  kernels::ConvolutionParameters parameters() const;
  /// A step of a file in ops/conv2d/, with the defines of convolution.cl. It has no kernel yet.
  /// A fused epilogue works on vectors of that width.
  dispatch::Step step(std::string_view file, std::size_t vector_width = 2) const;
};

extern const dispatch::Variant gemm_variant;
extern const dispatch::Variant hopper_variant;
extern const dispatch::Variant mma_variant;
extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;

}  // namespace weft::ops::conv2d
