// Convolutional layers of well-known networks, on images of 224 x 224.
#pragma once

#include <array>
#include <cstddef>

namespace peers {

/// Square filters on square images.
struct ConvLayer {
  std::size_t channels, side, filters, window, stride, groups = 1;

  /// Patches have none, and other windows keep the image's size but for the stride.
  std::size_t padding() const { return window == stride ? 0 : window / 2; }
  std::size_t output_side() const { return (side + 2 * padding() - window) / stride + 1; }
};

// clang-format off
/// ResNet-50's 3x3 layers.
inline constexpr auto resnet_layers = std::to_array<ConvLayer>({
    {64, 56, 64, 3, 1}, {128, 28, 128, 3, 1}, {256, 14, 256, 3, 1}, {512, 7, 512, 3, 1},
    {128, 56, 128, 3, 2}, {256, 28, 256, 3, 2}, {512, 14, 512, 3, 2}});

/// Some of its 1x1 layers: one that widens, one that narrows, and a shortcut.
inline constexpr auto pointwise_layers = std::to_array<ConvLayer>({
    {64, 56, 256, 1, 1}, {1024, 14, 256, 1, 1}, {512, 28, 1024, 1, 2}});

/// The 3x3 layers of ResNeXt-50 32x4d.
inline constexpr auto grouped_layers = std::to_array<ConvLayer>({
    {128, 56, 128, 3, 1, 32}, {256, 28, 256, 3, 1, 32}, {512, 14, 512, 3, 1, 32},
    {1024, 7, 1024, 3, 1, 32}, {256, 56, 256, 3, 2, 32}, {512, 28, 512, 3, 2, 32},
    {1024, 14, 1024, 3, 2, 32}});

/// MobileNetV2's 3x3, MobileNetV3's 5x5 and ConvNeXt-T's 7x7.
inline constexpr auto depthwise_layers = std::to_array<ConvLayer>({
    {32, 112, 32, 3, 1, 32}, {96, 112, 96, 3, 2, 96}, {144, 56, 144, 3, 1, 144},
    {384, 14, 384, 3, 1, 384},
    {72, 56, 72, 5, 2, 72}, {120, 28, 120, 5, 1, 120}, {960, 7, 960, 5, 1, 960},
    {96, 56, 96, 7, 1, 96}, {384, 14, 384, 7, 1, 384}, {768, 7, 768, 7, 1, 768}});

/// Of ResNet, MobileNet, VGG, ConvNeXt and ViT.
inline constexpr auto first_layers = std::to_array<ConvLayer>({
    {3, 224, 64, 7, 2}, {3, 224, 32, 3, 2}, {3, 224, 64, 3, 1}, {3, 224, 96, 4, 4},
    {3, 224, 768, 16, 16}});
// clang-format on

}  // namespace peers
