// Every type of image, its transfers, and the application's own images and samplers.
#include <fmt/core.h>

#include "base/path.hpp"
#include "device/device.hpp"
#include "host/fixture.hpp"

namespace weft::test {
namespace {

using Storage = ImageFormat::Storage;
using Pixel = std::uint32_t;
using Pixels = std::vector<Pixel>;

/// Every device has it, and a pixel is one Pixel.
constexpr ImageFormat four_bytes{.storage = Storage::u8};

struct ImageCase {
  ImageType type;
  std::string name;
  Extent extent;
  /// Of the work-item's pixel, in OpenCL C.
  std::string coordinates;
};

std::vector<ImageCase> image_cases() {
  return {{ImageType::image1d, "image1d_t", Extent{9}, "x"},
          {ImageType::image1d_buffer, "image1d_buffer_t", Extent{9}, "x"},
          {ImageType::image1d_array, "image1d_array_t", {7, 5}, "(int2)(x, y)"},
          {ImageType::image2d, "image2d_t", {7, 5}, "(int2)(x, y)"},
          {ImageType::image2d_array, "image2d_array_t", {6, 5, 4}, "(int4)(x, y, z, 0)"},
          {ImageType::image3d, "image3d_t", {6, 5, 4}, "(int4)(x, y, z, 0)"}};
}

Image make_image(const Context& context, const ImageCase& kind,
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
Kernel pixel_kernel(const Queue& queue, const ImageCase& kind, std::string_view access,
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

Kernel reader(const Queue& queue, const ImageCase& kind) {
  return pixel_kernel(queue, kind, "read_only",
                      "pixels[i] = as_uint(convert_uchar4(read_imageui(image, at)))");
}

Kernel writer(const Queue& queue, const ImageCase& kind) {
  return pixel_kernel(queue, kind, "write_only",
                      "write_imageui(image, at, convert_uint4(as_uchar4(pixels[i])))");
}

Pixels pixels_of(Queue& queue, const Image& image) {
  Pixels pixels(count_of(image.extent()));
  queue.download(image, pixels);
  return pixels;
}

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

cl_mem own_image(const Context& context, cl_mem_flags flags, cl_image_format format) {
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = 7;
  description.image_height = 5;
  return clCreateImage(context.native(), flags, &format, &description, nullptr, nullptr);
}

}  // namespace

TEST_CASE("a kernel reads each type of image, as an Image, wrapped, or as a bare cl_mem") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  for (const ImageCase& kind : image_cases()) {
    INFO(kind.name);
    const Pixels pixels = Regions{1}.numbers<Pixel>(count_of(kind.extent));
    const Image image = make_image(queue.context(), kind, Access::read);
    const Image wrapped = Image::retain(queue.context(), image.native());
    for (const Image& each : {image, wrapped}) {
      CHECK(each.type() == kind.type);
      CHECK(each.extent() == kind.extent);
      CHECK(each.format() == four_bytes);
      CHECK(each.access() == Access::read);
      CHECK(each.size_bytes() == pixels.size() * 4);
    }
    queue.upload(pixels, wrapped);
    CHECK(pixels_of(queue, image) == pixels);
    const Kernel kernel = reader(queue, kind);
    for (const Argument& argument : std::array<Argument, 3>{image, wrapped, image.native()}) {
      const auto out = queue.upload(Pixels(pixels.size()));
      queue.launch(kernel, Items{kind.extent}, argument, out);
      CHECK(queue.download(out) == pixels);
    }
  }
}

TEST_CASE("a kernel writes each type of image") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  for (const ImageCase& kind : image_cases()) {
    INFO(kind.name);
    if (kind.type == ImageType::image3d) continue;  // That needs an extension.
    const Pixels pixels = Regions{2}.numbers<Pixel>(count_of(kind.extent));
    const Image image = make_image(queue.context(), kind, Access::write);
    queue.launch(writer(queue, kind), Items{kind.extent}, image, queue.upload(pixels));
    CHECK(pixels_of(queue, image) == pixels);
  }
}

TEST_CASE("weft run makes each type of image, from a size or from a file") {
  SKIP_UNLESS_IMAGES();
  for (const ImageCase& kind : image_cases()) {
    // Writing these takes an extension.
    if (kind.type == ImageType::image3d) continue;
    INFO(kind.name);
    const TempDir folder;
    const auto source = folder.write(
        "images.cl", fmt::format(R"(
      #define PLACE const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2)
      kernel void put(write_only {0} image, global const int* first) {{
        PLACE;
        write_imagef(image, {1}, (float4)(1000 * *first + x + 10 * y + 100 * z));
      }}
      kernel void get(read_only {0} image, global int* last) {{
        PLACE;
        if (x + y + z == {2}) *last = read_imagef(image, {1}).w;
      }})",
                                 kind.name, kind.coordinates,
                                 kind.extent[0] + kind.extent[1] + kind.extent[2] - 3));
    const std::string size = to_string(kind.extent);
    const std::string file = "image=" + base::to_text(folder / "image.npy");
    const auto run_kernel = [&](const char* name, std::vector<std::string> arguments) {
      arguments.insert(arguments.begin(), {"run", base::to_text(source), name, "--items", size});
      return run_tool(arguments);
    };
    const Outcome put = run_kernel("put", {"image=zeros:" + size, "first=ones:1", "--save", file});
    REQUIRE_MESSAGE(put.status == 0, put.err);
    const Outcome got = run_kernel("get", {file, "last=zeros:1"});
    CHECK_CONTAINS(got.out + got.err,
                   std::to_string(1000 + (kind.extent[0] - 1) + 10 * (kind.extent[1] - 1) +
                                  100 * (kind.extent[2] - 1)));
    if (kind.type == ImageType::image2d_array)
      CHECK_CONTAINS(run_kernel("put", {"image=zeros:4x4", "first=ones:1"}).err, "zeros:WxHxD",
                     "layers");
  }
}

TEST_CASE("a launch refuses an image of another type, access or context") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  const Buffer<Pixel> out{queue.context(), 120};
  const auto error = [&](const Kernel& kernel, const auto& image) {
    return error_of([&] { queue.launch(kernel, Items{1}, image, out); });
  };
  for (const ImageCase& wanted : image_cases()) {
    const Kernel kernel = reader(queue, wanted);
    for (const ImageCase& given : image_cases()) {
      if (given.type == wanted.type) continue;
      const Image image = make_image(queue.context(), given);
      CHECK_CONTAINS(error(kernel, image), wanted.name + " image'", "given an " + given.name);
      CHECK_CONTAINS(error(kernel, image.native()), "given an " + given.name);
    }
    CHECK_CONTAINS(error(kernel, make_image(queue.context(), wanted, Access::write)), "write-only");
    CHECK_CONTAINS(error(kernel, out.native()), "no image");
    CHECK_CONTAINS(error(kernel, nullptr), "a null pointer");
  }
  const ImageCase flat = image_cases()[3];
  const Kernel kernel = writer(queue, flat);
  CHECK_CONTAINS(error(kernel, make_image(queue.context(), flat, Access::read)), "read-only");
  CHECK_CONTAINS(error(kernel, make_image(make_queue().context(), flat)), "another context");
}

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

TEST_CASE("an image that a device cannot make is refused") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  const Context& context = queue.context();
  const std::size_t most = queue.device().info().max_image_layers;
  const Buffer<Pixel> buffer{context, 4096};
  CHECK_CONTAINS(error_of([&] {
                   Image::array(context, {2, 2}, most + 1);
                 }),
                 "image2d_array_t", fmt::format("x{}\n", most));
  CHECK_CONTAINS(error_of([&] { Image::array(context, Extent{2}, 0); }), "image1d_array_t of 2x0");
  CHECK_CONTAINS(error_of([&] { Image::array(context, {2, 2, 2}, 2); }), "one layer");
  CHECK_CONTAINS(error_of([&] {
                   return Image(context, {2, 2}, {.storage = Storage::other});
                 }),
                 "'other'");
  CHECK_CONTAINS(error_of([&] {
                   return Image(context, {2, 2}, {ImageFormat::Channels::bgra, Storage::f32});
                 }),
                 "no read-write image2d_t of bgra f32");
  CHECK_CONTAINS(error_of([&] { Image::over(Buffer<Pixel>{}); }), "empty");
  CHECK_CONTAINS(error_of([&] { Image::over(buffer.slice(0, 5)); }), "20 bytes as pixels of 16");
  CHECK_CONTAINS(error_of([&] { Image::over(buffer.slice(1, 4)); }), "not aligned to 16 bytes");
  CHECK_CONTAINS(error_of([&] { Image::over(buffer, Extent{4}, four_bytes); }), "a width and");
  CHECK_CONTAINS(error_of([&] { Image::over(buffer, {8, 2}, four_bytes, 7); }), "overlap");
  CHECK_CONTAINS(error_of([&] {
                   Image::over(buffer, {8, 2}, four_bytes, SIZE_MAX / 2 + 9);
                 }),
                 "holds 4096 pixels");
}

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

TEST_CASE("a sampler may be dropped under a launch") {
  SKIP_UNLESS_IMAGES();
  SKIP_UNLESS_COMMANDS_CAN_WAIT();
  Queue queue = make_queue();
  const Kernel kernel = kernel_of(queue, R"(
    kernel void k(read_only image2d_t image, sampler_t sampler, global uint* out) {
      *out = as_uint(convert_uchar4(read_imageui(image, sampler, (int2)(9, 0))));
    })");
  const Image image{queue.context(), {2, 1}, four_bytes};
  queue.upload(Pixels{5, 6}, image);
  const Buffer<Pixel> out{queue.context(), 1};
  Hold hold{queue};
  queue.launch(kernel, Items{1}, image, Sampler{queue.context()}, out);
  hold.release();
  CHECK(queue.download(out) == Pixels{6});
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

TEST_CASE("the application's images and samplers are shared or taken") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  const Context& context = queue.context();
  const cl::Memory own{own_image(context, CL_MEM_HOST_WRITE_ONLY, {CL_RGBA, CL_FLOAT}), false};
  const cl::Sampler own_sampler{
      clCreateSampler(context.native(), CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, nullptr)};
  Image::retain(context, own.get());
  Sampler::retain(context, own_sampler.get());
  clRetainMemObject(own.get());
  Image::take(context, own.get());
  clRetainSampler(own_sampler.get());
  Sampler::take(context, own_sampler.get());
  CHECK(own.getInfo<CL_MEM_REFERENCE_COUNT>() == 1);
  CHECK(own_sampler.getInfo<CL_SAMPLER_REFERENCE_COUNT>() == 1);

  const Image image = Image::retain(context, own.get());
  auto channels = counting<float>(7 * 5 * 4);
  queue.upload(channels, image);
  const Buffer<float> out{context, 1};
  const Kernel kernel = kernel_of(queue, R"(
    kernel void k(read_only image2d_t image, sampler_t sampler, global float* out) {
      *out = read_imagef(image, sampler, (float2)(1 + 2.5f / 7, 1.5f / 5)).x;
    })");
  queue.launch(kernel, Items{1}, image, Sampler::retain(context, own_sampler.get()), out);
  CHECK(queue.download(out)[0] == 4 * (1 * 7 + 2));

  const Context other = make_queue().context();
  CHECK_CONTAINS(error_of([&] { queue.download(image, channels); }), "CL_MEM_HOST_WRITE_ONLY");
  CHECK_CONTAINS(error_of([&] { Image::retain(other, own.get()); }), "another context");
  CHECK_CONTAINS(error_of([&] { Sampler::retain(other, own_sampler.get()); }), "another context");
  CHECK_CONTAINS(error_of([&] { Image::retain(context, out.native()); }), "a buffer as an image");
  CHECK_CONTAINS(error_of([&] { Image::retain(context, nullptr); }), "null");
  CHECK_CONTAINS(error_of([&] { Sampler::retain(context, nullptr); }), "null");
}

TEST_CASE("the application's image may have a format that Weft does not make") {
  SKIP_UNLESS_IMAGES();
  Queue queue = make_queue();
  auto* const own = own_image(queue.context(), CL_MEM_READ_WRITE, {CL_A, CL_UNORM_INT8});
  SKIP_UNLESS(own != nullptr, "the device has no images of alpha alone");
  const Image image = Image::take(queue.context(), own);
  CHECK(image.format() == ImageFormat{ImageFormat::Channels::other, Storage::unorm8});
  CHECK(image.pixel_bytes() == 1);
  queue.upload(counting<std::uint8_t>(35), image);
  std::array<std::uint8_t, 2> column{};
  queue.download(Rect{image, {{3, 1}, {1, 2}}}, column);
  CHECK(column == std::array<std::uint8_t, 2>{10, 17});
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
