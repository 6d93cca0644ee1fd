// Every type of image, and kernels that read and write it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "host/fixture.hpp"

namespace weft::test {

using Storage = ImageFormat::Storage;
using Pixel = std::uint32_t;
using Pixels = std::vector<Pixel>;

/// Every device has it, and a pixel is one Pixel.
inline constexpr ImageFormat four_bytes{.storage = Storage::u8};

struct ImageCase {
  ImageType type;
  std::string name;
  Extent extent;
  /// Of the work-item's pixel, in OpenCL C.
  std::string coordinates;
};

inline std::vector<ImageCase> image_cases() {
  return {{ImageType::image1d, "image1d_t", Extent{9}, "x"},
          {ImageType::image1d_buffer, "image1d_buffer_t", Extent{9}, "x"},
          {ImageType::image1d_array, "image1d_array_t", {7, 5}, "(int2)(x, y)"},
          {ImageType::image2d, "image2d_t", {7, 5}, "(int2)(x, y)"},
          {ImageType::image2d_array, "image2d_array_t", {6, 5, 4}, "(int4)(x, y, z, 0)"},
          {ImageType::image3d, "image3d_t", {6, 5, 4}, "(int4)(x, y, z, 0)"}};
}

inline Image make_image(const Context& context, const ImageCase& kind,
                        Access access = Access::read_write) {
  const Extent& size = kind.extent;
  switch (kind.type) {
    case ImageType::image1d_buffer:
      return Image::over(Buffer<Pixel>{context, size[0], access}, four_bytes);
    case ImageType::image1d_array:
      return Image::array(context, Extent{size[0]}, size[1], four_bytes, access);
    case ImageType::image2d_array:
      return Image::array(context, {size[0], size[1]}, size[2], four_bytes, access);
    default: return {context, size, four_bytes, access};
  }
}

/// Runs `statement` for each pixel, which is at `at` in `image` and at `i` in `pixels`.
inline Kernel pixel_kernel(const Queue& queue, const ImageCase& kind, std::string_view access,
                           std::string_view statement) {
  return kernel_of(queue, fmt::format(R"(
    #define at {}
    kernel void k({} {} image, global uint* pixels) {{
      const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      const int i = x + {} * (y + {} * z);
      {};
    }})",
                                      kind.coordinates, access, kind.name, kind.extent[0],
                                      kind.extent[1], statement));
}

inline Kernel reader(const Queue& queue, const ImageCase& kind) {
  return pixel_kernel(queue, kind, "read_only",
                      "pixels[i] = as_uint(convert_uchar4(read_imageui(image, at)))");
}

inline Kernel writer(const Queue& queue, const ImageCase& kind) {
  return pixel_kernel(queue, kind, "write_only",
                      "write_imageui(image, at, convert_uint4(as_uchar4(pixels[i])))");
}

inline Pixels pixels_of(Queue& queue, const Image& image) {
  Pixels pixels(count_of(image.extent()));
  queue.download(image, pixels);
  return pixels;
}

}  // namespace weft::test
