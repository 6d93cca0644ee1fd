// Transfers among images, buffers and the host.
#include <algorithm>
#include <cstdint>

#include "host/images.hpp"

namespace weft::test {
namespace {

void check_random_regions(Queue& queue, const ImageCase& kind, unsigned seed) {
  INFO(kind.name, ", seed ", seed);
  Regions random{seed};
  const Extent size = random.inside(kind.extent);
  const Region region = random.place(size, kind.extent);
  const Image image = make_image(queue.context(), kind);
  const Rect rect{image, region};
  const Pixels before = random.numbers<Pixel>(count_of(kind.extent));
  const auto indices = indices_of(kind.extent, region);

  const Extent whole = random.around(size);
  const Region part = random.place(size, whole);
  const Pixels array = random.numbers<Pixel>(count_of(whole));
  const Pixels values = picked(array, indices_of(whole, part));

  const auto check_write = [&](const char* how, const auto& transfer) {
    queue.upload(before, image);
    transfer();
    CHECK_MESSAGE(pixels_of(queue, image) == patched(before, indices, values), std::string{how});
  };
  check_write("upload", [&] { queue.upload(values, rect); });
  check_write("upload of a region", [&] { queue.upload(array, whole, part, rect); });
  check_write("host rect", [&] {
    queue.copy(Rect{HostMemory{Pixels{array}}, whole, part}, rect).wait();
  });
  check_write("buffer", [&] { queue.copy(queue.upload(values), rect).wait(); });
  check_write("buffer rect", [&] {
    queue.copy(Rect{queue.upload(array), whole, part}, rect).wait();
  });
  check_write("image", [&] {
    const Image other = make_image(queue.context(), kind);
    const Rect elsewhere{other, random.place(size, kind.extent)};
    queue.upload(values, elsewhere);
    queue.copy(elsewhere, rect).wait();
  });

  queue.upload(before, image);
  const Pixels expected = patched(array, indices_of(whole, part), picked(before, indices));
  Pixels plain = array;
  queue.download(rect, plain, whole, part);
  CHECK(plain == expected);
  const HostMemory host{Pixels{array}};
  queue.copy(rect, Rect{host, whole, part}).wait();
  CHECK(contents(host) == expected);
  const auto buffer = queue.upload(array);
  queue.copy(rect, Rect{buffer, whole, part}).wait();
  CHECK(queue.download(buffer) == expected);
}

}  // namespace

TEST_CASE("random regions move to and from each type of image, and nothing else changes") {
  SKIP_UNLESS_IMAGES();
  for (Queue& queue : both_kinds_of_queue()) {
    for (const ImageCase& kind : image_cases()) {
      for (unsigned seed = 0; seed < (long_form() ? 300U : 25U); ++seed)
        check_random_regions(queue, kind, seed);
    }
  }
}

TEST_CASE("a copy within an image is refused exactly if its regions share a pixel") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  for (const ImageCase& kind : image_cases()) {
    const Image image = make_image(queue.context(), kind);
    const Pixels before = counting<Pixel>(count_of(kind.extent));
    for (unsigned seed = 0; seed < 40; ++seed) {
      INFO(kind.name, ", seed ", seed);
      Regions random{seed};
      const Extent size = random.inside(random.inside(kind.extent));
      const Region from = random.place(size, kind.extent), to = random.place(size, kind.extent);
      const auto source = indices_of(kind.extent, from), target = indices_of(kind.extent, to);
      const auto copy = [&] { queue.copy(Rect{image, from}, Rect{image, to}); };
      if (std::ranges::find_first_of(source, target) != source.end()) {
        CHECK_CONTAINS(error_of(copy), "they overlap");
        continue;
      }
      queue.upload(before, image);
      copy();
      CHECK(pixels_of(queue, image) == patched(before, target, picked(before, source)));
    }
  }
}

TEST_CASE("whole images go to other types of image, and to buffers of their channels") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  const auto bytes = queue.upload(counting<std::uint8_t>(25));
  const Image flat{queue.context(), {3, 2}, four_bytes};
  const Image layers = Image::array(queue.context(), {3, 2}, 2, four_bytes);
  const Rect second_layer{layers, {{0, 0, 1}, {3, 2}}};
  queue.copy(bytes.slice(1, 24), flat);  // Not at a whole pixel.
  queue.copy(flat, second_layer);
  const HostMemory<std::uint8_t> host{24};
  queue.copy(second_layer, host).wait();
  for (std::size_t i = 0; i < host.size(); ++i) CHECK(host[i] == i + 1);
}

TEST_CASE("a wrong transfer of an image is refused") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  const Image image{queue.context(), {5, 3}, four_bytes};
  const Image floats{queue.context(), {5, 3}, {.storage = Storage::unorm8}};
  const Buffer<Pixel> buffer{queue.context(), 16};
  CHECK_CONTAINS(error_of([&] { return Rect{image, {{0, 2}, {5, 2}}}; }), "outside 5x3 along y");
  CHECK_CONTAINS(error_of([&] { queue.copy(image, buffer); }), "5x3 pixels (60 bytes", "64 bytes");
  CHECK_CONTAINS(error_of([&] {
                   queue.copy(Rect{buffer, {4, 4}, {{}, {3, 3}}}, image);
                 }),
                 "in rows of 12", "in rows of 20");
  CHECK_CONTAINS(error_of([&] { queue.copy(image, floats); }), "rgba u8", "rgba unorm8");
  CHECK_CONTAINS(error_of([&] { make_queue().upload(Pixels(15), image); }), "another context");

  const Image over = Image::over(buffer, four_bytes);
  CHECK_CONTAINS(error_of([&] { queue.copy(buffer, over); }), "they overlap");
  CHECK_CONTAINS(error_of([&] { queue.copy(over, buffer); }), "they overlap");
  CHECK_CONTAINS(error_of([&] { queue.copy(over, Image::over(buffer, four_bytes)); }),
                 "they overlap");
}

}  // namespace weft::test
