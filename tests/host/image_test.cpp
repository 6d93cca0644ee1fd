// Making each type of image, and giving it to kernels.
#include <array>

#include <fmt/core.h>

#include "base/path.hpp"
#include "host/images.hpp"

namespace weft::test {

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

}  // namespace weft::test
