// Images that lie over buffers.
#include <algorithm>
#include <optional>
#include <utility>

#include "device/device.hpp"
#include "host/images.hpp"

namespace weft::test {

TEST_CASE("an image over a buffer shares its bytes, and keeps it alive") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  const ImageCase kind = image_cases()[1];
  const Pixels pixels = counting<Pixel>(kind.extent[0]);
  const Kernel kernel = reader(queue, kind);
  const auto check = [&](const char* what, Buffer<Pixel> buffer) {
    const Image image = Image::over(buffer, four_bytes);
    queue.upload(pixels, buffer);
    buffer = {};
    queue.fill(queue.allocate<Pixel>(pixels.size()), 99);
    const auto out = queue.upload(Pixels(pixels.size()));
    queue.launch(kernel, Items{kind.extent}, image, out);
    CHECK_MESSAGE(queue.download(out) == pixels, std::string{what});
  };
  const std::size_t step = queue.device().info().slice_alignment_bytes;
  check("pooled", queue.allocate<Pixel>(pixels.size()));
  const Buffer<Pixel> large{queue.context(), 2 * step};
  check("first slice", large.slice(0, pixels.size()));
  const auto later = [&] { check("later slice", large.slice(step, pixels.size())); };
  if (!queue.device().state()->quirks.lacks_images_over_slices) return later();
  CHECK_CONTAINS(error_of(later), "an image over a slice");
}

TEST_CASE("an image over a buffer over host memory may be dropped under a launch") {
  SKIP_UNLESS_IMAGES();
  SKIP_UNLESS_COMMANDS_CAN_WAIT();
  Queue queue = make_queue();
  const ImageCase kind = image_cases()[1];
  const Kernel kernel = reader(queue, kind);
  const Buffer<Pixel> out{queue.context(), kind.extent[0]};
  Tracked tracked{counting<int>(out.size())};
  std::optional<Image> image;
  const std::string error = error_of<DriverError>([&] {
    image = Image::over(Buffer<int>::over(queue.context(), *std::exchange(tracked.memory, {})),
                        four_bytes);
  });
  if (!image) CHECK_CONTAINS(error, "CL_INVALID_OPERATION", "over host memory");
  SKIP_UNLESS(image, "the driver makes no images over host memory");

  Hold hold{queue};
  queue.launch(kernel, Items{kind.extent}, *std::exchange(image, {}), out);
  CHECK_FALSE(tracked.alive.expired());
  hold.release();
  CHECK(queue.download(out) == counting<Pixel>(out.size()));
  CHECK(tracked.alive.expired());
}

TEST_CASE("the application may release its image over a buffer under a launch") {
  SKIP_UNLESS_IMAGES();
  SKIP_UNLESS_COMMANDS_CAN_WAIT();
  Queue queue = make_queue();
  const ImageCase kind = image_cases()[1];
  const Kernel kernel = reader(queue, kind);
  const Buffer<Pixel> out{queue.context(), kind.extent[0]};
  const auto pixels = queue.upload(counting<Pixel>(out.size()));
  cl::Memory own{Image::over(pixels, four_bytes).native(), true};
  Hold hold{queue};
  queue.launch(kernel, Items{kind.extent}, own.get(), out);
  own = {};
  hold.release();
  CHECK(queue.download(out) == counting<Pixel>(out.size()));
}

TEST_CASE("a 2D image lies over a buffer with padded rows") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  const ImageCase kind = image_cases()[3];
  const std::size_t multiple = queue.device().info().image_pitch_alignment_pixels;
  const Extent whole{8 * std::max<std::size_t>(multiple, 1), kind.extent[1]};
  const Pixels pixels = counting<Pixel>(count_of(whole));
  const auto buffer = queue.upload(pixels);
  const auto over = [&](std::size_t pitch) {
    return Image::over(buffer, kind.extent, four_bytes, pitch);
  };
  if (multiple == 0) CHECK_CONTAINS(error_of([&] { over(whole[0]); }), "no 2D images over buffers");
  SKIP_UNLESS(multiple != 0, "the device has no 2D images over buffers");

  const Buffer<Pixel> out{queue.context(), count_of(kind.extent)};
  queue.launch(reader(queue, kind), Items{kind.extent}, over(whole[0]), out);
  CHECK(queue.download(out) == picked(pixels, indices_of(whole, {{}, kind.extent})));
  const Region region{{2, 1}, {3, 2}};
  Pixels part(6);
  queue.download(Rect{Image::retain(queue.context(), over(whole[0]).native()), region}, part);
  CHECK(part == picked(pixels, indices_of(whole, region)));
  if (multiple > 1) CHECK_CONTAINS(error_of([&] { over(0); }), "needs a multiple of");
}

TEST_CASE("an image over a buffer that is a launch's only memory is filled or refused") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  const Buffer<Pixel> pixels{queue.context(), 9};
  const Kernel fill = queue.context()
                          .build(R"(
      kernel void fill(write_only image1d_buffer_t image) {
        write_imageui(image, (int)get_global_id(0), (uint4)7);
      })")
                          .kernel("fill");
  const Image image = Image::over(pixels, four_bytes);
  const auto check = [&](const auto& argument) {
    queue.fill(pixels, Pixel{0});
    const auto launch = [&] { queue.launch(fill, Items{9}, argument); };
    if (queue.device().state()->quirks.crashes_on_lone_buffer_image) {
      CHECK_CONTAINS(error_of(launch), "'fill'", "only memory");
    } else {
      launch();
      CHECK(queue.download(pixels) == Pixels(9, 0x07070707));
    }
  };
  check(image);
  check(Image::retain(queue.context(), image.native()));
  check(image.native());
}

}  // namespace weft::test
