// Batches of more than 2^32 elements, in which all images are alike but the last.
#include <weft/ops/conv2d.hpp>
#include <weft/ops/copy.hpp>
#include <weft/ops/pool2d.hpp>

#include "program/matrix_unit.hpp"
#include "support/device.hpp"

namespace weft::test {

TEST_CASE("convolution and pooling reach past 2^32 elements") {
  Queue queue = make_queue();
  constexpr std::size_t channels = 16, side = 64, image_size = channels * side * side;
  constexpr std::size_t batch = (std::size_t{1} << 32) / image_size + 3;
  constexpr std::size_t bytes = batch * image_size * sizeof(Half);
  const DeviceInfo& device = queue.device().info();
  SKIP_UNLESS(device.type == DeviceType::gpu && device.max_allocation_bytes >= bytes &&
                  device.global_memory_bytes >= 3 * bytes,
              "it needs a GPU with 24 GiB");

  const auto constant = [&](float value, const Shape& shape) {
    return View{queue.upload(std::vector{Half{value}})}.broadcast(shape);
  };
  const Shape shape{batch, channels, side, side};
  const Buffer<Half> inputs{queue.context(), batch * image_size};
  const Buffer<Half> outputs{queue.context(), batch * image_size};
  const View input = channels_last(inputs, shape), output = channels_last(outputs, shape);
  copy(queue, constant(1, shape), input);
  copy(queue, constant(3, shape.without(0)), input.at(0, batch - 1));

  // Each operation has a factor of its own, so none passes on what an earlier one wrote.
  const auto check_factor = [&](float factor, std::size_t size, std::size_t place) {
    const auto at = [&](std::size_t image) {
      return static_cast<float>(queue.download(outputs.slice(image * size + place, 1)).front());
    };
    for (const std::size_t image : {std::size_t{2}, batch / 2 + 1, batch - 2})
      CHECK(at(image) == factor);
    CHECK(at(batch - 1) == 3 * factor);
  };
  constexpr std::size_t inner_pixel = (side + 1) * channels + 5;
  float weight = 0;
  for (const std::string_view variant : {"", "mma", "portable"}) {
    if (variant == "mma" && program::find_matrix_unit(device) == nullptr) continue;
    conv2d(queue, input, constant(++weight, {channels, channels, 3, 3}), output,
           {.padding = 1, .variant = variant});
    check_factor(9 * channels * weight, image_size, inner_pixel);
  }
  conv2d(queue, input, constant(1, {channels, 1, 3, 3}), output,
         {.padding = 1, .groups = channels});
  check_factor(9, image_size, inner_pixel);
  pool2d(queue, Pooling::max, input, output, {.window = 3, .stride = 1, .padding = 1});
  check_factor(1, image_size, inner_pixel);
  copy(queue, constant(0, {batch * channels}), outputs.slice(0, batch * channels));
  pool2d(queue, Pooling::average, input, {outputs, {batch, channels, 1, 1}});
  check_factor(1, channels, 5);
}

}  // namespace weft::test
