#pragma once

#include <vector>

#include "program/bound_launch.hpp"
#include "runtime/capture.hpp"

namespace weft::program {

struct LaunchBatch {
  runtime::Enqueue enqueue;
  bool has_command_buffer;
};

/// What enqueues some launches in order. On this very queue that is one `cl_khr_command_buffer`, if
/// the driver's pass a trial run and are not known to be slower.
LaunchBatch batch(const Queue& queue, std::vector<BoundLaunch> launches);

}  // namespace weft::program
