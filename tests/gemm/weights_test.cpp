// Quantised and short weights through the public calls, on values that can be worked out by hand.
#include <cmath>
#include <cstdint>

#include <weft/ops/gather.hpp>
#include <weft/ops/gemm.hpp>
#include <weft/ops/quantize.hpp>

#include "support/device.hpp"

namespace weft::test {
namespace {

using enum Quantization;
using Bytes = std::vector<std::uint8_t>;

/// Two rows of one block. The first has the scale 2 and the steps -8 to 7, then 16 of 1. The second
/// has the scale -0.5, and every step 7.
QuantizedView two_rows(Queue& queue) {
  Bytes bytes{0x00, 0x40};
  for (std::uint8_t level = 0; level < 16; ++level)
    bytes.push_back(static_cast<std::uint8_t>(0x90 + level));
  bytes.insert(bytes.end(), {0x00, 0xb8});
  bytes.resize(36, 0xff);
  return {queue.upload(bytes), q4_0, {2, 32}};
}

std::vector<float> dequantized(Queue& queue, const QuantizedView& weights) {
  const Buffer<float> numbers{queue.context(), Layout::packed(weights.shape()).count()};
  dequantize(queue, weights, {numbers, weights.shape()});
  return queue.download(numbers);
}

}  // namespace

TEST_CASE("a q4_0 block has its scale first, and the later weights in the high nibbles") {
  Queue queue = make_queue();
  const std::vector<float> numbers = dequantized(queue, two_rows(queue));
  CHECK(numbers[0] == -16);
  CHECK(numbers[15] == 14);
  CHECK(numbers[16] == 2);
  CHECK(numbers[63] == -3.5F);
}

TEST_CASE("quantised weights can be transposed and sliced") {
  Queue queue = make_queue();
  const QuantizedView turned = two_rows(queue).transposed();
  CHECK(turned.shape() == Shape{32, 2});
  CHECK(dequantized(queue, turned.slice(1, 1, 1)) == std::vector(32, -3.5F));
  CHECK(turned.slice(0, 32, 0).shape() == Shape{0, 2});
  CHECK_CONTAINS(error_of([&] { turned.slice(0, 16, 16); }), "16 weights from 16", "blocks of 32");
  CHECK_CONTAINS(error_of([&] { turned.slice(0, 32, 32); }), "of 32 in q4_0");

  const QuantizedView experts{turned.bytes().buffer(), q4_0, {2, 1, 32}};
  CHECK(experts.at(0, 1).shape() == Shape{1, 32});
  CHECK(dequantized(queue, experts.at(0, 1)) == std::vector(32, -3.5F));
  CHECK_CONTAINS(error_of([&] { experts.at(2, 0); }), "axis 2", "2x1x32");
}

TEST_CASE("gemm does not round f32 activations, for quantised or short weights") {
  Queue queue = make_queue();
  constexpr float fine = 1 + 0x1p-16F;
  const View x{queue.upload(std::vector(32, fine)), {1, 32}};
  const Buffer<float> y{queue.context(), 2};
  const auto check = [&](const auto& weights) {
    gemm(queue, x, weights.transposed(), {y, {1, 2}});
    CHECK(std::abs(queue.download(y)[1] + 112 * fine) < 112 * 0x1p-20F);
  };
  check(two_rows(queue));
  check(View{queue.upload(std::vector(64, Half{-3.5})), {2, 32}});

  gemm(queue, x, two_rows(queue).transposed(), {y, {1, 2}}, {.alpha = 0});
  CHECK(queue.download(y) == std::vector<float>{0, 0});
}

TEST_CASE("gather dequantises the rows that it picks, and names a bad index") {
  Queue queue = make_queue();
  const Buffer<float> rows{queue.context(), 64};
  const auto pick = [&](const std::vector<int>& indices) {
    gather(queue, two_rows(queue), queue.upload(indices), {rows, {2, 32}});
  };
  pick({1, 0});
  CHECK(queue.download(rows)[0] == -3.5F);
  CHECK(queue.download(rows)[32] == -16);
  CHECK_CONTAINS(error_of([&] { pick({0, 2}); }), "indices[1] is 2", "'table' has 2 rows");
}

TEST_CASE("quantize does not hide a NaN, an infinity or a number beyond its range") {
  Queue queue = make_queue();
  std::vector<float> numbers(4 * 32, 1);
  numbers[5] = NAN;
  numbers[32 + 31] = INFINITY;
  numbers[64] = 1e30F;
  const QuantizedView weights{Buffer<std::byte>{queue.context(), 4 * 18}, q4_0, {4, 32}};
  quantize(queue, {queue.upload(numbers), {4, 32}}, weights);
  const std::vector<float> back = dequantized(queue, weights);
  for (const std::size_t place : {5U, 63U, 64U}) CHECK_FALSE(std::isfinite(back[place]));
  CHECK(back[96] == 1);
}

TEST_CASE("a buffer of the wrong size is refused with the weights' format and shape") {
  const Queue queue = make_queue();
  const auto error = [&](std::size_t bytes, Quantization format, const Shape& shape) {
    return error_of([&] {
      QuantizedView{Buffer<std::byte>{queue.context(), bytes}, format, shape};
    });
  };
  CHECK_CONTAINS(error(35, q4_0, {2, 32}), "q4_0 weights of the shape 2x32 take 36 bytes",
                 "has 35");
  CHECK_CONTAINS(error(68, q4_0, {2, 32}), "take 36 bytes", "has 68");
  CHECK_CONTAINS(error(324, q4_k, {1, 576}), "1x576 cannot be q4_k", "blocks of 256");
  CHECK_CONTAINS(error(0, q8_0, {}), "cannot be q8_0");
  CHECK_CONTAINS(error(34, static_cast<Quantization>(9), {32}), "format number 9");
  CHECK_CONTAINS(error(34, q8_0, {std::size_t{1} << 60, 1024}), "overflows");
}

TEST_CASE("the operations on quantised weights name what they refuse") {
  Queue queue = make_queue();
  const QuantizedView weights = two_rows(queue);
  const Buffer<float> floats{queue.context(), 256}, results{queue.context(), 64};
  const Buffer<int> ints{queue.context(), 64};
  const View x{floats, {1, 32}}, y{results, {1, 2}};
  CHECK_CONTAINS(error_of([&] { gemm(queue, x, weights, y); }), "'b'", "weights.transposed()");
  CHECK_CONTAINS(error_of([&] {
                   gemm(queue, {floats, {1, 64}}, weights.transposed(), y);
                 }),
                 "a (1x64) by b (32x2)");
  CHECK_CONTAINS(error_of([&] {
                   gemm(queue, {ints, {1, 32}}, weights.transposed(), y);
                 }),
                 "'a' must be f32, f16 or bf16, not i32");
  CHECK_CONTAINS(error_of([&] { dequantize(queue, weights, x); }), "'from' is 2x32",
                 "'to' is 1x32");
  CHECK_CONTAINS(error_of([&] { gather(queue, weights.transposed(), ints, y); }), "'table' (32x2");

  const Buffer<std::byte> bytes{queue.context(), 144};
  CHECK_CONTAINS(error_of([&] {
                   quantize(queue, floats, {bytes, q4_k, {256}});
                 }),
                 "q8_0 or q4_0, not q4_k");
  CHECK_CONTAINS(error_of([&] {
                   dequantize(queue, {bytes.slice(1, 18), q4_0, {1, 32}}, x);
                 }),
                 "'from' starts at an odd byte");
}

}  // namespace weft::test
