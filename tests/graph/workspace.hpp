// The arrays of a program under test, so that it can run twice from the same start.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>
#include <weft/weft.hpp>

#include "support/device.hpp"
#include "verify/host_array.hpp"

namespace weft::test {

/// One for all tests, so that each kernel is built once.
inline Queue& graph_queue() {
  static Queue queue = make_queue();
  return queue;
}

class Workspace {
 public:
  explicit Workspace(Queue on = graph_queue()) : queue{std::move(on)} {}

  /// Of random numbers between `-size` and `size`, around `mean`.
  View array(const Shape& shape, Scalar type = Scalar::f32, double size = 1, double mean = 0) {
    const std::size_t seed = arrays_.size() << 40;
    return keep(shape, type, [&](std::size_t i) {
      return mean + size * (static_cast<double>(verify::scramble(seed + i) % 2001) / 1000 - 1);
    });
  }
  View integers(const std::vector<int>& numbers) {
    return keep(Shape{numbers.size()}, Scalar::i32, [&](std::size_t i) { return numbers[i]; });
  }
  /// NxK, as a model has them.
  QuantizedView weights(const Shape& shape, Quantization format) {
    const Buffer<std::byte> blocks{queue.context(), quantized_bytes(format, shape)};
    QuantizedView weights{blocks, format, shape};
    quantize(queue, array(shape, Scalar::f32, 0.1), weights);
    return weights;
  }
  View temporary(const Shape& shape, Scalar type = Scalar::f32) {
    roundoff_ = std::max(roundoff_, verify::unit_roundoff(type));
    return {queue.allocate(Type::of(type), Layout{shape}.count()), shape};
  }

  /// Checks that, from the same start, the two leave the same in every array within rounding.
  void check_alike(const std::function<void()>& plain, const std::function<void()>& other) {
    const std::vector<verify::HostArray> expected = outcome_of(plain), found = outcome_of(other);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      CAPTURE(i);
      CHECK(difference(expected[i], found[i]) == "");
    }
  }

  /// Records a program, and checks two replays against two runs of the plain calls.
  Graph check(const std::function<void()>& program, const RecordOptions& options = {}) {
    Graph graph = queue.record(program, options);
    INFO(to_string(graph));
    const auto twice = [](const auto& run) { return [=] { run(), run(); }; };
    check_alike(twice(program), twice([&] { queue.replay(graph); }));
    return graph;
  }

  Queue queue;

 private:
  struct Array {
    Buffer<std::byte> bytes;
    verify::HostArray start;
  };

  View keep(const Shape& shape, Scalar type, const std::function<double(std::size_t)>& value) {
    roundoff_ = std::max(roundoff_, verify::unit_roundoff(type));
    verify::HostArray start{{type, Layout::packed(Shape{Layout{shape}.count()})}};
    start.generate(value);
    const Buffer<std::byte> bytes = queue.upload(start.bytes());
    arrays_.push_back({bytes, std::move(start)});
    return {RawBuffer{bytes}.as(Type::of(type)), shape};
  }

  std::vector<verify::HostArray> outcome_of(const std::function<void()>& run) {
    queue.finish();
    for (const Array& array : arrays_) queue.upload(array.start.bytes(), array.bytes);
    run();
    queue.finish();
    std::vector<verify::HostArray> outcome;
    for (const Array& array : arrays_)
      queue.download(array.bytes, outcome.emplace_back(array.start.operand()).bytes());
    return outcome;
  }

  /// A few roundings of the largest number, and what the order of a sum in f32 may change.
  std::string difference(const verify::HostArray& expected, const verify::HostArray& found) const {
    const std::size_t count = expected.operand().layout.count();
    double largest = 0;
    for (std::size_t i = 0; i < count; ++i)
      largest = std::max(largest, std::abs(expected[Shape{i}]));
    const double tolerance =
        expected.operand().type == Scalar::i32 ? 0 : largest * (4 * roundoff_ + 1e-5);
    for (std::size_t i = 0; i < count; ++i) {
      if (!(std::abs(found[Shape{i}] - expected[Shape{i}]) <= tolerance))
        return fmt::format("element {} is {}, not {}", i, found[Shape{i}], expected[Shape{i}]);
    }
    verify::HostArray around{found.operand()};
    std::ranges::copy(found.bytes(), around.bytes().begin());
    return around.take_stray_write() ? "something was written beyond the array" : "";
  }

  std::vector<Array> arrays_;
  double roundoff_ = 0;
};

}  // namespace weft::test
