#pragma once

#include <cmath>

#include "device_data.hpp"
#include "fft/fft_job.hpp"

namespace peers {

/// The buffers of a contender that works through OpenCL. They take long to fill, so they serve job
/// after job.
struct FftData {
  weft::Buffer<float> x{}, y{};

  void prepare(weft::Queue& queue, const FftJob& job) {
    if (x.size() < job.floats()) {
      x = queue.upload(input(Operand::a, job.floats()));
      y = {queue.context(), job.floats()};
    }
    queue.fill(y, NAN);
  }
};

}  // namespace peers
