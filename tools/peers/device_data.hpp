// A job's buffers, for the contenders that work through OpenCL.
#pragma once

#include "inputs.hpp"
#include "peer.hpp"

namespace peers {

struct DeviceData {
  weft::Buffer<float> a, b, c;

  DeviceData(weft::Queue& queue, std::size_t a_count, std::size_t b_count, std::size_t c_count)
      : a{queue.upload(input(Operand::a, a_count))},
        b{queue.upload(input(Operand::b, b_count))},
        c{queue.upload(poison(c_count))} {}

  DeviceData(weft::Queue& queue, const GemmShape& shape)
      : DeviceData{queue, shape.m * shape.k, shape.k * shape.n, shape.m * shape.n} {}

  /// The contender whose job is to call `enqueue`, which writes `c`, and then wait for the queue.
  template <class Enqueue>
  Contender contender(weft::Queue& queue, Enqueue enqueue) const {
    return {
        .run = timed([&queue, enqueue] {
          enqueue();
          queue.finish();
        }),
        .read = [&queue, c = c](Indices indices) { return pick(queue.download(c), indices); },
    };
  }
};

}  // namespace peers
