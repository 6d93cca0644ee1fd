// The two halves of a launch, for those that are bound once and enqueued often.
#pragma once

#include <span>

#include "program/program.hpp"
#include "runtime/queue.hpp"

namespace weft::program {

/// A kernel with its arguments set, and the launches to make of it.
struct CheckedLaunch {
  const DeviceKernel& kernel;
  const Schedule& schedule;

  /// The kernel, or the rebuilt one that takes its place.
  const DeviceKernel& runner() const {
    return schedule.substitute != nullptr ? *schedule.substitute : kernel;
  }
};

/// The caller holds the kernel's mutex for as long as it uses the result.
CheckedLaunch check_launch(const runtime::QueueState& queue, KernelState& kernel,
                           const Geometry& geometry, std::span<const Argument> arguments);

/// What a CUDA-style launch asks for as its dynamic shared memory.
std::size_t shared_bytes_of(const Geometry& geometry);

Event enqueue_pieces(runtime::QueueState& queue, const runtime::Label& label, cl_kernel kernel,
                     const geometry::Pieces& pieces);

}  // namespace weft::program
