// The application's own images and samplers.
#include <array>
#include <cstdint>

#include "device/opencl.hpp"
#include "host/images.hpp"

namespace weft::test {
namespace {

cl_mem own_image(const Context& context, cl_mem_flags flags, cl_image_format format) {
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = 7;
  description.image_height = 5;
  return clCreateImage(context.native(), flags, &format, &description, nullptr, nullptr);
}

}  // namespace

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

}  // namespace weft::test
