// The job "fft" takes {batch, lengths...}: a forward transform of complex f32 from a, packed, to
// memory of its own.
#pragma once

#include <functional>
#include <numeric>

#include "inputs.hpp"
#include "job.hpp"

namespace peers {

struct FftJob {
  std::size_t batch;
  /// The slowest first.
  std::vector<std::size_t> lengths;

  static FftJob of(const Job& job) {
    return {job.sizes.at(0), {job.sizes.begin() + 1, job.sizes.end()}};
  }

  /// Of one transform.
  std::size_t points() const {
    return std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies{});
  }
  std::size_t floats() const { return 2 * batch * points(); }
};

}  // namespace peers
